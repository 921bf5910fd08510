"""From the observations at a track to a name that holds still."""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from facelens.methods.base import Features
from facelens.methods.recognizer import Recognizer
from facelens.recognition.decision import Verdict, one_face_per_name
from facelens.video.observation import is_clear
from facelens.video.replicas import NearestEnrolled, ReplicaCheck
from facelens.video.tracking import Scene
from facelens.video.tracks import FIRST_OBSERVATIONS, TrackedFace
from facelens.vision.faces import Face

_BEST_FRAMES = 10
_BEST_POOR_FRAMES = 5
# Further observations of one face show nothing new.
_MOST_CHANCES = 64
# A name can be withdrawn during so many observations, which is about ten seconds.
_PROBATION = 20
# It takes a little less to keep a name than to get it, so that one on the edge does not flicker.
_KEEPING_MARGIN = -0.5


@dataclass(frozen=True)
class Judgement:
    """The `verdict` is None while it is too early to say.

    A name is `withdrawn` if clearer frames have spoken against it. A `replica` shows the very photo that was enrolled.
    """

    verdict: Verdict | None = None
    withdrawn: bool = False
    replica: bool = False


@dataclass(frozen=True, eq=False)
class _Vote:
    """`alone` is its verdict as the `number`-th observation of its track."""

    features: Features
    worth: float
    number: int
    scores: np.ndarray
    alone: Verdict


class Ballot:
    """A track is judged by its best frames together, at the risk that one photo has.

    Only a better frame reopens that question, so a stranger who lingers gets few further chances. Any other frame can
    name at a small share of the risk, if a neighbour agrees. A name stays through poor frames, until another wins.

    A relative passes in some frames and not in others. So during a track's first seconds, its clear frames together
    have the last word, and can withdraw a name that the first of them gave.
    """

    def __init__(self, recognizer: Recognizer) -> None:
        self.recognizer = recognizer
        self.verdict: Verdict | None = None
        """None while the first observations are for a name, which takes `FIRST_OBSERVATIONS` of them."""
        self.promising = False
        """Whether a name waits for further observations."""
        self.withdrawn = False
        self._best: list[_Vote] = []
        self._recent: deque[_Vote] = deque(maxlen=FIRST_OBSERVATIONS)
        self._deciding: list[_Vote] = []
        self._beyond_doubt: str | None = None

    def add(self, features: Features, worth: float, number: int | None = None) -> None:
        """`number` is given for an observation that is judged again."""
        vote = self._vote(features, worth, number or (self._recent[-1].number + 1 if self._recent else 1))
        self._recent.append(vote)
        held = self.verdict.name if self.verdict else None
        leading = vote.alone.name
        if held and leading not in (None, held) and all(each.alone.name == leading for each in self._recent):
            # The track has passed to someone else.
            self._best = list(self._recent)[:-1]
        self._best = sorted([*self._best, vote], key=lambda each: -each.worth)[:_BEST_FRAMES]
        verdict = self._decide() if vote in self._best else self.verdict or Verdict()
        if seconded := self._seconded():
            if is_clear(worth):
                self._beyond_doubt = seconded.name
            if not (held or verdict.name):
                verdict = seconded
                self._deciding = list(self._recent)
        early = bool(verdict.name) and len(self._best) < FIRST_OBSERVATIONS
        self.promising = early or bool(leading and not (held or verdict.name))
        if verdict.name or not held:
            self.verdict = None if early else verdict
            self.withdrawn = self.withdrawn and not verdict.name
        elif is_clear(worth) and vote.number <= _PROBATION and self._speaks_against(verdict, held):
            self.verdict = verdict
            self.withdrawn = True

    def again(self, recognizer: Recognizer) -> "Ballot":
        """The frames that counted, under a changed library. Each keeps its share of the risk."""
        ballot = Ballot(recognizer)
        for vote in sorted({*self._best, *self._deciding, *self._recent}, key=lambda each: each.number):
            ballot.add(vote.features, vote.worth, vote.number)
        return ballot

    def _vote(self, features: Features, worth: float, number: int) -> _Vote:
        (scores,) = self.recognizer.scores([features])
        # In steps, since each risk is calibrated anew. Clear frames have their say together, and little alone.
        chances = _MOST_CHANCES if is_clear(worth) else min(4 ** math.ceil(math.log(number, 4)), _MOST_CHANCES)
        alone = self.recognizer.judge(features, scores, self.recognizer.risk / chances)
        return _Vote(features, worth, number, scores, alone)

    def _speaks_against(self, verdict: Verdict, name: str) -> bool:
        near = any(each.name == name and each.margin >= _KEEPING_MARGIN for each in verdict.candidates)
        return not near and name != self._beyond_doubt

    def _seconded(self) -> Verdict | None:
        likely = [each.alone.name or each.alone.maybe for each in self._recent]
        return next(
            (each.alone for each in self._recent if each.alone.name and likely.count(each.alone.name) > 1), None
        )

    def _decide(self) -> Verdict:
        best = self._best[0]
        model = self.recognizer.model
        if model is None:
            return Verdict()
        alike = [
            vote
            for vote in self._best
            if model.condition(vote.features) == model.condition(best.features)
            and is_clear(vote.worth) == is_clear(best.worth)
        ][: _BEST_FRAMES if is_clear(best.worth) else _BEST_POOR_FRAMES]
        together = model.score_together([vote.features for vote in alike], np.array([vote.scores for vote in alike]))
        # Poor frames share their faults, which their mean does not lose, so the best of them also counts alone.
        scores = together if is_clear(best.worth) else np.maximum(best.scores, together)
        return self.recognizer.judge(best.features, scores)


@dataclass
class _Count:
    """What the namer has of one track. `counted` is the number of its last observation."""

    ballot: Ballot
    counted: int = 0
    judged: Face | None = None
    replica: ReplicaCheck | None = None


class Namer:
    """One thread calls `update`, and any may ask. Observations come described under `feature_key`."""

    def __init__(self, feature_key: str, nearest_enrolled: NearestEnrolled) -> None:
        self._recognizer: Recognizer | None = None
        self._feature_key = feature_key
        self._nearest_enrolled = nearest_enrolled
        self._counts: dict[int, _Count] = {}

    def use(self, recognizer: Recognizer | None) -> None:
        earlier = self._recognizer
        if recognizer is earlier:
            return
        if recognizer and earlier and recognizer.method.feature_key == earlier.method.feature_key:
            self._counts = {
                track: replace(count, ballot=count.ballot.again(recognizer)) for track, count in self._counts.items()
            }
        else:
            self._counts = {}
        self._recognizer = recognizer

    def update(self, scene: Scene) -> bool:
        """Count one more observation, at the face that needs it most. False if there was none left."""
        if (recognizer := self._recognizer) is None:
            return False
        counts = self._counts = {track: self._counts.get(track) or _Count(Ballot(recognizer)) for track in scene.known}
        waiting = [face for face in scene.faces if face.observations[-1].number > counts[face.track].counted]
        if not waiting:
            return False
        face = min(waiting, key=lambda face: (bool(counts[face.track].ballot.verdict), counts[face.track].counted))
        count = counts[face.track]
        observation = next(each for each in face.observations if each.number > count.counted)
        count.counted = observation.number
        features = (
            dict(observation.features)
            if recognizer.method.feature_key == self._feature_key
            else recognizer.method.describe([observation.face])[0]
        )
        count.ballot.add(features, observation.worth)
        (count.judged,) = recognizer.with_own_occlusion([observation.face], [features])
        if (verdict := count.ballot.verdict) and verdict.name and verdict.person:
            if count.replica is None or count.replica.person != verdict.person:
                count.replica = ReplicaCheck(verdict.person, self._nearest_enrolled)
            count.replica.see(observation)
        return True

    def latest(self, face: TrackedFace) -> Face:
        """The face as it was last judged, with the occlusion map that the method went by."""
        count = self._counts.get(face.track)
        return (count and count.judged) or face.observations[-1].face

    def judgements(self, scene: Scene) -> list[Judgement]:
        """For each of its faces. No two have one name, except that a portrait takes none from its sitter."""
        own = {face.track: self._judgement(face.track) for face in scene.faces}
        for motionless in (False, True):
            tracks = [track for track in own if (track in scene.motionless) == motionless]
            settled = one_face_per_name([own[track].verdict or Verdict() for track in tracks])
            for track, verdict in zip(tracks, settled, strict=True):
                own[track] = replace(own[track], verdict=own[track].verdict and verdict)
        return list(own.values())

    @property
    def promising(self) -> set[int]:
        return {track for track, count in self._counts.items() if count.ballot.promising}

    def _judgement(self, track: int) -> Judgement:
        if (count := self._counts.get(track)) is None:
            return Judgement()
        return Judgement(count.ballot.verdict, count.ballot.withdrawn, bool(count.replica and count.replica.found))
