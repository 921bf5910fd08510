"""When a video that is watched for the register was recorded."""

import hashlib
from datetime import date, datetime, timedelta
from pathlib import Path
from sqlite3 import Connection
from urllib.parse import unquote, urlsplit

from facelens.dates import DateSource, Dating, Precision
from facelens.library.photo_files import video_digest
from facelens.library.recordings import DatedBy, Recording, stored_start
from facelens.metadata.dates import video_date
from facelens.metadata.written_dates import date_in_name
from facelens.video.sources import Stream, VideoFile

_GUESSES = (DatedBy.SAVING, DatedBy.WATCHING)
_ORIGINS = {
    DatedBy.USER: "as you said",
    DatedBy.NAME: "as its name says",
    DatedBy.DAY_IN_NAME: "as its name gives only the day, so the register shows no times for it",
    DatedBy.METADATA: "as its metadata say",
    DatedBy.SAVING: "to judge by when the file was saved",
    DatedBy.WATCHING: "as nothing says when it was made",
}


def time_in_words(recording: Recording) -> str:
    return f"It counts as recorded from {recording.started:%Y-%m-%d %H:%M:%S}, {origin(recording)}."


def origin(recording: Recording) -> str:
    rival = f", though it may be of {recording.rival.in_words()}" if recording.rival else ""
    return _ORIGINS[recording.dated_by] + rival


def recording_of(source: VideoFile | Stream, duration: float) -> Recording:
    """With the time that the file or the address itself gives."""
    if isinstance(source, Stream):
        place = unquote(urlsplit(source.address).path)
        named = date_in_name(place.rpartition("/")[2])
        # An address without a date may give another video every day.
        known_by = (source.title, place, named.start if named else date.today(), duration)
        digest = hashlib.sha256(ascii(known_by).encode()).hexdigest()
        if named:
            return _dated(digest, None, Dating(named, DateSource.FILE_NAME))
        return Recording(digest, None, datetime.now().replace(microsecond=0), DatedBy.WATCHING)
    path = source.path.absolute()
    digest = video_digest(path)
    # When the file was saved tells more of the hour than a folder's name does.
    if (dating := video_date(path)) and dating.source is not DateSource.FOLDER_NAME:
        return _dated(digest, path, dating)
    saved = datetime.fromtimestamp(path.stat().st_mtime) - timedelta(seconds=duration)
    return Recording(digest, path, saved.replace(microsecond=0), DatedBy.SAVING)


def as_stored(db: Connection, recording: Recording) -> Recording:
    """With the time that its sightings already go by, unless that was a guess and this is none."""
    stored = stored_start(db, recording.digest)
    if stored is None or (stored[1] in _GUESSES and recording.dated_by not in _GUESSES):
        return recording
    return Recording(recording.digest, recording.path, *stored, None if stored[1] is DatedBy.USER else recording.rival)


def _dated(digest: str, path: Path | None, dating: Dating) -> Recording:
    dated_by = DatedBy.NAME if dating.source is DateSource.FILE_NAME else DatedBy.METADATA
    if dating.date.precision is not Precision.SECOND:
        dated_by = DatedBy.DAY_IN_NAME
    return Recording(digest, path, dating.date.start, dated_by, dating.rival)
