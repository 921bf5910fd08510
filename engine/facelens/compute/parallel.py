"""One item per core, in order, with bounded memory."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# So many more items may be under way while theirs wait for the GPU. They are what fills its batches.
_MOST_WAITING = 8

_this_thread = threading.local()


def parallel_map(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, on threads: decoding, OpenCV and onnxruntime all release the GIL."""
    if isinstance(items, Sequence) and len(items) <= 1:
        yield from map(function, items)
        return
    pool = _Pool(function)
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(item))
            if len(pending) > 6 * CORES + _MOST_WAITING:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shut_down()


@contextmanager
def core_lent() -> Iterator[None]:
    """While the thread waits for something that needs no core, `parallel_map` begins another item on its core."""
    pool: _Pool | None = getattr(_this_thread, "pool", None)
    if pool:
        pool.count_running(-1)
    try:
        yield
    finally:
        if pool:
            pool.count_running(1)


def batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


class _Pool(Generic[T, R]):
    """It has a running thread for each core, not counting those that have lent theirs."""

    def __init__(self, function: Callable[[T], R]) -> None:
        self._function = function
        self._threads = ThreadPoolExecutor(CORES + _MOST_WAITING, thread_name_prefix="facelens")
        self._queue: deque[tuple[T, Future[R]]] = deque()
        self._running = 0
        self._lock = threading.Lock()

    def submit(self, item: T) -> Future[R]:
        future: Future[R] = Future()
        self._queue.append((item, future))
        self.count_running(0)
        return future

    def count_running(self, change: int) -> None:
        with self._lock:
            self._running += change
            if self._queue and self._running < CORES:
                self._running += 1
                self._threads.submit(self._work)

    def shut_down(self) -> None:
        with self._lock:
            self._queue.clear()
        self._threads.shutdown()

    def _work(self) -> None:
        _this_thread.pool = self
        while job := self._next_job():
            item, future = job
            try:
                future.set_result(self._function(item))
            except BaseException as error:
                future.set_exception(error)

    def _next_job(self) -> tuple[T, Future[R]] | None:
        with self._lock:
            if self._queue and self._running <= CORES:
                return self._queue.popleft()
            self._running -= 1
            return None
