"""onnxruntime, set up to report to nobody and to print nothing."""

import os
from types import ModuleType
from typing import Any


def import_onnxruntime() -> ModuleType:
    # It and its plug-ins report to their maker unless this is set before the import.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def open_session(graph: bytes, webgpu_device: Any = None) -> Any:
    """On one core, or on that device of the WebGPU plug-in."""
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    # A picture per core is faster than every core on one picture.
    options.intra_op_num_threads = 1
    # Without a plan for each shape, a layer reuses the buffer that was last freed, which is still in the cache.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    if webgpu_device:
        options.add_provider_for_devices([webgpu_device], {"powerPreference": "high-performance"})
    # Its own fallback prints to stdout, and tells the caller nothing.
    providers = None if webgpu_device else ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(graph, options, providers, enable_fallback=0)
