"""What only some systems can do."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest


def _can_link():
    """Windows wants a privilege for it, and Wine only pretends."""
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        Path(folder, "link").symlink_to(folder)
        return Path(folder, "link").is_symlink()
    return False


POSIX = os.name == "posix"
needs_posix = pytest.mark.skipif(not POSIX, reason="needs POSIX's owners, permissions, pipes or limits")
needs_links = pytest.mark.skipif(not _can_link(), reason="needs symbolic links")
