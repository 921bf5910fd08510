"""Erasing a person for good."""

from facelens.archive import erasure
from facelens.archive.erasure import Erasure
from facelens.library.people import Who
from facelens.progress import Progress, silent
from facelens.workflows.workspace import Workspace


def forget(workspace: Workspace, name: Who, progress: Progress = silent) -> int:
    """As `erase`, but it returns how many faces bore the name, and raises if the file may still hold traces."""
    result = erase(workspace, name, progress)
    if result.problem:
        raise result.problem
    return result.faces


def erase(workspace: Workspace, name: Who, progress: Progress = silent) -> Erasure:
    try:
        return erasure.erase(workspace.index, workspace.suggester, name, progress)
    finally:
        workspace.glimpses.clear()


def models_trained_on(workspace: Workspace, name: Who, progress: Progress = silent) -> list[str]:
    """The methods whose models would be deleted with this person."""
    return erasure.models_trained_on(workspace.index, name, progress)
