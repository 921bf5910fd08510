"""Running ONNX networks."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from facelens.compute.device import CPU, Device
from facelens.compute.folders import cache_folder
from facelens.errors import ModelError
from facelens.files import atomic_path

_CUDA = "CUDAExecutionProvider"
_GPU_TASK = "Detector and embedder"


def import_onnxruntime() -> ModuleType:
    # It reports to its maker unless this is set before the import.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Network:
    """A network with one input. Threads may share it, and each call uses one core."""

    def __init__(self, graph: bytes, device: Device = CPU) -> None:
        onnxruntime = import_onnxruntime()
        options = onnxruntime.SessionOptions()
        # A picture per core is faster than every core on one picture.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        providers: list[Any] = ["CPUExecutionProvider"]
        if wanted := device.offloads(_GPU_TASK) and _CUDA in onnxruntime.get_available_providers():
            onnxruntime.preload_dlls()
            # An exhaustive search would be repeated for every size of photo, and TF32 would shift the scores.
            providers.insert(0, (_CUDA, {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}))
        self._session = onnxruntime.InferenceSession(graph, options, providers=providers)
        self.on_gpu = _CUDA in self._session.get_providers()
        if not self.on_gpu:
            reason = "onnxruntime cannot load CUDA and cuDNN" if wanted else "onnxruntime-gpu is not installed"
            device.give_up(_GPU_TASK, reason)
        first = self._session.get_inputs()[0]
        self._input: str = first.name
        self.input_shape: list[int | str | None] = first.shape

    def __call__(self, batch: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, {self._input: batch})


def load_network(source: Path, key: str, build: Callable[[], bytes], device: Device) -> Network:
    """The network that `build` makes from `source`, cached under `key` since building imports onnx, which is slow."""
    cached = cache_folder() / f"{key}.onnx"
    # onnxruntime's errors share no base class. A missing or damaged cache is simply rebuilt.
    with contextlib.suppress(Exception):
        return Network(cached.read_bytes(), device)
    try:
        graph = build()
        network = Network(graph, device)
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(f"{source} is damaged, or not the kind of model that its name says ({error}).") from error
    with contextlib.suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(cached) as scratch:
            scratch.write_bytes(graph)
    return network
