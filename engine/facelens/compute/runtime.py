"""Running ONNX networks."""

import contextlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from facelens.compute.device import CPU, OUT_OF_MEMORY, Device, is_out_of_memory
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
        self._device = device
        on_gpu = _gpu_session(graph, device) if device.offloads(_GPU_TASK) else None
        self._session = on_gpu or _session(graph)
        self._spare_graph = graph if on_gpu else None
        first = self._session.get_inputs()[0]
        self._input: str = first.name
        self.input_shape: list[int | str | None] = first.shape

    @property
    def on_gpu(self) -> bool:
        return self._spare_graph is not None

    def __call__(self, batch: np.ndarray) -> list[np.ndarray]:
        graph = self._spare_graph
        try:
            return self._session.run(None, {self._input: batch})
        except Exception as error:  # onnxruntime's errors share no base class.
            if graph is None:
                raise
            why = _failure(error)
        # If this raises too, the input is at fault and not the GPU.
        results = (on_cpu := _session(graph)).run(None, {self._input: batch})
        self._session, self._spare_graph = on_cpu, None
        self._device.give_up(_GPU_TASK, why)
        return results


def _session(graph: bytes, *first_providers: Any) -> Any:
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    # A picture per core is faster than every core on one picture.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # Its own fallback prints to stdout, and tells the caller nothing.
    return onnxruntime.InferenceSession(graph, options, [*first_providers, "CPUExecutionProvider"], enable_fallback=0)


def _gpu_session(graph: bytes, device: Device) -> Any:
    """None if there can be none, and `device` is told why."""
    onnxruntime, why = import_onnxruntime(), "onnxruntime-gpu is not installed"
    if _CUDA in onnxruntime.get_available_providers():
        why = "onnxruntime cannot load CUDA and cuDNN"
        # It prints its complaints where the results go.
        with contextlib.redirect_stdout(sys.stderr):
            onnxruntime.preload_dlls()
        try:
            # An exhaustive search would be repeated for every size of photo, and TF32 would shift the scores.
            session = _session(graph, (_CUDA, {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}))
            if _CUDA in session.get_providers():
                return session
        except Exception as error:
            # A graph that is at fault raises again.
            _session(graph)
            why = _failure(error)
    device.give_up(_GPU_TASK, why)
    return None


def _failure(error: Exception) -> str:
    return OUT_OF_MEMORY if is_out_of_memory(error) else "onnxruntime failed on the GPU"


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
