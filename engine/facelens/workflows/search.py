"""Where else does this person appear?"""

from pathlib import Path

from facelens.archive.search import Hit, faces_like, faces_like_person
from facelens.archive.suggestions import Freshness
from facelens.errors import LibraryError
from facelens.library.people import Who
from facelens.progress import Progress, silent
from facelens.vision.photos import Photo
from facelens.workflows.compare import faces_in
from facelens.workflows.workspace import Workspace


def search(workspace: Workspace, source: str | Path | Photo | int, progress: Progress = silent) -> list[Hit]:
    """The library's faces that are like a picture's main face, or like its own face of that number, best first."""
    method = workspace.method()
    if isinstance(source, int):
        if not (own := workspace.index.features(method, [source])):
            raise LibraryError(f"The library has no face {source}.")
        return faces_like(workspace.index, own[source], source, progress)
    face = faces_in(workspace, source if isinstance(source, Photo) else Path(source)).faces[0]
    return faces_like(workspace.index, method.describe([face])[0], None, progress)


def find_more(workspace: Workspace, name: Who, progress: Progress = silent) -> list[Hit]:
    """The unnamed faces that may be a person's, by their looks, events and birthday, likeliest first."""
    workspace.suggester.refresh(Freshness.IF_CHEAP, progress)
    return faces_like_person(workspace.index, name, progress)
