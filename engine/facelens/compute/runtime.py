"""Running ONNX networks."""

import contextlib
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facelens.compute.device import Device
from facelens.compute.folders import cache_folder
from facelens.compute.onnx_runtime import open_session
from facelens.compute.webgpu.offload import GpuPlan, Offload
from facelens.errors import ModelError
from facelens.files import atomic_path


class Network:
    """A network with one input. Threads may share it, and each call uses one core or the GPU."""

    def __init__(self, graph: bytes) -> None:
        self._session = open_session(graph)
        self._offload: Offload | None = None
        first = self._session.get_inputs()[0]
        self.input_shape: list[int | str | None] = first.shape
        self._input: str = first.name

    @property
    def on_gpu(self) -> bool:
        return bool(self._offload and self._offload.adapter)

    def offer_to_gpu(self, device: Device, plan: GpuPlan) -> None:
        """A GPU gives only the first output."""
        if device.webgpu != "never":
            self._offload = Offload(plan, partial(_first_output, self._session), asked=device.webgpu == "always")
            device.networks.append(self._offload)
            if device.webgpu == "always":
                self._offload.start()

    def __call__(self, batch: np.ndarray) -> list[np.ndarray]:
        if self._offload is None:
            return self.on_cpu(batch)
        if (output := self._offload.run(batch)) is not None:
            return [output]
        began = time.perf_counter()
        outputs = self.on_cpu(batch)
        self._offload.count_cpu_time(time.perf_counter() - began)
        return outputs

    def on_cpu(self, batch: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, {self._input: batch})


def _first_output(session: Any, batch: np.ndarray) -> np.ndarray:
    return session.run(None, {session.get_inputs()[0].name: batch})[0]


def sample_pictures(width: int, height: int) -> np.ndarray:
    """Two pictures of soft blotches, on which to compare devices."""
    blotches = np.random.default_rng(0).integers(0, 256, (2, height // 8, width // 8, 3), np.uint8)
    return np.array([cv2.resize(each, (width, height), interpolation=cv2.INTER_CUBIC) for each in blotches])


def load_network(source: Path, key: str, build: Callable[[], bytes]) -> Network:
    """The network that `build` makes from `source`, cached under `key` since building imports onnx, which is slow."""
    # onnxruntime's errors share no base class. A missing or damaged cache is simply rebuilt.
    with contextlib.suppress(Exception):
        return Network(_cache_file(key).read_bytes())
    try:
        graph = build()
        network = Network(graph)
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(f"{source} is damaged, or not the kind of model that its name says ({error}).") from error
    _keep(key, graph)
    return network


def cached_graph(key: str, build: Callable[[], bytes]) -> bytes:
    with contextlib.suppress(OSError):
        return _cache_file(key).read_bytes()
    _keep(key, graph := build())
    return graph


def _cache_file(key: str) -> Path:
    return cache_folder() / f"{key}.onnx"


def _keep(key: str, graph: bytes) -> None:
    with contextlib.suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        with atomic_path(_cache_file(key)) as scratch:
            scratch.write_bytes(graph)
