"""Writing a file so that a crash never leaves half of it."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SCRATCH_NAMES = f".{'[0-9a-f]' * 12}.part*"


def scratch_beside(target: Path) -> Path:
    return target.with_name(f".{uuid.uuid4().hex[:12]}.part{target.suffix}")


def remove_scratch_sidecars(folder: Path) -> None:
    """What a program that was killed while it wrote a sidecar has left. It holds names."""
    with suppress(OSError):
        for scratch in folder.glob(SCRATCH_NAMES):
            if scratch.suffix.lower() == ".xmp":
                scratch.unlink()


@contextmanager
def atomic_path(target: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `target` once the block succeeds."""
    scratch = scratch or scratch_beside(target)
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


def rewrite_file(path: Path, data: bytes) -> None:
    """Change the content of somebody else's file, and keep its links, owner and permissions."""
    path = Path(os.path.realpath(path))
    if not path.exists():
        with atomic_path(path) as scratch:
            scratch.write_bytes(data)
        return
    if not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    before = path.stat()
    if before.st_nlink == 1:
        with suppress(PermissionError):
            with atomic_path(path) as scratch:
                scratch.write_bytes(data)
                if (scratch.stat().st_uid, scratch.stat().st_gid) != (before.st_uid, before.st_gid):
                    os.chown(scratch, before.st_uid, before.st_gid)
                shutil.copystat(path, scratch)
                scratch.touch()
            return
    # No new file can stand in for this one. It grows first, so that a full disk leaves the old content whole.
    with path.open("r+b") as file:
        file.seek(0, os.SEEK_END)
        file.write(b" " * (len(data) - before.st_size))
        file.seek(0)
        file.write(data)
        file.truncate()
