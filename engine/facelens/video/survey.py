"""The people in a video file, each by their best face, for the archive."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

import numpy as np

from facelens.errors import PhotoError, SourceError
from facelens.methods.embedding import Embedding
from facelens.progress import silent
from facelens.recognition.clustering import cluster_faces
from facelens.recognition.scoring import can_be_judged
from facelens.video.frames import Span
from facelens.video.observation import Observation, Observer
from facelens.video.playback import Playback
from facelens.video.search import RECORDED
from facelens.video.sources import VideoFile
from facelens.video.tracking import Tracker

_STEP_SECONDS = 1.0
_MOST_FACES = 100
_WORTH = attrgetter("worth")


@dataclass(frozen=True)
class Survey:
    """`people` are each one's best observation, and the second at which they first appear.

    `gaps` are the parts that gave no picture. The last ends at infinity if the file does not say how long it should be.
    """

    size: tuple[int, int]
    duration: float
    people: list[tuple[Observation, float]]
    gaps: list[Span]


def survey(method: Embedding, path: Path, check: Callable[[], object] = lambda: None) -> Survey:
    """One frame of each second is looked at. `check` is called for each, and raises to stop."""
    tracker = Tracker(Observer(method), RECORDED)
    playback = Playback(VideoFile(path), every=_STEP_SECONDS)
    best: dict[int, Observation] = {}
    firsts: dict[int, float] = {}
    try:
        with closing(playback.frames()) as frames:
            for frame in frames:
                check()
                for face in tracker.update(frame, set()).faces:
                    firsts.setdefault(face.track, face.first)
                    seen = face.observations[-1]
                    best[face.track] = max(best.get(face.track, seen), seen, key=_WORTH)
    except SourceError as error:
        raise PhotoError(str(error)) from error
    tracks = [track for track, seen in best.items() if can_be_judged(seen.features)]
    templates = np.array([best[track].template for track in tracks])
    groups = cluster_faces(method.scorer, templates, tracks, [None] * len(tracks), silent) if tracks else []
    people = [
        (max((best[tracks[row]] for row in rows), key=_WORTH), min(firsts[tracks[row]] for row in rows))
        for rows in groups
    ]
    people.sort(key=lambda each: -each[0].worth)
    return Survey(frame.size, max(playback.duration, frame.time), people[:_MOST_FACES], playback.gaps)
