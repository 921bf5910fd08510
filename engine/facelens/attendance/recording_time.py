"""When a video that is watched for the register was recorded."""

import hashlib
from datetime import date, datetime, timezone
from pathlib import Path
from sqlite3 import Connection
from urllib.parse import unquote, urlsplit

from facelens.dates import DateSource, Dating, Precision
from facelens.library.photo_files import video_digest
from facelens.library.recordings import DatedBy, Recording, stored_start
from facelens.metadata.dates import video_date
from facelens.metadata.written_dates import date_in_name
from facelens.video.sources import Stream, VideoFile

# A recording keeps its time until a source says otherwise that is at least as good.
_TRUST = {DatedBy.USER: 3, DatedBy.NAME: 2, DatedBy.METADATA: 1, DatedBy.DAY_IN_NAME: 1}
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
    # A recorder without a clock saves at time zero, and Windows knows no time before that.
    saved = datetime.fromtimestamp(max(path.stat().st_mtime - duration, 0))
    return Recording(digest, path, saved.replace(microsecond=0), DatedBy.SAVING)


def as_stored(db: Connection, recording: Recording) -> Recording:
    """With the time that its sightings already go by, unless it has been renamed or that was a guess."""
    if not (stored := stored_start(db, recording.digest)):
        return recording
    started, dated_by = stored
    if recording.dated_by is DatedBy.DAY_IN_NAME and dated_by is not DatedBy.USER:
        outdated = recording.started.date() != started.date()
    else:
        as_trusted = _TRUST.get(recording.dated_by, -1) >= _TRUST.get(dated_by, 0)
        outdated = as_trusted and recording.dated_by is not DatedBy.USER
    if outdated:
        return recording
    rival = None if dated_by is DatedBy.USER else recording.rival
    return Recording.at(recording.digest, recording.path, started, dated_by, rival)


def _dated(digest: str, path: Path | None, dating: Dating) -> Recording:
    start, precision, offset = dating.date
    dated_by = DatedBy.NAME if dating.source is DateSource.FILE_NAME else DatedBy.METADATA
    if precision is not Precision.SECOND:
        dated_by = DatedBy.DAY_IN_NAME
    moment = start if offset is None else start.replace(tzinfo=timezone(offset))
    return Recording.at(digest, path, moment, dated_by, dating.rival)
