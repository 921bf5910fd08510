"""Getting photos and names out of the library: copies to share, and sidecars for other programs."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from facelens.archive import blurring, sharing, sidecars
from facelens.archive.blurring import Blurring
from facelens.archive.sharing import Copy, Sharing
from facelens.archive.sidecars import Sidecar
from facelens.archive.suggestions import Freshness
from facelens.errors import PhotoError
from facelens.library.people import Who, names_by_number, require_person
from facelens.library.photos import MISSING, photos_with_ids
from facelens.library.suggestions import automatic_faces, people_shown_in
from facelens.progress import Progress, silent
from facelens.workflows.workspace import Workspace


def export_photos(
    workspace: Workspace,
    photos: Sequence[int],
    folder: str | Path,
    progress: Progress = silent,
    only: Sequence[Who] | None = None,
    with_names: bool = False,
    blurrings: Iterable[Blurring] = (),
) -> Iterator[Copy]:
    """Copy the files into `folder`, replacing nothing. A photo that is already there is not copied again.

    With `only`, everybody but those people is blurred, or else as a photo's entry in `blurrings` says, and the copies
    are JPEGs with none of the photos' metadata. `with_names` puts the date and the sharp people's names into them.
    """
    how = Sharing(only, {each.photo: each for each in blurrings}, with_names)
    return sharing.export_photos(workspace.index, photos, Path(folder), how, progress)


def find_heads(workspace: Workspace, photo: int) -> Blurring:
    """What a blurred copy of the photo would hide if nobody stayed sharp."""
    blurring.require_detector(workspace.index)
    with workspace.library.read() as db:
        if not (stored := photos_with_ids(db, [photo])):
            raise PhotoError(MISSING)
    return blurring.find_heads(workspace.index, stored[photo])


def people_shown(workspace: Workspace, photos: Sequence[int]) -> dict[int, str]:
    """The names of the people in these photos, by their numbers. Whoever is in most comes first."""
    with workspace.library.read() as db:
        names = names_by_number(db)
        return {person: names[person] for person in people_shown_in(db, photos)}


def write_sidecars(workspace: Workspace, names: Sequence[Who] = (), progress: Progress = silent) -> Iterator[Sidecar]:
    """Write everyone's names beside each photo that shows any of `names`, or beside every photo that has a name."""
    return sidecars.write_sidecars(workspace.library, names, progress)


def unconfirmed_faces(workspace: Workspace, names: Sequence[Who] = ()) -> dict[str, list[int]]:
    """The faces that are named automatically, by name. No sidecar gets them until they are confirmed."""
    with workspace.suggester.read(Freshness.STORED) as db:
        people = {require_person(db, who) for who in names}
        spelt = names_by_number(db)
        return {spelt[person]: faces for person, faces in automatic_faces(db).items() if person in people or not names}
