"""When a photo was taken, from whatever says so."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from PIL import ExifTags, Image

from facelens.metadata.xmp.files import embedded_xmp, read_sidecar, sidecar_of
from facelens.metadata.xmp.packet import XmpError

_WRITTEN = re.compile(r"\s*(\d{4})(?:[:/.-](\d\d)(?:[:/.-](\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?)?)?")
_IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)"
    r"(?:(?:[-_T ]| at )?(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d)\d{0,3})?)?(?!\d)"
)
_TWELVE_HOURS = re.compile(r"(?<=[-_ T])(\d\d?)([.:]\d\d(?:[.:]\d\d)?|(?:-\d\d){2})[\s_]?([AP])M\b", re.IGNORECASE)
_IN_XMP = re.compile(
    rb"""(?:exif:DateTime(?:Original|Digitized)|photoshop:DateCreated|xmp:CreateDate)\s*(?:=\s*["']|>)([^<"']+)"""
)
# Clocks that were never set begin on these days.
_EPOCHS = {(year, 1, 1) for year in (1904, 1970, 1980)} | {(1969, 12, 31)}
_FIRST_PHOTOGRAPH = 1826
# Google Takeout cuts the name of its JSON files to so many letters.
_TAKEOUT_NAME = 46
_TAKEOUT_BYTES = 2**20


def capture_date(path: Path | None, header: Image.Image) -> datetime | None:
    """The earliest capture date in EXIF, XMP or a Takeout file; else one in the file's name; else that of an edit."""
    try:
        exif = header.getexif()
        tags = exif.get_ifd(ExifTags.IFD.Exif)
        texts = [tags.get(ExifTags.Base.DateTimeOriginal), tags.get(ExifTags.Base.DateTimeDigitized)]
        edited = exif.get(ExifTags.Base.DateTime)
    except (ValueError, OSError, SyntaxError):
        texts, edited = [], None
    packets = embedded_xmp(header)
    with suppress(XmpError):
        packets += read_sidecar(sidecar_of(path)) if path else b""
    texts += [text.decode(errors="replace") for text in _IN_XMP.findall(packets)]
    return best_date(path, map(written_date, texts)) or written_date(edited)


def best_date(path: Path | None, stated: Iterable[datetime | None]) -> datetime | None:
    """Given the capture dates that a file states itself."""
    # A date without its time, or without its day, says less than a full one of the same day or year.
    dates = [each for each in stated if each]
    dates = [one for one in dates if not any(_is_vaguer(one, other) for other in dates)]
    # Takeout's time is not the local one, so it counts only where it differs by more than a time zone.
    dates += [one for one in _takeout_dates(path) if all(abs(one - other) > timedelta(1) for other in dates)]
    return min(dates) if dates else date_in_name(path.stem) if path else None


def written_date(text: object) -> datetime | None:
    found = _WRITTEN.match(text) if isinstance(text, str) else None
    return _plausible(*found.groups()) if found else None


def date_in_name(name: str) -> datetime | None:
    """As in IMG_20190714_103000, IMG-20190714-WA0001 or “Screenshot 2019-07-14 at 10.30.00”."""
    name = _TWELVE_HOURS.sub(lambda found: f"{int(found[1]) % 12 + 12 * (found[3] in 'Pp'):02}{found[2]}", name)
    for year, _, *rest in (found.groups() for found in _IN_NAME.finditer(name)):
        if moment := _plausible(year, *rest) or _plausible(year, *rest[:2]):
            return moment
    return None


def _plausible(*fields: str | None) -> datetime | None:
    year, month, day, *clock = (int(field) if field else int(place < 3) for place, field in enumerate(fields))
    with suppress(ValueError):
        moment = datetime(year, month, day, *clock)  # type: ignore[arg-type]
        if _FIRST_PHOTOGRAPH <= year <= datetime.now().year + 1 and not (fields[2] and (year, month, day) in _EPOCHS):
            return moment
    return None


def _is_vaguer(one: datetime, other: datetime) -> bool:
    day = datetime(other.year, other.month, other.day)
    return one != other and one in (day, day.replace(day=1), day.replace(month=1, day=1))


def _takeout_dates(path: Path | None) -> Iterator[datetime]:
    if path is None:
        return
    # Takeout calls the file of a(1).jpg a.jpg(1).json, and gives an edited copy none of its own.
    stem, copy = re.fullmatch(r"(.*?)(?:-edited)?(\(\d+\))?", path.stem, re.DOTALL).groups("")  # type: ignore[union-attr]
    for name in (f"{stem}{path.suffix}.supplemental-metadata", f"{stem}{path.suffix}", stem):
        with suppress(OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
            file = path.with_name(f"{name[:_TAKEOUT_NAME]}{copy}.json")
            if file.is_file() and file.stat().st_size < _TAKEOUT_BYTES:
                seconds = int(json.loads(file.read_bytes())["photoTakenTime"]["timestamp"])
                yield from filter(None, [written_date(str(datetime.fromtimestamp(seconds)))])
                return
