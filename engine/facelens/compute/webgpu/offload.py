"""Deciding whether a network runs on the GPU, and taking it back to the CPU when that fails."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from facelens.compute.webgpu.adapters import NO_GPU, Adapter, may_have_gpu
from facelens.compute.webgpu.batcher import Batcher
from facelens.compute.webgpu.process import GpuFailure, GpuProcess, NoGpu
from facelens.compute.webgpu.trial import Reference, Trial, check_answers, measure, recall, remember

START_AFTER_SECONDS = 1.0
"""Starting a GPU takes seconds, so `auto` waits until a network has taken this long on the CPU."""


@dataclass(frozen=True)
class GpuPlan:
    """How a network is run on a GPU. `key` names its graph."""

    task: str
    key: str
    graph: Callable[[], bytes]
    samples: Callable[[], np.ndarray]
    """Two made-up inputs of the usual size."""
    batch_size: int
    """How many such inputs make a full batch."""


class Offload:
    """One network's place. It starts on the CPU. If it was `asked` for, the GPU is taken whatever its speed."""

    def __init__(self, plan: GpuPlan, on_cpu: Callable[[np.ndarray], np.ndarray], asked: bool) -> None:
        self.task = plan.task
        self.adapter: Adapter | None = None
        """The GPU that it runs on now."""
        self.place = "on the CPU until there is enough work to try a GPU"
        self.failed = False
        self._plan = plan
        self._on_cpu = on_cpu
        self._asked = asked
        self._batcher: Batcher | None = None
        self._cpu_seconds = 0.0
        self._begun = threading.Lock()
        self._starting = threading.Lock()
        if not may_have_gpu():
            self._begun.acquire()
            self.place = f"on the CPU, because {NO_GPU}"

    def run(self, batch: np.ndarray) -> np.ndarray | None:
        """None if the CPU has to do it."""
        if batcher := self._batcher:
            try:
                return batcher(batch)
            except GpuFailure as error:
                self._give_up(error)
        return None

    def count_cpu_time(self, seconds: float) -> None:
        """Starts the GPU in the background, once there has been enough work."""
        self._cpu_seconds += seconds
        if self._cpu_seconds >= START_AFTER_SECONDS and self._begun.acquire(blocking=False):
            # Here, since the process may exit at any moment, and a background thread must not then be in onnxruntime.
            reference = Reference.of(self._on_cpu, self._plan.samples())
            threading.Thread(target=self._start, args=(reference, False), name="facelens-gpu", daemon=True).start()

    def start(self, afresh: bool = False) -> None:
        """Decide now. `afresh` disregards an earlier trial."""
        self._begun.acquire(blocking=False)
        self._start(Reference.of(self._on_cpu, self._plan.samples()), afresh)

    def _start(self, reference: Reference, afresh: bool) -> None:
        with self._starting:
            if self._batcher:
                return
            self.failed = False
            try:
                self._open(GpuProcess(), reference, afresh)
            except NoGpu as error:
                self.place = f"on the CPU, because {error}"
            except GpuFailure as error:
                self._give_up(error)

    def _open(self, process: GpuProcess, reference: Reference, afresh: bool) -> None:
        adapter = process.adapter
        if self._asked:
            self._load(process, reference)
            times = ""
        elif adapter.software:
            raise NoGpu(f"{adapter.name} is no GPU but software")
        else:
            trial = self._tried(process, reference, afresh)
            if trial.failure:
                raise GpuFailure(trial.failure)
            if not trial.passed:
                self.place = f"on the CPU, because {adapter.name} is slower, at {trial.times}"
                return
            times = f", in {trial.times}"
        self._batcher = Batcher(process.run, self._plan.batch_size * reference.inputs[0].size)
        self.adapter = adapter
        self.place = f"on {adapter.name} through WebGPU{times}"

    def _tried(self, process: GpuProcess, reference: Reference, afresh: bool) -> Trial:
        """The earlier trial or a new one. If it was passed, the network has been loaded."""
        trial = None if afresh else recall(process.adapter, self._plan.key)
        if trial is None:
            try:
                self._load(process, reference)
                trial = measure(process, reference, self._plan.batch_size)
            except GpuFailure as error:
                trial = Trial(failure=str(error))
            # When FaceLens exits it ends the worker, which is no fault of the driver's.
            if threading.main_thread().is_alive():
                remember(process.adapter, self._plan.key, trial)
        elif trial.passed:
            self._load(process, reference)
        return trial

    def _load(self, process: GpuProcess, reference: Reference) -> None:
        process.load(self._plan.graph())
        check_answers(process, reference, self._plan.batch_size > 1)

    def _give_up(self, error: GpuFailure) -> None:
        self._batcher = self.adapter = None
        if not self.failed:
            self.failed = True
            self.place = f"on the CPU, because {error}"
            if self._asked:
                logging.getLogger("facelens").warning("%s: %s.", self.task, self.place)
