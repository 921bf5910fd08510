# Sourced by .ci/run: gives WebGPU Mesa's software adapter. Debian 12's own is too old for it. It needs libvulkan1.
mesa_prefix="${XDG_CACHE_HOME:-$HOME/.cache}/facelens-ci/mesa"
export VK_DRIVER_FILES="$mesa_prefix/share/vulkan/icd.d/lvp_icd.$(uname -m).json"
[ -f "$VK_DRIVER_FILES" ] || micromamba create -y -q -p "$mesa_prefix" -c conda-forge mesa-lavapipe
export ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER=1
