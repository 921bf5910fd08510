"""Whether a GPU gives the CPU's answers, and whether it gives them sooner."""

import hashlib
import json
import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from facelens import __version__
from facelens.compute.folders import cache_folder
from facelens.compute.parallel import CORES
from facelens.compute.webgpu.adapters import Adapter
from facelens.compute.webgpu.process import GpuFailure, GpuProcess
from facelens.files import atomic_path

# Of an answer's length. Sound GPUs differ from the CPU by a few millionths.
_TOLERANCE = 1e-3
_TIMED_RUNS = 3


@dataclass(frozen=True)
class Reference:
    """Two made-up inputs, the CPU's answers to them, and the seconds of one core that each took."""

    inputs: np.ndarray
    outputs: np.ndarray
    seconds: float

    @classmethod
    def of(cls, on_cpu: Callable[[np.ndarray], np.ndarray], inputs: np.ndarray) -> "Reference":
        outputs = []
        times = []
        for each in inputs:
            began = time.perf_counter()
            outputs.append(on_cpu(each[None]))
            times.append(time.perf_counter() - began)
        return cls(inputs, np.concatenate(outputs), min(times))


@dataclass(frozen=True)
class Trial:
    """The seconds that one input takes when the GPU, or else every core, is kept busy; or how the GPU failed."""

    gpu_seconds: float = 0.0
    cpu_seconds: float = 0.0
    failure: str = ""

    @property
    def passed(self) -> bool:
        return not self.failure and self.gpu_seconds < self.cpu_seconds

    @property
    def times(self) -> str:
        return f"{1000 * self.gpu_seconds:.1f} ms against the CPU's {1000 * self.cpu_seconds:.1f} ms"


def check_answers(process: GpuProcess, reference: Reference, batched: bool) -> None:
    """Alone and in a batch, since a GPU may run other programs for each."""
    for count in (1, 2) if batched else (1,):
        found = process.run([reference.inputs[:count]])
        expected = reference.outputs[:count]
        if found.shape != expected.shape or not np.linalg.norm(found - expected) <= _TOLERANCE * np.linalg.norm(
            expected
        ):
            raise GpuFailure("the GPU's answers differ from the CPU's")


def measure(process: GpuProcess, reference: Reference, batch_size: int) -> Trial:
    batches = [reference.inputs[:1]] * batch_size
    process.run(batches)
    times = []
    for _ in range(_TIMED_RUNS):
        began = time.perf_counter()
        process.run(batches)
        times.append(time.perf_counter() - began)
    return Trial(statistics.median(times) / batch_size, reference.seconds / CORES)


def recall(adapter: Adapter, network: str) -> Trial | None:
    with suppress(OSError, ValueError, TypeError):
        noted = json.loads(_file(adapter, network).read_bytes())
        return Trial(**{key: type(usual)(noted[key]) for key, usual in asdict(Trial()).items() if key in noted})
    return None


def remember(adapter: Adapter, network: str, trial: Trial) -> None:
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        with atomic_path(_file(adapter, network)) as scratch:
            scratch.write_text(json.dumps(asdict(trial)), "utf-8")


def _file(adapter: Adapter, network: str) -> Path:
    """Another GPU, driver, release, model or number of cores gets a trial of its own."""
    setting = f"{adapter} {__version__} {network} {CORES}"
    return cache_folder() / f"gpu-trial-{hashlib.sha256(setting.encode()).hexdigest()[:32]}.json"
