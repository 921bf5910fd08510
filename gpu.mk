# CuPy and torch for NVIDIA GPUs. The detector and the embedder need none of this. See docs/gpu.md.

DRIVER_CUDA = $(shell nvidia-smi 2>/dev/null | sed -n 's/.*CUDA[A-Z ]* Version: *\([0-9]*\).*/\1/p')
CAPABILITY = $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | sort -n | head -n 1)
# CUDA 13 has dropped Maxwell, Pascal and Volta, although their last driver reports it.
BEFORE_TURING = $(filter 5.% 6.% 7.0 7.2,$(CAPABILITY))
# The newest CUDA that both the driver and the card run. `make gpu CUDA=12` overrides it.
CUDA ?= $(if $(and $(BEFORE_TURING),$(filter 13,$(DRIVER_CUDA))),12,$(DRIVER_CUDA))
TORCH_BUILD = $(if $(filter 12,$(CUDA)),cu126,cu130)

.PHONY: gpu gpu-driver gpu-test

gpu: gpu-driver $(READY)
	$(PYTHON) -m pip uninstall --quiet --yes cupy-cuda$(if $(filter 12,$(CUDA)),13,12)x
	$(INSTALL) --upgrade --extra-index-url https://download.pytorch.org/whl/$(TORCH_BUILD) torch --editable ".[cuda$(CUDA)]"
	$(PYTHON) main.py --device cuda doctor

gpu-driver:
	@$(if $(filter 12 13,$(CUDA)),,echo "No NVIDIA driver for CUDA 12 or 13 was found. Nothing was changed." >&2; exit 1)

gpu-test: $(READY)
	@$(INSTALL) pytest
	$(PYTHON) -m tests.gpu $(ARGS)
