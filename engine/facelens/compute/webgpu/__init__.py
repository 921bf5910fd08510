"""Running networks on any maker's GPU, through onnxruntime's WebGPU plug-in.

The plug-in and the graphics driver live in a process of their own, so that their crash does not end FaceLens.
"""

WORKER_ARGUMENT = "--gpu-worker"
"""An installed build has no Python to start, so it starts itself with this argument."""
