"""Telling a portrait on the wall across recordings that are each too short to prove it."""

from collections.abc import Sequence
from datetime import timedelta
from sqlite3 import Connection

from facelens.library import sightings as stored
from facelens.library.sightings import SightingRecord
from facelens.vision.spots import Spot

_PROVING_RECORDINGS = 3
# As a share of the face's side.
_SAME_PLACE = 0.04
_LATER = timedelta(seconds=0.3)


def settle_portraits(db: Connection, recording: int) -> None:
    """A motionless face is a picture if one is known to hang there, or if it is there in recording after recording."""
    for sighting in stored.named_in_recording(db, recording):
        if not (sighting.person and sighting.counts and _stays_at(sighting.trail, sighting.trail[:1])):
            continue
        theirs = stored.recorded_of(db, sighting.person)
        same = [each for each in theirs if _stays_at(each.trail, sighting.trail[:1])]
        # Someone at a desk is now and then at the very same place, but mostly not.
        usual = 2 * len({each.digest for each in same}) >= len({each.digest for each in theirs})
        proofs = {each.digest for each in same if _outlasts_others(db, each)} if usual else ()
        if len(proofs) >= _PROVING_RECORDINGS or any(each.picture == "still" for each in same):
            stored.mark_still(db, [each.id for each in same])


def at_same_place(db: Connection, sighting: SightingRecord) -> list[SightingRecord]:
    """The person's sightings in recordings that never leave this one's place."""
    theirs = stored.recorded_of(db, sighting.person) if sighting.person else []
    return [each for each in theirs if _stays_at(each.trail, sighting.trail[:1])]


def _stays_at(trail: Sequence[Spot], places: Sequence[Spot]) -> bool:
    offsets = [
        max(abs(spot.x - place.x), abs(spot.y - place.y), abs(spot.side - place.side) / 2) / place.side
        for spot in trail
        for place in places
    ]
    return bool(offsets) and max(offsets) < _SAME_PLACE


def _outlasts_others(db: Connection, sighting: SightingRecord) -> bool:
    """Whether it was there before anybody else and until they had all gone, while somebody came or went."""
    others = stored.spans_beside(db, sighting.id)
    start = sighting.started
    end = sighting.ended
    throughout = all(start - _LATER < other_start and other_end < end + _LATER for other_start, other_end in others)
    return throughout and any(
        start + _LATER < other_start or other_end < end - _LATER for other_start, other_end in others
    )
