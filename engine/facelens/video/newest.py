"""Handing values from one thread to others without a queue."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Newest(Generic[T]):
    """Holds the latest value only, so a slow reader skips values and never falls behind."""

    def __init__(self) -> None:
        self.value: T | None = None
        self._changed = threading.Condition()

    def put(self, value: T) -> None:
        with self._changed:
            self.value = value
            self._changed.notify_all()

    def wait(self, wanted: Callable[[T], bool], seconds: float) -> T | None:
        """The value as soon as it is a wanted one, or whatever it is after `seconds`."""
        with self._changed:
            self._changed.wait_for(lambda: self.value is not None and wanted(self.value), seconds)
            return self.value

    def after(self, known: T | None, seconds: float) -> T | None:
        """The next value, or `known` again after `seconds`."""
        return self.wait(lambda value: value is not known, seconds)
