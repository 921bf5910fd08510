"""Getting photos and names out of the library: copies to share, and sidecars for other programs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from facelens.archive import sharing, sidecars
from facelens.archive.sharing import Copy
from facelens.archive.sidecars import Sidecar
from facelens.library.people import Who
from facelens.progress import Progress, silent
from facelens.workflows.workspace import Workspace


def export_photos(
    workspace: Workspace,
    photos: Sequence[int],
    folder: str | Path,
    progress: Progress = silent,
    only: Sequence[Who] | None = None,
) -> Iterator[Copy]:
    """Copy the files into `folder`, replacing nothing. A photo that is already there is not copied again.

    With `only`, everybody but those people is blurred, and the copies are JPEGs with no metadata.
    """
    return sharing.export_photos(workspace.index, photos, Path(folder), progress, only)


def write_sidecars(workspace: Workspace, names: Sequence[Who] = (), progress: Progress = silent) -> Iterator[Sidecar]:
    """Write everyone's names beside each photo that shows any of `names`, or beside every photo that has a name."""
    return sidecars.write_sidecars(workspace.library, names, progress)
