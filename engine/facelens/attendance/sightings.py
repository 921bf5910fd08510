"""Storing a sighting so that it counts once, for the person whom it shows."""

from dataclasses import replace
from sqlite3 import Connection

from facelens.library.people import find_person, present_number
from facelens.library.sightings import SightingRecord, delete_sightings, put_sighting, sightings_in_recording
from facelens.vision.spots import trails_meet


def keep_sighting(
    db: Connection, row: int | None, sighting: SightingRecord, recording: int | None = None
) -> int | None:
    """Add a sighting, or bring its `row` up to date. One whose person has gone meanwhile is not stored.

    It takes the place of what an earlier watch of the same `recording` saw there.
    """
    sighting = replace(sighting, person=_person_now(db, sighting))
    if sighting.name and not sighting.person:
        return row
    if recording:
        overlapping = sightings_in_recording(db, recording, sighting.started, sighting.ended)
        if earlier := [each for each in overlapping if _same_appearance(each, sighting)]:
            row = row or earlier[0].id
            replaced = [each for each in earlier if not each.answered and (sighting.name or not each.name)]
            delete_sightings(db, [each.id for each in replaced if each.id != row])
    return put_sighting(db, row, sighting, recording)


def _person_now(db: Connection, sighting: SightingRecord) -> int | None:
    if sighting.person:
        return present_number(db, sighting.person)
    # A model that was trained on a folder knows its people only by name.
    name = sighting.name or sighting.maybe
    return find_person(db, name) if name else None


def _same_appearance(earlier: SightingRecord, new: SightingRecord) -> bool:
    """Of two that overlap in time: they are of one person, or mostly overlap and are at one spot."""
    if earlier.name and new.name and earlier.person == new.person:
        return True
    shared = min(earlier.ended, new.ended) - max(earlier.started, new.started)
    shorter = min(earlier.ended - earlier.started, new.ended - new.started)
    return 2 * shared >= shorter and trails_meet(earlier.trail, new.trail)
