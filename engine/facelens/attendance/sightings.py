"""Storing a sighting so that it counts once, for the person whom it shows."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from sqlite3 import Connection

from facelens.library import sightings as stored
from facelens.library.instants import later, with_zone
from facelens.library.people import find_person, present_number
from facelens.library.sightings import SightingRecord
from facelens.video.frames import Span
from facelens.vision.spots import trails_meet

# An earlier watch may have had a frame more at either end.
_SLACK_SECONDS = 0.5


def keep_sighting(
    db: Connection, row: int | None, sighting: SightingRecord, recording: int | None = None, number: int | None = None
) -> int | None:
    """Add a sighting, or bring its `row` up to date. One whose person has gone meanwhile is not stored.

    It joins what the library already has of the same appearance in the `recording`. If it is added, it gets the
    `number`, unless that is taken.
    """
    sighting = replace(sighting, person=_person_now(db, sighting))
    if sighting.name and not sighting.person:
        return row
    own_row = row is not None
    if recording and (earlier := _same_appearances(db, recording, sighting)):
        row = row or earlier[0].id
        replaced = [each for each in earlier if not _is_answered(each) and (sighting.name or not each.name)]
        stored.delete_sightings(db, [each.id for each in replaced if each.id != row])
    if row is None:
        return stored.add_sighting(db, sighting, recording, number)
    stored.update_sighting(db, row, sighting, keeps_name=not own_row)
    return row


def replace_sightings(
    db: Connection,
    recording: int,
    began: datetime,
    watched: Iterable[Span],
    sightings: Iterable[tuple[int | None, SightingRecord]],
) -> None:
    """These `sightings`, each with its number, become all that the recording shows in the spans that were `watched`.

    What the user has answered for stays.
    """
    for start, end in watched:
        stored.delete_unanswered(
            db, recording, later(began, start - _SLACK_SECONDS), later(began, end + _SLACK_SECONDS)
        )
    for number, sighting in sightings:
        keep_sighting(db, None, sighting, recording, number)


def _is_answered(sighting: SightingRecord) -> bool:
    return sighting.answered or sighting.is_picture is not None


def _person_now(db: Connection, sighting: SightingRecord) -> int | None:
    if sighting.person:
        return present_number(db, sighting.person)
    # A model that was trained on a folder knows its people only by name.
    name = sighting.name or sighting.maybe
    return find_person(db, name) if name else None


def _same_appearances(db: Connection, recording: int, new: SightingRecord) -> list[SightingRecord]:
    """Those that overlap it in time, and are of the same person or mostly overlap it at the same spot."""
    start = with_zone(new.started)
    end = with_zone(new.ended)
    found = []
    for earlier, earlier_start, earlier_end in stored.sightings_in_recording(db, recording, start, end):
        shared = min(earlier_end, end) - max(earlier_start, start)
        shorter = min(earlier_end - earlier_start, end - start)
        # Someone may walk past their own portrait.
        same_person = earlier.name and new.name and earlier.person == new.person and earlier.counts == new.counts
        if same_person or (2 * shared >= shorter and trails_meet(earlier.trail, new.trail)):
            found.append(earlier)
    return found
