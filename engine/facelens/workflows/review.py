"""The faces that wait for the user's word, in piles that one answer settles."""

from facelens.archive import label_audit as audit
from facelens.archive import review
from facelens.archive.review import Pile
from facelens.archive.suggestions import Freshness
from facelens.library.people import Who
from facelens.progress import Progress, silent
from facelens.workflows.workspace import Workspace


def piles(workspace: Workspace, freshness: Freshness = Freshness.CURRENT, progress: Progress = silent) -> list[Pile]:
    """Suggestions and groups, largest first; then the faces that are in neither."""
    with workspace.suggester.read(freshness, progress) as db:
        return review.piles(db)


def waiting_for(workspace: Workspace, name: Who) -> Pile | None:
    """A person's suggestions, with their automatic faces, as they were last worked out."""
    with workspace.suggester.read(Freshness.STORED) as db:
        return review.waiting_for(db, name)


def refresh_suggestions(
    workspace: Workspace, progress: Progress = silent, freshness: Freshness = Freshness.CURRENT
) -> None:
    """For a program that shows the stored suggestions at once, and works out new ones in the background."""
    workspace.suggester.refresh(freshness, progress)


def label_audit(workspace: Workspace, progress: Progress = silent) -> list[Pile]:
    """People who look like one person entered twice, and faces that look misfiled."""
    return audit.label_audit(workspace.index, progress)
