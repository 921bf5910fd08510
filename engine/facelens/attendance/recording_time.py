"""When a video was recorded."""

import hashlib
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from urllib.parse import unquote, urlsplit

from facelens.library.photos import video_digest
from facelens.library.recordings import DatedBy, Recording
from facelens.metadata.dates import best_date, date_in_name, written_date
from facelens.video.sources import Stream, VideoFile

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
    return _ORIGINS[recording.dated_by]


def recording_date(path: Path) -> datetime | None:
    """For the archive: from the file's metadata, or else its name."""
    return best_date(path, [_stated_time(path)])


def recording_of(source: VideoFile | Stream, duration: float) -> Recording:
    """For the register. A time in the name comes first, as metadata often tell when a recorder exported the clip."""
    if isinstance(source, Stream):
        path, place = None, unquote(urlsplit(source.address).path)
        name = place.rpartition("/")[2]
        # An address without a date may give another video every day.
        known_by = (source.title, place, date_in_name(name) or date.today(), duration)
        digest = hashlib.sha256(ascii(known_by).encode()).hexdigest()
    else:
        path, name, digest = source.path.absolute(), source.path.stem, video_digest(source.path)
    named, stated = date_in_name(name), path and _stated_time(path)
    if named and named.time() != time.min:
        return Recording(digest, path, named, DatedBy.NAME)
    if stated and (not named or named.date() == stated.date()):
        return Recording(digest, path, stated, DatedBy.METADATA)
    if named:
        return Recording(digest, path, named, DatedBy.DAY_IN_NAME)
    if path:
        saved = datetime.fromtimestamp(path.stat().st_mtime) - timedelta(seconds=duration)
        return Recording(digest, path, saved.replace(microsecond=0), DatedBy.SAVING)
    return Recording(digest, path, datetime.now().replace(microsecond=0), DatedBy.WATCHING)


def _stated_time(path: Path) -> datetime | None:
    """By the local clock."""
    import av  # Slow to import.

    try:
        with path.open("rb") as file, av.open(file, "r", metadata_errors="replace") as container:
            tags = {key.lower(): value for key, value in container.metadata.items()}
    except (OSError, av.FFmpegError):
        return None
    local, universal = (written_date(tags.get(tag)) for tag in ("com.apple.quicktime.creationdate", "creation_time"))
    return local or (universal and universal.replace(tzinfo=UTC).astimezone().replace(tzinfo=None))
