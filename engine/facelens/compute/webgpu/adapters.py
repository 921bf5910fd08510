"""Which GPU the plug-in will use. Finding out loads the graphics driver, which only the worker process may do."""

import ctypes
import importlib.util
import os
import struct
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from facelens.compute.onnx_runtime import import_onnxruntime
from facelens.errors import DeviceError

ALLOW_SOFTWARE = "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER"
"""With this at 1, the plug-in runs even where onnxruntime sees no GPU. Tests set it."""
NO_GPU = "no GPU was found"

# VkPhysicalDeviceType in the plug-in's order of preference: discrete, integrated, virtual, other, software.
_VULKAN_TYPES = (2, 1, 3, 0, 4)
# A VkInstanceCreateInfo that asks for nothing, and the first fields of VkPhysicalDeviceProperties.
_INSTANCE_INFO = struct.pack("i60x", 1)
_PROPERTIES = struct.Struct("4xI8xI256s")
_MOST_ADAPTERS = 32


@dataclass(frozen=True)
class Adapter:
    """A GPU as WebGPU sees it. A `software` adapter is the CPU in a GPU's place."""

    name: str
    driver: str
    software: bool


def may_have_gpu() -> bool:
    """It needs no driver, and spares a Linux server the search."""
    if sys.platform != "linux" or os.environ.get(ALLOW_SOFTWARE) == "1":
        return True
    return any(Path("/dev", name).exists() for name in ("dri", "nvidiactl", "dxg"))


def find_adapter() -> Adapter:
    if importlib.util.find_spec("onnxruntime_ep_webgpu") is None:
        raise DeviceError("onnxruntime's WebGPU plug-in is not installed")
    adapter = _vulkan_adapter() if sys.platform == "linux" else _system_adapter()
    if adapter.software and os.environ.get(ALLOW_SOFTWARE) != "1":
        raise DeviceError(NO_GPU)
    return adapter


@cache
def plug_in_device() -> Any:
    """The device to open sessions on. The plug-in takes the fastest adapter, whichever device it is given."""
    import onnxruntime_ep_webgpu as plug_in

    onnxruntime = import_onnxruntime()
    onnxruntime.register_execution_provider_library("webgpu", plug_in.get_library_path())
    devices = [device for device in onnxruntime.get_ep_devices() if device.ep_name == plug_in.get_ep_name()]
    if not devices:
        raise DeviceError(NO_GPU)
    return min(devices, key=lambda each: int(each.device.metadata.get("DxgiHighPerformanceIndex", len(devices))))


def _system_adapter() -> Adapter:
    hardware = plug_in_device().device
    name = hardware.metadata.get("Description") or f"{hardware.vendor} GPU"
    return Adapter(name, f"{hardware.vendor_id}:{hardware.device_id}", hardware.type.name != "GPU")


def _vulkan_adapter() -> Adapter:
    """onnxruntime lists a Linux computer's cards without their names, and whether or not they have a Vulkan driver."""
    try:
        vulkan = ctypes.CDLL("libvulkan.so.1")
    except OSError as error:
        raise DeviceError("Vulkan is not installed") from error
    instance = ctypes.c_void_p()
    count = ctypes.c_uint32(_MOST_ADAPTERS)
    handles = (ctypes.c_void_p * _MOST_ADAPTERS)()
    if (
        vulkan.vkCreateInstance(_INSTANCE_INFO, None, ctypes.byref(instance)) < 0
        or vulkan.vkEnumeratePhysicalDevices(instance, ctypes.byref(count), handles) < 0
        or not count.value
    ):
        raise DeviceError(NO_GPU)
    found = []
    for handle in handles[: count.value]:
        properties = ctypes.create_string_buffer(4096)
        vulkan.vkGetPhysicalDeviceProperties(ctypes.c_void_p(handle), properties)
        found.append(_PROPERTIES.unpack_from(properties))
    driver, kind, name = min(found, key=lambda each: _VULKAN_TYPES.index(each[1]))
    adapter = Adapter(name.partition(b"\0")[0].decode(errors="replace"), str(driver), kind == _VULKAN_TYPES[-1])
    if not adapter.software:
        # onnxruntime misses the GPU in some containers and virtual machines. The plug-in must not take Mesa's
        # software adapter instead, if it finds the real one too old.
        os.environ.update({ALLOW_SOFTWARE: "1", "VK_LOADER_DRIVERS_DISABLE": "*lvp*"})
    return adapter
