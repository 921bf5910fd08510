"""From the observations at a track to a name that holds still."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace

from facelens.methods.base import Features
from facelens.methods.recognizer import Recognizer
from facelens.recognition.decision import Verdict, one_face_per_name
from facelens.video.tracking import Scene
from facelens.video.tracks import FIRST_OBSERVATIONS, TrackedFace
from facelens.vision.faces import Face

_WINDOW = 5


def risk_of_observation(risk: float, number: int) -> float:
    """Each observation is another chance for a stranger, so later ones get less of the sighting's risk.

    It falls in steps, since each risk is calibrated anew, and stops falling where more observations show nothing new.
    """
    return risk / 2 / 4 ** sum(number > step for step in (4, 16, 64, 256))


class Ballot:
    """A name needs three of the last five observations. It stays, through bad frames too, until another wins."""

    def __init__(self, recognizer: Recognizer) -> None:
        self.recognizer = recognizer
        self.verdict: Verdict | None = None
        """The best observation's. None while the first observations are all for a name that has not won yet."""
        self._recent: deque[tuple[int, Features, Verdict]] = deque(maxlen=_WINDOW)
        self._winning: dict[int, Features] = {}
        self._latest: str | None = None
        self._count = 0

    @property
    def promising(self) -> bool:
        """Whether the latest observation is for a name that has not won yet."""
        return self._latest not in (None, self.verdict.name if self.verdict else None)

    def add(self, features: Features, number: int | None = None) -> None:
        """`number` counts the track's observations, and is given for one that is judged again."""
        self._count = number or self._count + 1
        (scores,) = self.recognizer.scores([features])
        verdict = self.recognizer.judge(features, scores, risk_of_observation(self.recognizer.risk, self._count))
        self._recent.append((self._count, features, verdict))
        self._latest = verdict.name
        held = self.verdict.name if self.verdict else None
        votes = Counter(each.name for *_, each in self._recent)
        if (
            verdict.name not in (None, held)
            and votes[verdict.name] >= FIRST_OBSERVATIONS
            and not (held and votes[held])
        ):
            winners = [each for each in self._recent if each[2].name == verdict.name]
            self._winning = {count: own for count, own, _ in winners}
            self.verdict = max((each for *_, each in winners), key=lambda each: each.score)
        elif self.verdict is None:
            self.verdict = None if verdict.name and self._count < FIRST_OBSERVATIONS else replace(verdict, name=None)
        elif verdict.score > self.verdict.score and held in (None, verdict.name):
            self.verdict = replace(verdict, name=held)

    def again(self, recognizer: Recognizer) -> "Ballot":
        """The vote under a changed library. What won a name counts too, as the face may be turned away now.

        Each observation keeps its share of the risk, or every change would give a stranger a new chance.
        """
        ballot = Ballot(recognizer)
        for number, features in sorted((self._winning | {count: own for count, own, _ in self._recent}).items()):
            ballot.add(features, number)
        return ballot


class Namer:
    """One thread calls `update`, and any may ask. Observations come described under `feature_key`."""

    def __init__(self, feature_key: str) -> None:
        self._recognizer: Recognizer | None = None
        self._feature_key = feature_key
        self._ballots: dict[int, Ballot] = {}
        self._counted: dict[int, int] = {}
        self._judged: dict[int, Face] = {}

    def use(self, recognizer: Recognizer | None) -> None:
        earlier = self._recognizer
        if recognizer is earlier:
            return
        if recognizer and earlier and recognizer.method.feature_key == earlier.method.feature_key:
            self._ballots = {track: ballot.again(recognizer) for track, ballot in self._ballots.items()}
        else:
            self._ballots, self._counted, self._judged = {}, {}, {}
        self._recognizer = recognizer

    def update(self, scene: Scene) -> bool:
        """Count one more observation, at the face that needs it most. False if there was none left."""
        self._ballots = {track: ballot for track, ballot in self._ballots.items() if track in scene.known}
        self._counted = {track: number for track, number in self._counted.items() if track in scene.known}
        self._judged = {track: face for track, face in self._judged.items() if track in scene.known}
        waiting = [face for face in scene.faces if face.observations[-1].number > self._counted.get(face.track, 0)]
        if not waiting or self._recognizer is None:
            return False
        face = min(waiting, key=lambda face: (self._verdict(face) is not None, self._counted.get(face.track, 0)))
        observation = next(
            observation for observation in face.observations if observation.number > self._counted.get(face.track, 0)
        )
        self._counted[face.track] = observation.number
        method = self._recognizer.method
        features = (
            dict(observation.features)
            if method.feature_key == self._feature_key
            else method.describe([observation.face])[0]
        )
        self._ballots.setdefault(face.track, Ballot(self._recognizer)).add(features)
        (self._judged[face.track],) = self._recognizer.with_own_occlusion([observation.face], [features])
        return True

    def latest(self, face: TrackedFace) -> Face:
        """The face as it was last judged, with the occlusion map that the method went by."""
        return self._judged.get(face.track) or face.observations[-1].face

    def verdicts(self, faces: Sequence[TrackedFace]) -> list[Verdict | None]:
        """For faces seen together, no two with one name. None where it is too early to say."""
        own = [self._verdict(face) for face in faces]
        settled = one_face_per_name([verdict or Verdict() for verdict in own])
        return [verdict and each for verdict, each in zip(own, settled, strict=True)]

    @property
    def promising(self) -> set[int]:
        return {track for track, ballot in self._ballots.copy().items() if ballot.promising}

    def _verdict(self, face: TrackedFace) -> Verdict | None:
        ballot = self._ballots.get(face.track)
        return ballot.verdict if ballot else None
