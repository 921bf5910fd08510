"""When a photo or a video was taken, from whatever says so."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from PIL import ExifTags, Image

from facelens.dates import DateSource, Dating, PartialDate, Precision
from facelens.metadata.takeout import takeout_date
from facelens.metadata.written_dates import date_in_folders, date_in_name, on_this_clock, written_date
from facelens.metadata.xmp.files import embedded_xmp, read_sidecar, sidecar_of
from facelens.metadata.xmp.packet import XmpError

_IN_XMP = re.compile(
    rb"""(?:exif:DateTime(?:Original|Digitized)|photoshop:DateCreated|xmp:CreateDate)\s*(?:=\s*["']|>)([^<"']+)"""
)
_EXIF_DATES = (
    (ExifTags.Base.DateTimeOriginal, ExifTags.Base.OffsetTimeOriginal),
    (ExifTags.Base.DateTimeDigitized, ExifTags.Base.OffsetTimeDigitized),
)
_RANKS = (
    (DateSource.METADATA, DateSource.SIDECAR, DateSource.TAKEOUT),
    (DateSource.FILE_NAME,),
    (DateSource.LAST_EDIT, DateSource.FOLDER_NAME),
)
_FURTHEST_ZONES = timedelta(days=1)
# MP4 wants `creation_time` in UTC, and phones and programs obey. These makers' cameras write their own clock's time.
_LOCAL_TIME_CAMERAS = re.compile(
    r"CAEP|niko|pana|canon|nikon|olympus|om digital|fujifilm|pentax|ricoh|kodak|casio|leica|gopro", re.IGNORECASE
)
_MAKER_TAGS = ("compatible_brands", "make", "model", "comment", "encoder", "handler_name")


def photo_date(path: Path | None, header: Image.Image, sidecar: Path | None = None) -> Dating | None:
    """The earliest capture date in EXIF, XMP or a Takeout file, and else the one in the file's name.

    Without any of these, it is the day of the last edit or what the folders' names say.
    """
    try:
        exif = header.getexif()
        tags = exif.get_ifd(ExifTags.IFD.Exif)
        texts = [f"{tags.get(date)}{tags.get(zone, '')}".replace("\0", "") for date, zone in _EXIF_DATES]
        edited = exif.get(ExifTags.Base.DateTime)
    except (ValueError, OSError, SyntaxError):
        texts = []
        edited = None
    stated = _found(DateSource.METADATA, *map(written_date, texts), *_xmp_dates(embedded_xmp(header)))
    last_resorts = _found(DateSource.LAST_EDIT, written_date(edited))
    if path is None:
        return _best(stated, last_resorts)
    with suppress(XmpError):
        stated += _found(DateSource.SIDECAR, *_xmp_dates(read_sidecar(sidecar or sidecar_of(path))))
    named = _found(DateSource.FILE_NAME, date_in_name(path.stem))
    return _best(_with_takeout(stated, path), named, last_resorts + _in_folders(path))


def video_date(path: Path) -> Dating | None:
    """As for a photo, but the name comes first, since metadata often tell when a recorder exported the clip."""
    named = _found(DateSource.FILE_NAME, date_in_name(path.stem))
    stated = _with_takeout(_found(DateSource.METADATA, _stated_time(path)), path)
    if named and named[0].date.precision is Precision.DAY:
        named += [each for each in stated if _contains(named[0].date, each.date)]
    return _best(named, stated, _in_folders(path))


def capture_time(header: Image.Image) -> str | None:
    """The second at which a camera says that it took the picture, as it wrote it."""
    with suppress(ValueError, OSError, SyntaxError):
        written = written_date(header.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal))
        return written and str(written)
    return None


def best_of_copies(datings: Iterable[Dating]) -> Dating | None:
    """Of what the files of one photo say. A messenger's copy has only the day in its name on which it was sent."""
    ordered = sorted(datings, key=str)
    best = _best(*([each for each in ordered if each.source in sources] for sources in _RANKS))
    own_rival = next((each.rival for each in ordered if best and each[:2] == best[:2]), None)
    return best and best._replace(rival=own_rival)


def _best(*ranks: list[Dating]) -> Dating | None:
    """The earliest date of the first rank that has any. A vaguer one gives way to a finer one that it contains."""
    if not (first := next(filter(None, ranks), None)):
        return None
    finest = [one for one in first if not any(_contains(one.date, other.date) for other in first)]
    best = min(finest, key=lambda each: (each.date.start, each.date.utc_offset is None))
    others = (each for rank in ranks for each in rank if each.source not in (best.source, DateSource.LAST_EDIT))
    return best._replace(rival=next((each for each in others if _disagree(best.date, each.date)), None))


def _with_takeout(stated: list[Dating], path: Path) -> list[Dating]:
    """Takeout does not know the local time, so it counts only where it says something else."""
    takeout = _found(DateSource.TAKEOUT, takeout_date(path))
    timed = [each.date for each in stated if each.date.precision in (Precision.SECOND, Precision.DAY)]
    return stated + [each for each in takeout if all(_disagree(each.date, other) for other in timed)]


def _contains(vague: PartialDate, fine: PartialDate) -> bool:
    return vague.precision is not fine.precision and vague.start <= fine.start and fine.end <= vague.end


def _disagree(first: PartialDate, second: PartialDate) -> bool:
    return max(first.start - second.end, second.start - first.end) > _FURTHEST_ZONES


def _found(source: DateSource, *dates: PartialDate | None) -> list[Dating]:
    return [Dating(date, source) for date in dates if date]


def _in_folders(path: Path) -> list[Dating]:
    return _found(DateSource.FOLDER_NAME, date_in_folders(path.absolute().parent))


def _xmp_dates(packet: bytes) -> Iterable[PartialDate | None]:
    return (written_date(text.decode(errors="replace")) for text in _IN_XMP.findall(packet))


def _stated_time(path: Path) -> PartialDate | None:
    import av  # Slow to import.

    try:
        with path.open("rb") as file, av.open(file, "r", metadata_errors="replace") as container:
            all_tags = [*(stream.metadata for stream in container.streams.video[:1]), container.metadata]
            tags = {key.lower(): value for each in all_tags for key, value in each.items()}
    except (OSError, av.FFmpegError):
        return None
    if with_zone := written_date(tags.get("com.apple.quicktime.creationdate")):
        return with_zone
    # FFmpeg ends the time with a Z where the format asks for UTC, and gives an AVI's local time as it is.
    created = written_date(tags.get("creation_time"))
    if created is None or created.utc_offset != timedelta():
        return created
    return created._replace(utc_offset=None) if _made_by_camera(tags) else on_this_clock(created)


def _made_by_camera(tags: Mapping[str, str]) -> bool:
    return any(_LOCAL_TIME_CAMERAS.search(tags.get(tag, "")) for tag in _MAKER_TAGS)
