"""Whole copies of the library in the making. One that a kill left behind goes when the library is next used."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from facelens.files import SCRATCH_NAMES, atomic_path, scratch_beside

_NOTE = "unfinished-copy"
_ABANDONED_SECONDS = 3600


@contextmanager
def scratch_copy(folder: Path, target: Path) -> Iterator[Path]:
    """A `scratch_file` that replaces `target` once the block succeeds."""
    with scratch_file(folder, target) as scratch, atomic_path(target, scratch):
        yield scratch


@contextmanager
def scratch_file(folder: Path, target: Path) -> Iterator[Path]:
    """A path beside `target`, with a note of it in the library's `folder` for as long as the file exists."""
    scratch = scratch_beside(target)
    _remove_unnoted(target)
    with ExitStack() as stack:
        # A read-only library can still be backed up.
        with suppress(OSError):
            stack.enter_context(_locked(folder, wait=True))
            _remove_noted(folder)
            (folder / _NOTE).write_bytes(os.fsencode(scratch.absolute()))
            stack.callback((folder / _NOTE).unlink, missing_ok=True)
        stack.callback(_remove, scratch)
        yield scratch


@contextmanager
def scratch_new_library(target: Path) -> Iterator[Path]:
    """A scratch path that becomes `target`, unless another program has made that meanwhile."""
    scratch = scratch_beside(target)
    with _locked(target.parent, wait=True):
        try:
            yield scratch
            if not target.exists():
                scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def remove_scratch_files(folder: Path) -> None:
    """Those in the library's own folder, however new. An earlier FaceLens left them without a note."""
    with suppress(OSError), _locked(folder, wait=False):
        for scratch in folder.glob(SCRATCH_NAMES):
            scratch.unlink()


def remove_abandoned_copy(folder: Path) -> None:
    if os.path.lexists(folder / _NOTE):
        # The lock is held by whoever is still writing the copy.
        with suppress(OSError), _locked(folder, wait=False):
            _remove_noted(folder)


@contextmanager
def _locked(folder: Path, wait: bool) -> Iterator[None]:
    from filelock import FileLock  # Slow to import, and seldom needed.

    with FileLock(folder / f"{_NOTE}.lock", timeout=-1 if wait else 0, mode=0o600):
        yield


def _remove_noted(folder: Path) -> None:
    """The note stays while the copy's drive is unplugged."""
    with suppress(FileNotFoundError):
        scratch = Path(os.fsdecode((folder / _NOTE).read_bytes()))
        if scratch.parent.is_dir():
            if scratch.match(SCRATCH_NAMES):
                _remove(scratch)
            (folder / _NOTE).unlink()


def _remove(scratch: Path) -> None:
    """With the log that SQLite may have kept beside it."""
    for ending in ("-journal", "-wal", "-shm", ""):
        with suppress(FileNotFoundError, NotADirectoryError):
            scratch.with_name(scratch.name + ending).unlink()


def _remove_unnoted(target: Path) -> None:
    """Copies beside `target` that nobody has written to for long, and that no library has a note of."""
    for scratch in target.parent.glob(SCRATCH_NAMES):
        with suppress(OSError):
            if scratch.suffix == target.suffix and time.time() - scratch.stat().st_mtime > _ABANDONED_SECONDS:
                scratch.unlink()
