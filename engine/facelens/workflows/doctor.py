"""What works on this computer, and why not."""

import platform
from collections.abc import Callable
from dataclasses import dataclass

from facelens import __version__
from facelens.compute.parallel import CORES
from facelens.errors import FaceLensError
from facelens.workflows.people import people
from facelens.workflows.workspace import Workspace


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


def doctor(workspace: Workspace) -> list[Check]:
    def device() -> str:
        return workspace.models.device.status

    def models() -> str:
        models = workspace.models
        return " ".join([f"{models.detector.title} and {models.embedder.title}.", *models.files.notes])

    def library() -> str:
        workspace.library.verify()
        everybody = people(workspace)
        return f"{workspace.library.folder}: {len(everybody)} people, {sum(one.faces for one in everybody)} faces"

    system = f"FaceLens {__version__}, Python {platform.python_version()}, {platform.platform()}, {CORES} cores"
    return [Check("system", True, system), *map(_run, (device, models, library))]


def _run(check: Callable[[], str]) -> Check:
    try:
        return Check(check.__name__, True, check())
    except FaceLensError as error:
        return Check(check.__name__, False, str(error))
