"""When a recording began."""

from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from facelens.attendance.recording_time import as_stored, recording_of
from facelens.library.recordings import DatedBy, Recording, keep_recording
from facelens.video.reader import open_reader
from facelens.video.sources import VideoFile
from facelens.workflows.workspace import Workspace


def find_recording(workspace: Workspace, path: Path) -> Recording:
    """With the time that its sightings get."""
    with closing(open_reader(VideoFile(path))) as reader:
        recording = recording_of(VideoFile(path), reader.duration)
    with workspace.library.read() as db:
        return as_stored(db, recording)


def date_recording(workspace: Workspace, recording: Recording, started: datetime) -> Recording:
    """Say when it began. The sightings that the library has of it move along."""
    recording = replace(recording, started=started, dated_by=DatedBy.USER)
    with workspace.library.write() as db:
        keep_recording(db, recording)
    return recording
