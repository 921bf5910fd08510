"""Where the work runs: array code on NumPy or CuPy, and the networks on the CPU or through WebGPU."""

import importlib
import re
import shutil
import sys
import threading
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, wraps
from types import ModuleType
from typing import Any, Literal, TypeVar

import numpy as np

from facelens.compute.webgpu.offload import Offload
from facelens.compute.webgpu.process import GpuFailure, GpuProcess, NoGpu
from facelens.errors import Cancelled, DeviceError, UsageError

T = TypeVar("T")

DEVICE_CHOICES = ("auto", "cpu", "gpu", "cuda")
OUT_OF_MEMORY = "the GPU's memory ran out"
_NO_NVIDIA = "no NVIDIA GPU was found"
_NO_CUPY = "CuPy is not installed"

# Each batch is sized to have the GPU's memory to itself.
_one_batch_at_a_time = threading.RLock()
# Twice what SIFT takes for a face. A batch costs the same kernel launches whatever its size, so it fills the card.
_BYTES_PER_FACE = 32 * 2**20
_LARGEST_BATCH = 2048


@dataclass(frozen=True)
class Device:
    """`name` is "cuda" if array code and training run on an NVIDIA GPU, and `reason` is its name or why there is none.

    A `required` one raises where another gives way to the CPU, and `memory` is how many bytes were free on it at the
    start. `webgpu` says when the `networks` take a GPU, which may be any maker's.
    """

    name: str
    reason: str
    required: bool = False
    memory: int = 8 * 2**30
    webgpu: Literal["never", "if faster", "always"] = "never"
    networks: list[Offload] = field(default_factory=list, compare=False, repr=False)
    _given_up: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    _shrunk: dict[str, int] = field(default_factory=dict, compare=False, repr=False)

    @property
    def xp(self) -> ModuleType:
        return importlib.import_module("cupy") if self.name == "cuda" else np

    @property
    def batch(self) -> int:
        """How many faces to describe in one call. A GPU idles on a few, while CPU cores share out small calls."""
        return min(max(self.memory // _BYTES_PER_FACE, 16), _LARGEST_BATCH) if self.name == "cuda" else 8

    @property
    def notes(self) -> list[str]:
        """What has not gone to the GPU as planned, so far."""
        return [
            *_places(network for network in self.networks if network.failed),
            *(f"{task}: on the CPU, because {why}." for task, why in self._given_up.copy().items()),
            *(f"{task}: in smaller batches, because the GPU's memory ran out." for task in self._shrunk.copy()),
        ]

    @property
    def status(self) -> str:
        """What runs where and why, for `doctor`. It changes as the work goes on."""
        places = _places(network for network in self.networks if not network.failed)
        if self.name != "cuda" and self.webgpu != "never":
            places.append(f"Keypoints and training: on the CPU, because {self.reason}.")
        named_below = self.name != "cuda" and any(network.adapter for network in self.networks)
        return " ".join(["GPU." if named_below else f"{self._headline}.", *places, *self.notes])

    @property
    def summary(self) -> str:
        """The device, and what has gone wrong on it."""
        broken = self.name != "cuda" and self.webgpu != "never" and self.reason not in (_NO_NVIDIA, _NO_CUPY)
        return self.status if broken or self.notes else self._headline

    @property
    def _headline(self) -> str:
        if self.name == "cuda":
            return f"GPU: {self.reason}"
        if adapters := [adapter for network in self.networks if (adapter := network.adapter)]:
            return f"GPU: {adapters[0].name}"
        return f"CPU: {self.reason}" if self.webgpu == "never" else "CPU"

    def offloads(self, task: str) -> bool:
        return self.name == "cuda" and task not in self._given_up

    def give_up(self, task: str, why: str) -> None:
        """Record that `task` runs on the CPU although there is a GPU. The first reason is the true one."""
        if self.name == "cuda":
            self._given_up.setdefault(task, why)

    def spilling(self, task: str, work: Callable[[], T]) -> T:
        """`work`, which asks `offloads` where to run. It starts again on the CPU if the GPU's memory runs out."""
        if self.offloads(task):
            try:
                return work()
            except RuntimeError as error:
                # A part of it that has already moved clashes with the rest.
                if self.offloads(task) and not is_out_of_memory(error):
                    raise
            self.give_up(task, OUT_OF_MEMORY)
        return work()

    def attempt(self, task: str, on_gpu: Callable[[], T], on_cpu: Callable[[], T]) -> T:
        """`on_gpu`, or `on_cpu` if there is no GPU or it has once failed at `task`."""
        if not self.offloads(task):
            return on_cpu()
        try:
            return on_gpu()
        except Cancelled:
            raise
        except Exception as error:  # CuPy's errors share no base class.
            why = _in_words(error)
        # If this raises too, the input is at fault and not the GPU.
        result = on_cpu()
        if self.required:
            raise DeviceError(f"{task} failed on the GPU: {why}. Use --device auto or --device cpu.")
        self.give_up(task, why)
        return result

    def in_batches(self, task: str, work: Callable[[slice], list[T]], count: int, size: int) -> list[T]:
        """`work` on slices of `count` items, at most `size` long, and shorter for good once memory has run out."""
        results: list[T] = []
        done = 0
        while done < count:
            taken = min(count - done, max(1, size >> self._shrunk.get(task, 0)))
            try:
                with _one_batch_at_a_time:
                    results += work(slice(done, done + taken))
                done += taken
            except MemoryError:
                if taken == 1:
                    raise
                self._shrunk[task] = (size // taken).bit_length()
        return results


CPU = Device("cpu", "chosen in the settings")


def _places(networks: Iterable[Offload]) -> list[str]:
    tasks: dict[str, list[str]] = {}
    for network in networks:
        tasks.setdefault(network.place, []).append(network.task)
    return [f"{' and '.join(names).capitalize()}: {place}." for place, names in tasks.items()]


def array_module(array: Any) -> ModuleType:
    """NumPy or CuPy, whichever holds `array`."""
    return np if isinstance(array, np.ndarray | np.generic) else sys.modules["cupy"]


def to_numpy(array: Any) -> np.ndarray:
    return array if array_module(array) is np else array.get()


def is_out_of_memory(error: Exception) -> bool:
    """CuPy, torch, cuBLAS and cuDNN each have their own way of saying so."""
    return isinstance(error, MemoryError) or bool(
        re.search("out of memory|failed to allocate|alloc_failed", str(error), re.I)
    )


def fused(function: Callable[..., T]) -> Callable[..., T]:
    """For elementwise arithmetic. CuPy compiles it into one kernel, which passes over memory once."""
    compiled = cache(lambda xp: function if xp is np else xp.fuse(function))
    return wraps(function)(lambda first, *others: compiled(array_module(first))(first, *others))


def choose_device(request: str = "auto") -> Device:
    """The request "gpu" asks for WebGPU and "cuda" for CuPy. Either is used unasked if it passes its checks."""
    if request not in DEVICE_CHOICES:
        raise UsageError(f"There is no device “{request}”. Choose from {', '.join(DEVICE_CHOICES)}.")
    if request == "cpu":
        return CPU
    if request == "gpu":
        # A driver that fails must not stop FaceLens. The networks meet it again, and then stay on the CPU.
        with suppress(GpuFailure):
            find_gpu()
    return replace(_array_device(required=request == "cuda"), webgpu="always" if request == "gpu" else "if faster")


def find_gpu() -> str:
    """The name of the adapter that WebGPU would use."""
    try:
        return GpuProcess().adapter.name
    except NoGpu as error:
        raise NoGpu(f"A GPU was asked for, but {error}. Choose another device in Settings or with --device.") from error


def _array_device(required: bool) -> Device:
    """The GPU is chosen only if a small calculation on it agrees with the CPU."""
    try:
        name, memory = _checked_gpu()
        return Device("cuda", name, required, memory)
    except Exception as error:  # A broken CUDA installation raises almost anything.
        if required:
            raise DeviceError(f"The GPU cannot be used: {_in_words(error)}.") from error
        return Device("cpu", _in_words(error))


def _checked_gpu() -> tuple[str, int]:
    with warnings.catch_warnings(action="ignore"):
        cupy = importlib.import_module("cupy")
    name = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.runtime.getDevice())["name"].decode()
    values = np.random.default_rng(0).standard_normal((48, 48), np.float32)
    if not np.allclose(to_numpy(_exercise(cupy.asarray(values))), _exercise(values), rtol=0, atol=1e-3):
        raise DeviceError(f"{name} failed a self-check: its results differ from the CPU's")
    return name, cupy.cuda.runtime.memGetInfo()[0]


def _exercise(values: Any) -> Any:
    """Needs cuBLAS at full precision, the kernel compiler and the sorting library, which fail independently."""
    xp = array_module(values)
    return xp.sort((values @ values.T + xp.exp(values)).ravel())


def _in_words(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name == "cupy":
        return _NO_CUPY if shutil.which("nvidia-smi") else _NO_NVIDIA
    if is_out_of_memory(error):
        return OUT_OF_MEMORY
    if "cudaErrorInsufficientDriver" in str(error):
        return "the NVIDIA driver is missing, or too old for this CuPy"
    if "cudaErrorNoDevice" in str(error):
        return _NO_NVIDIA
    # CuPy explains a failed import at length, and names the cause last.
    cause = error.__cause__ if isinstance(error, ImportError) and error.__cause__ else error
    return (str(cause).strip().splitlines() or [type(cause).__name__])[0][:200].rstrip(".")
