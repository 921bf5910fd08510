"""Enrolling a person from live video: guiding them through a few poses, and keeping the best shot of each."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from facelens.features.occlusion import is_covered
from facelens.methods.embedding import Embedding
from facelens.video.following import Patch
from facelens.video.observation import Observer
from facelens.video.session import IDLE_SECONDS, Session
from facelens.video.tracking import Scene
from facelens.video.tracks import FIRST_OBSERVATIONS, TrackedFace
from facelens.vision.detection.search import confirmed
from facelens.vision.faces import Face
from facelens.vision.photos import Photo
from facelens.vision.prominence import prominence
from facelens.vision.quality import pose, sharpness

SMALLEST_SIDE = 44

# A pose is over once it has been held, or when its time is up: not everyone can turn, nor every detector see it.
_HOLD_SECONDS = 0.5
_POSE_SECONDS = 1.8
_TURNED = 0.1
_LIFTED = 0.06
_PROFILE = 0.45
# A shot adds nothing if it correlates so well with another, or has less than this share of the sharpest one's detail.
_ALIKE = 0.95
_BLURRED = 0.65
# The margin at which a face on another track is the subject, and under which one on their own track is not.
_SAME_PERSON = 2.0
_OTHER_PERSON = -6.0
# The next in line stands about where the last one stood. Anyone much smaller is further back.
_BYSTANDER_SIZE = 0.65


@dataclass(frozen=True, eq=False)
class Shot:
    photo: Photo
    face: Face
    patch: Patch
    sharpness: float
    template: np.ndarray


@dataclass(frozen=True)
class Pose:
    """`held` is given the head's turn and lift since the first shot, and the turn of the second shot."""

    instruction: str
    held: Callable[[float, float, float], bool]


POSES = (
    Pose("Look straight at the camera", lambda turn, lift, side: abs(turn) < 2 * _TURNED),
    Pose("Turn your head a little to one side", lambda turn, lift, side: abs(turn) > _TURNED),
    Pose("Now a little to the other side", lambda turn, lift, side: abs(turn) > _TURNED and turn * side <= 0),
    Pose("Lift your chin a little", lambda turn, lift, side: lift > _LIFTED),
    Pose("Look at the camera and smile", lambda turn, lift, side: False),
)


@dataclass(frozen=True)
class Guidance:
    """What to tell the person on `track`, after `step` of the poses. `shots` can be saved at any time."""

    instruction: str
    step: int = 0
    track: int | None = None
    shots: tuple[Shot, ...] = ()

    @property
    def done(self) -> bool:
        return self.step == len(POSES)


class Guide:
    """Follows one person: the one on `track`, or else the most prominent, unless that is still the `previous` one."""

    def __init__(self, method: Embedding, track: int | None = None, previous: Shot | None = None) -> None:
        self._observer = Observer(method)
        self._track = track
        self._previous = previous
        self._person: np.ndarray | None = None
        self._kept: list[Shot] = []
        self._best: tuple[tuple[bool, bool, float], Shot] | None = None
        self._step = 0
        self._spent = self._held = 0.0
        self._now: float | None = None

    def see(self, scene: Scene) -> Guidance:
        # Time counts only while the person is there to be seen.
        elapsed = 0.0 if self._now is None else min(max(scene.frame.time - self._now, 0), 0.5)
        self._now = scene.frame.time
        subject = self._subject(scene)
        if subject is None:
            waiting = "Next person, please" if self._previous else "Step in front of the camera"
            return self._guidance(waiting if self._person is None else "Come back into view")
        if subject.detection.side < SMALLEST_SIDE:
            return self._guidance("Come closer to the camera")
        self._spent += elapsed
        self._held += elapsed * self._consider(scene, subject)
        if (self._held >= _HOLD_SECONDS or self._spent >= _POSE_SECONDS) and self._shots():
            self._kept = self._shots()
            self._best = None
            self._person = self._kept[0].template
            self._step = self._step + 1
            self._spent = 0.0
            self._held = 0.0
        return self._guidance(POSES[self._step].instruction if self._step < len(POSES) else "Done")

    def _guidance(self, instruction: str) -> Guidance:
        shots = self._shots()
        clear = [shot for shot in shots if not is_covered(shot.face)] or shots
        sharpest = max((shot.sharpness for shot in clear), default=0)
        return Guidance(
            instruction, self._step, self._track, tuple(s for s in clear if s.sharpness >= _BLURRED * sharpest)
        )

    def _shots(self) -> list[Shot]:
        return [*self._kept, self._best[1]] if self._best else self._kept

    def _subject(self, scene: Scene) -> TrackedFace | None:
        faces = [face for face in scene.faces if face.sure]
        subject = next((face for face in faces if face.track == self._track), None)
        if self._person is not None:
            subject = subject or next((face for face in faces if self._shows(face, self._person)), None)
        elif subject is None:
            subject = self._newcomer(faces, scene.frame.size)
            if subject is None or subject.detection.side < SMALLEST_SIDE:
                return subject
        if subject:
            self._track = subject.track
            self._person = subject.observations[-1].template if self._person is None else self._person
        return subject

    def _newcomer(self, faces: Sequence[TrackedFace], size: tuple[int, int]) -> TrackedFace | None:
        front = max(faces, key=lambda face: prominence(face.detection, size), default=None)
        if front is None or len(front.observations) < FIRST_OBSERVATIONS:
            return None
        if last := self._previous:
            behind = front.detection.side < _BYSTANDER_SIZE * last.face.in_photo.side
            return None if behind or self._shows(front, last.template) else front
        return front

    def _shows(self, face: TrackedFace, person: np.ndarray) -> bool:
        return any(
            self._observer.margin(observation.template, person) >= _SAME_PERSON for observation in face.observations
        )

    def _consider(self, scene: Scene, subject: TrackedFace) -> bool:
        """Keep this frame if it is the pose's best so far, and return whether it shows the pose."""
        photo = Photo.from_pixels(scene.frame.pixels)
        if (face := confirmed(photo, [subject.detection])[0]) is None:
            return False
        turn, lift = pose(face.detection).tolist()
        if abs(turn) > _PROFILE:
            return False
        poses = [pose(shot.face.detection) for shot in self._kept] or [np.zeros(2)]
        side = float(poses[min(1, len(poses) - 1)][0] - poses[0][0])
        held = POSES[self._step].held(turn - poses[0][0], lift - poses[0][1], side)
        patch = Patch.at(photo.pixels, face.in_photo)
        detail = sharpness(face)
        rank = (not is_covered(face), held, detail)
        varied = all(s.patch.correlation(s.patch.find(photo.pixels, face.in_photo)) < _ALIKE for s in self._kept)
        if varied and (self._best is None or rank > self._best[0]):
            observation = self._observer.observe(face, scene.frame)
            score = max((self._observer.margin(observation.template, s.template) for s in self._kept), default=math.inf)
            if score >= _OTHER_PERSON:
                self._best = (rank, Shot(photo, observation.face, patch, detail, observation.template))
        return held


def guide_enrolment(session: Session, track: int | None = None, previous: Shot | None = None) -> Iterator[Guidance]:
    """Guidance about ten times a second, until the poses are done or the session stops."""
    guide = Guide(session.recognizers.default_method(), track, previous)
    guidance = Guidance("Step in front of the camera")
    while session.running and not guidance.done:
        if scene := session.scenes.value:
            guidance = guide.see(scene)
        yield guidance
        time.sleep(IDLE_SECONDS)
