"""From the observations at a track to a name that holds still."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facelens.methods.base import Features
from facelens.methods.recognizer import Recognizer
from facelens.recognition.decision import Verdict, one_face_per_name
from facelens.video.tracking import Scene
from facelens.video.tracks import FIRST_OBSERVATIONS, TrackedFace
from facelens.vision.faces import Face

_BEST_FRAMES = 5
# Further observations of one face show nothing new.
_MOST_CHANCES = 64


@dataclass(frozen=True, eq=False)
class _Vote:
    """`alone` is its verdict as the `number`-th observation of its track."""

    features: Features
    worth: float
    number: int
    scores: np.ndarray
    alone: Verdict


class Ballot:
    """A track is judged by its best frames, together and by the very best alone, at the risk that one photo has.

    Only a better frame reopens that question, so a stranger who lingers gets few further chances. Any other frame can
    name at its share of the risk, if a neighbour agrees. A name stays, through bad frames too, until another wins.
    """

    def __init__(self, recognizer: Recognizer) -> None:
        self.recognizer = recognizer
        self.verdict: Verdict | None = None
        """None while the first observations are for a name, which takes `FIRST_OBSERVATIONS` of them."""
        self.promising = False
        """Whether a name waits for further observations."""
        self._best: list[_Vote] = []
        self._recent: deque[_Vote] = deque(maxlen=FIRST_OBSERVATIONS)
        self._deciding: list[_Vote] = []

    def add(self, features: Features, worth: float, number: int | None = None) -> None:
        """`number` is given for an observation that is judged again."""
        number = number or (self._recent[-1].number + 1 if self._recent else 1)
        (scores,) = self.recognizer.scores([features])
        # In steps, since each risk is calibrated anew.
        chances = min(4 ** math.ceil(math.log(number, 4)), _MOST_CHANCES)
        alone = self.recognizer.judge(features, scores, self.recognizer.risk / chances)
        self._recent.append(vote := _Vote(features, worth, number, scores, alone))
        held = self.verdict.name if self.verdict else None
        if held and alone.name not in (None, held) and all(each.alone.name == alone.name for each in self._recent):
            # The track has passed to someone else.
            self._best = list(self._recent)[:-1]
        self._best = sorted([*self._best, vote], key=lambda each: -each.worth)[:_BEST_FRAMES]
        verdict = self._decide() if vote in self._best else self.verdict or Verdict()
        if not (held or verdict.name) and (seconded := self._seconded()):
            verdict, self._deciding = seconded, list(self._recent)
        early = bool(verdict.name) and len(self._best) < FIRST_OBSERVATIONS
        self.promising = early or bool(alone.name and not (held or verdict.name))
        if verdict.name or not held:
            self.verdict = None if early else verdict

    def again(self, recognizer: Recognizer) -> "Ballot":
        """The frames that counted, under a changed library. Each keeps its share of the risk."""
        ballot = Ballot(recognizer)
        for vote in sorted({*self._best, *self._deciding, *self._recent}, key=lambda each: each.number):
            ballot.add(vote.features, vote.worth, vote.number)
        return ballot

    def _seconded(self) -> Verdict | None:
        likely = [each.alone.name or each.alone.maybe for each in self._recent]
        return next(
            (each.alone for each in self._recent if each.alone.name and likely.count(each.alone.name) > 1), None
        )

    def _decide(self) -> Verdict:
        best, model = self._best[0], self.recognizer.model
        if model is None:
            return Verdict()
        alike = [vote for vote in self._best if model.condition(vote.features) == model.condition(best.features)]
        together = model.score_together([vote.features for vote in alike], np.array([vote.scores for vote in alike]))
        return self.recognizer.judge(best.features, np.maximum(best.scores, together))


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
        self._ballots.setdefault(face.track, Ballot(self._recognizer)).add(features, observation.worth)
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
