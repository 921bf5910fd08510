"""Writing a file so that a crash never leaves half of it."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `target` once the block succeeds."""
    scratch = target.with_name(f".{uuid.uuid4().hex[:12]}.part{target.suffix}")
    try:
        yield scratch
        scratch.replace(target)
    except OSError as error:
        if error.filename == str(scratch):
            error.filename = str(target)
        raise
    finally:
        # Whatever kept the file from being made would fail this too, and hide the first error.
        with suppress(OSError):
            scratch.unlink()
