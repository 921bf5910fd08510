"""The log of sightings: reading it, answering for what FaceLens could not name, and the pictures that it keeps."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from facelens.attendance import questions
from facelens.attendance.meetings import Meeting
from facelens.attendance.register import work_out_sheet
from facelens.attendance.wall_portraits import at_same_place
from facelens.errors import PhotoError, UsageError
from facelens.library import sightings as stored
from facelens.library import thumbnails
from facelens.library.answers import ignore_faces, name_faces
from facelens.library.history import editing
from facelens.library.people import Who, ensure_person, find_person, respelt
from facelens.library.photo_files import video_digest
from facelens.library.sightings import SightingRecord
from facelens.library.thumbnails import Keeping
from facelens.names import natural_key
from facelens.workflows.workspace import Workspace

if TYPE_CHECKING:
    from facelens.vision.faces import Face
    from facelens.vision.photos import Photo

MAX_THUMBNAIL_DAYS = 3650


def sightings(
    workspace: Workspace, first: date, name: Who | None = None, limit: int = -1, last: date | None = None
) -> list[SightingRecord]:
    """Those of a day, or of a period up to `last`, newest first."""
    with workspace.library.read() as db:
        person = None if name is None else find_person(db, name)
        if name is not None and person is None:
            return []
        found = stored.list_sightings(db, first, last or first, person, limit)
    return _with_glimpses(workspace, found)


def names_seen(workspace: Workspace, day: date) -> list[str]:
    with workspace.library.read() as db:
        return sorted(stored.names_seen(db, day), key=natural_key)


def near_misses(
    workspace: Workspace, first: date = date.min, last: date = date.max, members: str | None = None
) -> list[SightingRecord]:
    """The strangers who may have been someone whom the register misses at that meeting, oldest first."""
    return [each for each in _asked_about(workspace, first, last, members) if not each.name]


def possible_pictures(
    workspace: Workspace, first: date = date.min, last: date = date.max, members: str | None = None
) -> list[SightingRecord]:
    """The sightings on which a cell depends, and which may be of a picture, oldest first."""
    return [each for each in _asked_about(workspace, first, last, members) if each.name]


def unknown_faces(workspace: Workspace, meeting: Meeting) -> list[SightingRecord]:
    """The strangers at a meeting, of whom one may be somebody who is marked absent."""
    with workspace.library.read() as db:
        return _with_glimpses(workspace, questions.unknown_faces(db, meeting))


def mark_picture(workspace: Workspace, number: int, is_picture: bool) -> str:
    """Say whether a sighting was of a picture, which does not count, or of the person.

    A picture that hangs at the same place in other recordings is settled with it.
    """
    with editing(workspace.library, f"Say that a sighting was {'a picture' if is_picture else 'no picture'}") as edit:
        sighting = stored.require_sighting(edit.db, number)
        same_picture = at_same_place(edit.db, sighting) if is_picture else []
        for each in (sighting, *same_picture):
            stored.answer_picture(edit, each.id, is_picture)
    return edit.title


def recording_file(sighting: SightingRecord) -> Path | None:
    """Unless it has gone, or a recorder has written another video under its name."""
    with suppress(PhotoError):
        return sighting.file if sighting.file and video_digest(sighting.file) == sighting.digest else None
    return None


def best_frame(workspace: Workspace, sighting: SightingRecord) -> "tuple[Photo, Face]":
    """From its recording, from this run's memory, or from the picture that was kept."""
    from facelens.video.best_frames import face_in_picture, face_in_recording

    if (file := recording_file(sighting)) and sighting.trail:
        return face_in_recording(workspace.models, file, sighting.trail[0])
    if not (picture := workspace.glimpses.get(sighting) or sighting.thumbnail):
        raise PhotoError("Its recording has changed or gone." if sighting.file else "No picture of it was kept.")
    return face_in_picture(workspace.models, picture)


def assign_sighting(workspace: Workspace, number: int, name: str | None, enrol: bool = False, new: bool = False) -> str:
    """Say who it was, or with None that it was a stranger. With `enrol`, its best frame becomes one of their faces."""
    from facelens.archive.enrolment import store_shots
    from facelens.video.best_frames import thumbnail

    if enrol and name is None:
        raise UsageError("A stranger cannot be enrolled without a name.")
    with workspace.library.read() as db:
        sighting = stored.require_sighting(db, number)
        name = None if name is None else respelt(db, name)
    try:
        shots = [best_frame(workspace, sighting)] if name is not None else []
    except PhotoError:
        if enrol:
            raise
        shots = []
    packed = workspace.index.pack([face for _, face in shots]) if enrol else []
    with editing(workspace.library, f"Assign a sighting to {name or 'a stranger'}") as edit:
        person = None if name is None else ensure_person(edit, name, new)
        stored.answer_for(edit, number, person)
        # A frame that was enrolled under the earlier answer follows this one.
        earlier = stored.enrolled_frame(edit.db, number)
        if person is None:
            ignore_faces(edit, earlier)
            return edit.title
        name_faces(edit, earlier, person)
        for photo, face in shots:
            thumbnails.put_thumbnail(edit.db, number, thumbnail(face, named=True))
            for enrolled in store_shots(edit, person, [(photo, each) for each in packed if not earlier]):
                stored.note_enrolled(edit.db, number, enrolled)
    return edit.title


def keeping(workspace: Workspace) -> Keeping:
    with workspace.library.read() as db:
        return thumbnails.keeping(db)


def keep_pictures(workspace: Workspace, chosen: Keeping) -> None:
    """Those that it rules out are deleted at once."""
    if not 0 <= chosen.days <= MAX_THUMBNAIL_DAYS:
        raise UsageError(f"Pictures are kept for 0 to {MAX_THUMBNAIL_DAYS} days.")
    with workspace.library.write() as db:
        thumbnails.set_keeping(db, chosen)


def expire_thumbnails(workspace: Workspace) -> None:
    """Delete the thumbnails whose time is up. If there are none, the library is not written to."""
    with workspace.library.read() as db:
        expired = thumbnails.has_expired_thumbnails(db)
    if expired:
        with workspace.library.write() as db:
            thumbnails.delete_expired_thumbnails(db)


def _asked_about(workspace: Workspace, first: date, last: date, members: str | None) -> list[SightingRecord]:
    with workspace.library.read() as db:
        return [each.sighting for each in questions.questions(db, work_out_sheet(db, first, last, members))]


def _with_glimpses(workspace: Workspace, found: Iterable[SightingRecord]) -> list[SightingRecord]:
    return [replace(each, thumbnail=each.thumbnail or workspace.glimpses.get(each)) for each in found]
