"""Finding the photos of people, and getting at their files."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facelens.archive import finding, places
from facelens.archive.finding import Search, Timeline
from facelens.archive.places import FacePlace, file_of, moment_as_json
from facelens.archive.shown_faces import ShownFace, shown_faces
from facelens.archive.suggestions import Freshness
from facelens.compute.parallel import parallel_map
from facelens.dates import Dating, PartialDate
from facelens.errors import PhotoError, UsageError
from facelens.library.history import editing
from facelens.library.people import Who
from facelens.library.photos import (
    StoredPhoto,
    dating_of,
    disputed_datings,
    photo_at,
    photos_with_ids,
    set_dates,
)
from facelens.vision.photos import Photo, read_photo
from facelens.workflows.portraits import stored_portraits
from facelens.workflows.workspace import Workspace


def find(
    workspace: Workspace,
    names: Who | Sequence[Who] = (),
    since: date | None = None,
    until: date | None = None,
    *,
    any_of: bool = False,
    without: Who | Sequence[Who] = (),
    age: int | None = None,
    folder: str | Path | None = None,
) -> list[StoredPhoto]:
    """The photos and videos that show all of `names` and were taken within the two days, oldest first.

    `Search` explains the other terms.
    """
    search = Search(_several(names), any_of, _several(without), age, since, until, folder)
    return find_photos(workspace, search)[0]


def find_photos(workspace: Workspace, search: Search) -> tuple[list[StoredPhoto], Timeline]:
    """With the timeline, which says what was left out."""
    by_people = search.people or search.without or search.age is not None
    with workspace.suggester.read(Freshness.IF_CHEAP if by_people else Freshness.STORED) as db:
        found = finding.timeline(db, search)
        return finding.photos_found(db, found), found


def timeline(workspace: Workspace, search: Search) -> Timeline:
    """What `find` finds, in a form that is quick for any number of photos. It waits for no new suggestions."""
    with workspace.library.read() as db:
        return finding.timeline(db, search)


def folder_names(workspace: Workspace) -> list[str]:
    with workspace.library.read() as db:
        return finding.folder_names(db)


def describe_photo(photo: StoredPhoto, rival: PartialDate | None = None) -> dict[str, Any]:
    """As JSON. The path is where it was last seen, if it is not `present`."""
    present = photo.present_paths()
    paths = list(map(str, present or photo.paths))
    described: dict[str, Any] = {
        "path": next(iter(paths), None),
        "taken": photo.taken.isoformat() if photo.taken else None,
        "date": photo.date and str(photo.date),
        "present": bool(present),
        "missing": photo.missing,
        "confirmed": photo.confirmed,
    }
    if rival:
        described["other_date"] = str(rival)
    if paths[1:]:
        described["copies"] = paths[1:]
    return described | moment_as_json(photo.moment)


def locate_faces(workspace: Workspace, faces: Sequence[int]) -> list[FacePlace]:
    """Those of `faces` that exist."""
    with workspace.library.read() as db:
        return places.locate_faces(db, faces)


def set_date(workspace: Workspace, photos: Sequence[int], taken: PartialDate | date | str | None) -> str:
    """A year or a month is enough. None goes back to what the files say. The files are not changed."""
    with editing(workspace.library, f"Set the date of {len(photos):,} photo{'s' * (len(photos) != 1)}") as edit:
        set_dates(edit, photos, None if taken is None else PartialDate.of(taken))
    return edit.title


def photo_dating(workspace: Workspace, photo: int) -> Dating | None:
    """Its date, where that comes from, and any other source that disagrees."""
    with workspace.library.read() as db:
        return dating_of(db, photo)


def rival_dates(workspace: Workspace) -> dict[int, PartialDate]:
    """By photo: the date of a source that disagrees with the one that counts."""
    with workspace.library.read() as db:
        return {photo: dating.rival.date for photo, dating in disputed_datings(db).items() if dating.rival}


def photos_at(workspace: Workspace, paths: Sequence[str | Path]) -> list[int]:
    with workspace.library.read() as db:
        found = {
            path: photo_at(db, Path(os.path.realpath(path))) or photo_at(db, Path(path).absolute()) for path in paths
        }
    if unknown := [path for path, photo in found.items() if photo is None]:
        raise UsageError(f"{unknown[0]} is not in the library. Scan it first.")
    return [photo.id for photo in found.values() if photo]


def stored_photo(workspace: Workspace, photo: int) -> StoredPhoto | None:
    with workspace.library.read() as db:
        return photos_with_ids(db, [photo]).get(photo)


def open_photo(photo: StoredPhoto | None, side: int, moment: float | None = None) -> tuple[Path, Photo]:
    """Of a video, the frame at `moment`."""
    path = file_of(photo)
    if photo and photo.duration is not None:
        from facelens.video.reader import frame_at

        return path, Photo.from_pixels(frame_at(path, moment or 0))
    read = read_photo(path, side)
    # The faces' boxes are in pixels of the best copy, and this may be a smaller one.
    return path, read if photo is None or read.size == photo.size else Photo(read.pixels, photo.size)


def faces_shown(workspace: Workspace, photo: int) -> list[ShownFace]:
    with workspace.library.read() as db:
        return shown_faces(db, photo)


def previews(workspace: Workspace, photos: Sequence[int], side: int) -> dict[int, np.ndarray]:
    """Small copies that are `side` pixels high. A photo whose file is out of reach is shown by a face."""

    def preview(photo: int) -> np.ndarray | None:
        with suppress(PhotoError):
            pixels = open_photo(stored_photo(workspace, photo), side * 3 // 2)[1].pixels
            scale = min(1.0, side / pixels.shape[0])
            return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        faces = [face.record.id for face in faces_shown(workspace, photo)[:1]]
        return next(iter(stored_portraits(workspace, faces, side).values()), None)

    made = zip(photos, parallel_map(preview, photos), strict=True)
    return {photo: pixels for photo, pixels in made if pixels is not None}


def _several(names: Who | Sequence[Who]) -> Sequence[Who]:
    return [names] if isinstance(names, Who) else names
