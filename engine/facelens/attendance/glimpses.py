"""Pictures of the latest strangers, held in memory only, so that the user can still say who they were."""

import threading
from datetime import datetime

from facelens.library.sightings import SightingRecord

_MOST = 300


class Glimpses:
    def __init__(self) -> None:
        self._pictures: dict[tuple[int, datetime], bytes] = {}
        self._lock = threading.Lock()

    def put(self, sighting: SightingRecord, jpeg: bytes) -> None:
        with self._lock:
            self._pictures[_key(sighting)] = jpeg
            if len(self._pictures) > _MOST:
                del self._pictures[next(iter(self._pictures))]

    def get(self, sighting: SightingRecord) -> bytes | None:
        return self._pictures.get(_key(sighting))

    def clear(self) -> None:
        with self._lock:
            self._pictures.clear()


def _key(sighting: SightingRecord) -> tuple[int, datetime]:
    # After a restore, another sighting may have the number.
    return sighting.id, sighting.started.replace(microsecond=0, tzinfo=None)
