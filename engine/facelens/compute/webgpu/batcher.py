"""Joining the requests of many threads, which each work on their own photo, into batches for the GPU."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from facelens.compute.parallel import core_lent


@dataclass(eq=False)
class _Request:
    batch: np.ndarray
    output: np.ndarray | None = None


class Batcher:
    """Nobody waits for a batch to fill. A batch is whatever has arrived while the GPU was busy with the last one."""

    def __init__(self, run: Callable[[Sequence[np.ndarray]], np.ndarray], most_values: int) -> None:
        self._run = run
        self._most_values = most_values
        self._waiting: list[_Request] = []
        self._busy = False
        self._changed = threading.Condition()

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        request = _Request(batch)
        with core_lent():
            if taken := self._await_turn(request):
                self._serve(taken)
        assert request.output is not None
        return request.output

    def _await_turn(self, request: _Request) -> list[_Request]:
        """The requests that this thread is to serve, or none if another thread has served its own."""
        with self._changed:
            self._waiting.append(request)
            self._changed.wait_for(lambda: request.output is not None or not self._busy)
            if request.output is not None:
                return []
            self._busy = True
            taken = [request]
            room = self._most_values - request.batch.size
            for other in self._waiting:
                alike = other is not request and other.batch.shape[1:] == request.batch.shape[1:]
                if alike and other.batch.size <= room:
                    taken.append(other)
                    room -= other.batch.size
            self._waiting = [other for other in self._waiting if other not in taken]
            return taken

    def _serve(self, taken: list[_Request]) -> None:
        """If the GPU fails, each of the other threads tries for itself, and so learns of it."""
        try:
            outputs = self._run([request.batch for request in taken])
            ends = np.cumsum([len(request.batch) for request in taken]).tolist()
            for request, end in zip(taken, ends, strict=True):
                request.output = outputs[end - len(request.batch) : end]
        finally:
            with self._changed:
                self._busy = False
                self._changed.notify_all()
