"""Storing the results of long work a few at a time."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_COMMIT_SECONDS = 0.5


def timed_batches(items: Iterable[T]) -> Iterator[list[T]]:
    """About half a second's worth at a time: little is lost to a cancel, and little time to committing."""
    batch = []
    started = time.monotonic()
    for item in items:
        batch.append(item)
        if time.monotonic() - started > _COMMIT_SECONDS:
            yield batch
            batch = []
            started = time.monotonic()
    yield batch
