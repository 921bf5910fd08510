"""Where FaceLens keeps things unless told otherwise. FACELENS_HOME puts them all in one folder."""

import os
from pathlib import Path


def default_library() -> Path:
    return _folder("data") / "library"


def downloaded_models() -> Path:
    return _folder("data") / "models"


def cache_folder() -> Path:
    """For what can be rebuilt and holds nothing about anybody's face."""
    return _folder("cache")


def settings_folder() -> Path:
    return _folder("config")


def _folder(kind: str) -> Path:
    if home := os.environ.get("FACELENS_HOME"):
        return Path(home).expanduser() / kind
    # Not at the top: the GPU tests run where only the array libraries are installed.
    from platformdirs import PlatformDirs

    return getattr(PlatformDirs("FaceLens", appauthor=False), f"user_{kind}_path")
