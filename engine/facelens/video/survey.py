"""The people in a video file, each by their best face, for the archive.

The embedder takes most of the time. So it is spared a face when the sample before or after seems to show the same head
much better, unless the face is clear enough to be worth a look of its own.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.errors import PhotoError, SourceError
from facelens.methods.embedding import Embedding
from facelens.progress import silent
from facelens.recognition.clustering import cluster_faces
from facelens.recognition.scoring import LEAST_QUALITY, can_be_judged
from facelens.video.following import STEADY, Patch
from facelens.video.frames import Frame, Span
from facelens.video.glimpses import Glimpse
from facelens.video.observation import Observation, Observer, is_clear, spot_of, worth_of
from facelens.video.playback import Playback
from facelens.video.search import RECORDED, Search
from facelens.video.sources import VideoFile
from facelens.video.tracks import AFTER_BREAK
from facelens.vision.detection.search import Detector, confirmed, distinct
from facelens.vision.faces import Face
from facelens.vision.photos import Photo
from facelens.vision.spots import Spot

_STEP_SECONDS = 1.0
_MOST_FACES = 100
# A face is compared at once with so many of those seen last, so that someone who stays takes no more room.
_RECENT = 24
# Views that are nearer in worth may be two people in a queue, or in a slide show.
_MUCH_BETTER = 0.08


@dataclass(frozen=True)
class Survey:
    """`people` are each one's best observation, and the second at which they first appear.

    `gaps` are the parts that gave no picture. The last ends at infinity if the file does not say how long it should be.
    """

    size: tuple[int, int]
    duration: float
    people: list[tuple[Observation, float]]
    gaps: list[Span]


@dataclass(eq=False)
class _Candidate:
    """`first` is when the worse views began that it stands for."""

    face: Face
    spot: Spot
    glimpse: Glimpse
    worth: float
    first: float
    spared: bool = False


@dataclass(eq=False)
class _Appearance:
    best: Observation
    first: float
    last: float


def survey(method: Embedding, path: Path, check: Callable[[], object] = lambda: None) -> Survey:
    """About one frame of each second is looked at. `check` is called for each, and raises to stop."""
    observer = Observer(method)
    playback = Playback(VideoFile(path), every=_STEP_SECONDS)

    def observe(candidate: _Candidate) -> _Appearance:
        return _Appearance(observer.observe_at(candidate.face, candidate.spot), candidate.first, candidate.glimpse.time)

    try:
        with closing(playback.frames()) as frames:
            samples = _candidates(method.models.detector, frames, check)
            appearances = _joined(observer, parallel_map(observe, _not_spared(samples)))
    except SourceError as error:
        raise PhotoError(str(error)) from error
    templates = np.array([each.best.template for each in appearances])
    # Faces in one frame are two people, as they are in one photo.
    shots = [round(1000 * each.best.spot.seconds) for each in appearances]
    groups = [
        [appearances[row] for row in rows] for rows in cluster_faces(method.scorer, templates, shots, None, silent)
    ]
    people = [
        (max((each.best for each in group), key=lambda best: best.worth), min(each.first for each in group))
        for group in groups
    ]
    people.sort(key=lambda person: -person[0].worth)
    return Survey(playback.size, max(playback.duration, playback.time), people[:_MOST_FACES], playback.gaps)


def _candidates(detector: Detector, frames: Iterable[Frame], check: Callable[[], object]) -> Iterator[list[_Candidate]]:
    """The faces of each frame that are good enough to be judged."""
    search = Search(detector, RECORDED)
    for frame in frames:
        check()
        found = confirmed(Photo.from_pixels(frame.pixels), distinct(search.run(frame)))
        faces = {
            face.in_photo: face for face in found if face and face.reading and face.reading.quality >= LEAST_QUALITY
        }
        yield [_candidate(faces[place], frame) for place in distinct(faces)]


def _candidate(face: Face, frame: Frame) -> _Candidate:
    return _Candidate(face, spot_of(face, frame), Glimpse.of(face, frame.time), worth_of(face), frame.time)


def _not_spared(samples: Iterable[list[_Candidate]]) -> Iterator[_Candidate]:
    before: list[_Candidate] = []
    for after in samples:
        for earlier, later in _same_heads(before, after):
            worse = later if later.worth <= earlier.worth else earlier
            outshone = abs(earlier.worth - later.worth) >= _MUCH_BETTER and not is_clear(worse.worth)
            worse.spared = worse.spared or outshone or _unchanged(earlier.face, later.face)
            if earlier.spared and worse is earlier:
                later.first = earlier.first
        yield from (each for each in before if not each.spared)
        before = after
    yield from (each for each in before if not each.spared)


def _unchanged(earlier: Face, later: Face) -> bool:
    patch = Patch.at(earlier.image, earlier.detection)
    return patch.correlation(patch.find(later.image, later.detection)) >= STEADY


def _same_heads(before: list[_Candidate], after: list[_Candidate]) -> list[tuple[_Candidate, _Candidate]]:
    """The pairs that are each other's best match by colour, among those within reach."""
    pairs = [(one, other) for one in before for other in after if one.glimpse.reaches(other.glimpse)]
    pairs.sort(key=lambda pair: pair[0].glimpse.colour_difference(pair[1].glimpse))
    matched = []
    met: set[_Candidate] = set()
    for pair in pairs:
        if met.isdisjoint(pair):
            matched.append(pair)
        met.update(pair)
    return matched


def _joined(observer: Observer, seen: Iterable[_Appearance]) -> list[_Appearance]:
    """Each face that can be judged begins an appearance, or continues a recent one of the same person."""
    appearances = []
    recent: deque[_Appearance] = deque(maxlen=_RECENT)
    for new in (each for each in seen if can_be_judged(each.best.features)):
        margins = {old: observer.margin(old.best.template, new.best.template) for old in recent if old.last != new.last}
        same = max(margins, key=margins.__getitem__, default=None)
        if same and margins[same] >= AFTER_BREAK:
            same.best = max(same.best, new.best, key=lambda best: best.worth)
            same.last = new.last
            recent.remove(same)
            recent.append(same)
        else:
            appearances.append(new)
            recent.append(new)
    return appearances
