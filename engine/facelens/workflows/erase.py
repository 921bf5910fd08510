"""Erasing a person for good, or their faces alone."""

from facelens.archive.erasure import erasing, plan
from facelens.archive.erasure.erasing import Erasure
from facelens.archive.erasure.plan import ErasurePlan
from facelens.library.history import editing
from facelens.library.people import Who, describe_person, person_name, require_person
from facelens.progress import Progress, silent
from facelens.workflows.workspace import Workspace


def forget(workspace: Workspace, name: Who, progress: Progress = silent, search: bool = True) -> int:
    """Erase a person with every face that may be theirs, and return how many faces bore the name."""
    return _checked(erase(workspace, plan_erasure(workspace, name, progress, search), progress))


def stop_recognising(workspace: Workspace, name: Who, progress: Progress = silent, search: bool = True) -> int:
    """As `forget`, but they stay on their lists and in the register, to be ticked by hand."""
    return _checked(erase(workspace, plan_erasure(workspace, name, progress, search), progress, stays=True))


def resume_recognising(workspace: Workspace, name: Who) -> str:
    """Let faces be named as theirs again. Returns the title of the step."""
    with editing(workspace.library, "") as edit:
        person = require_person(edit.db, name)
        edit.title = f"Allow {person_name(edit.db, person)} to be recognised"
        describe_person(edit, person, recognised=True)
    return edit.title


def plan_erasure(workspace: Workspace, name: Who, progress: Progress = silent, search: bool = True) -> ErasurePlan:
    """What would go with the person. It raises `CannotSearch` if the models for the `search` are missing."""
    return plan.plan_erasure(workspace.index, name, search, progress)


def erase(workspace: Workspace, planned: ErasurePlan, progress: Progress = silent, stays: bool = False) -> Erasure:
    try:
        return erasing.erase(workspace.index, planned, stays, progress)
    finally:
        workspace.glimpses.clear()


def _checked(erasure: Erasure) -> int:
    if erasure.problem:
        raise erasure.problem
    return erasure.faces
