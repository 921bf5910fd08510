"""The JSON file that Google Takeout puts beside each photo."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from facelens.dates import PartialDate
from facelens.metadata.written_dates import on_this_clock, written_date

# Takeout cuts a file's name to this many letters, before the number of a namesake and ".json".
_NAME_LETTERS = 46
_MAX_BYTES = 2**20
_NUMBERED = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)
# An edited copy is called a-edited.jpg, in the account's language, and has no file of its own.
_EDITED = re.compile(r"(?<=.)-[^\d-]+(?=(\(\d+\))?$)")


def takeout_file(photo: Path, is_file: Callable[[Path], bool] = os.path.isfile) -> Path | None:
    return next(filter(is_file, map(photo.with_name, _possible_names(photo))), None)


def takeout_date(photo: Path) -> PartialDate | None:
    with suppress(OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
        if (file := takeout_file(photo)) and file.stat().st_size < _MAX_BYTES:
            seconds = int(json.loads(file.read_bytes())["photoTakenTime"]["timestamp"])
            moment = written_date((datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)).isoformat())
            return moment and on_this_clock(moment)
    return None


def _possible_names(photo: Path) -> Iterator[str]:
    for stem in dict.fromkeys((photo.stem, _EDITED.sub("", photo.stem))):
        # The second a.jpg of an album is a(1).jpg, and its file is a.jpg(1).json.
        numbered = _NUMBERED.fullmatch(stem)
        assert numbered
        for base, number in dict.fromkeys([(stem, ""), numbered.groups("")]):
            for name in (f"{base}{photo.suffix}", base):
                for ending in (".supplemental-metadata", ""):
                    yield f"{(name + ending)[:_NAME_LETTERS]}{number}.json"
