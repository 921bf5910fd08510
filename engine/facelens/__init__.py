"""FaceLens's Python API. See docs/python.md."""

import importlib
from typing import TYPE_CHECKING, Any

from facelens.environment import configure_ffmpeg

if TYPE_CHECKING:
    from facelens.errors import Cancelled as Cancelled
    from facelens.errors import FaceLensError as FaceLensError
    from facelens.methods.registry import MethodChoice as MethodChoice
    from facelens.workflows.backup import backup as backup
    from facelens.workflows.backup import restore as restore
    from facelens.workflows.compare import compare as compare
    from facelens.workflows.enroll import enroll as enroll
    from facelens.workflows.erase import forget as forget
    from facelens.workflows.explain import explain as explain
    from facelens.workflows.find import find as find
    from facelens.workflows.identify import identify as identify
    from facelens.workflows.people import merge as merge
    from facelens.workflows.people import people as people
    from facelens.workflows.people import redo as redo
    from facelens.workflows.people import rename as rename
    from facelens.workflows.people import undo as undo
    from facelens.workflows.scan import scan as scan
    from facelens.workflows.train import train as train
    from facelens.workflows.watch import watch as watch
    from facelens.workflows.workspace import Workspace as Workspace

__version__ = "0.1.0"

configure_ffmpeg()

# Imported on first use, so that `import facelens` and `facelens --help` load no vision library.
_HOMES = {
    **dict.fromkeys(("Cancelled", "FaceLensError"), "errors"),
    "MethodChoice": "methods.registry",
    "Workspace": "workflows.workspace",
    **dict.fromkeys(("backup", "restore"), "workflows.backup"),
    **dict.fromkeys(("merge", "people", "redo", "rename", "undo"), "workflows.people"),
    "forget": "workflows.erase",
    **{name: f"workflows.{name}" for name in ("compare", "enroll", "explain", "find", "identify", "scan")},
    **{name: f"workflows.{name}" for name in ("train", "watch")},
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'facelens' has no attribute {name!r}")
    return getattr(importlib.import_module(f"facelens.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
