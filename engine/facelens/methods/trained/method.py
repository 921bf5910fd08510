"""A classifier made into a method that can say "unknown".

By itself a classifier only picks the likeliest of its people. So a face's score mixes the classifier's vote with its
cosine to the person's mean in the space that was learnt, and identity-disjoint folds measure how strangers score.
"""

from abc import abstractmethod
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import ClassVar, TypeVar

import cv2
import numpy as np

from facelens.compute.parallel import batches
from facelens.errors import FaceLensError, ModelError
from facelens.methods.base import CLEAR, Comparison, Features, HeldOut, Method, Model, Samples
from facelens.methods.settings import Setting
from facelens.methods.trained.classifier import TRAINING, Classifier, Reading, TrainingLoop, prefixed, under, unit
from facelens.methods.trained.fold_scores import FoldScores, Trial, joined, pooled
from facelens.methods.trained.folds import Fold, identity_disjoint_folds, subset, train_together
from facelens.methods.trained.inquiry import Inquiry
from facelens.progress import Insight, Progress, Step, silent
from facelens.vision.alignment import Crop, crop_face
from facelens.vision.faces import Face

MAX_PEOPLE = 500
MAX_FACES = 10_000
FEWEST_PEOPLE_TO_NAME = 8
FEWEST_FACES_TO_NAME = 30
LEAST_LIKENESS_TO_NAME = 0.7

_BATCH = 64
_MOST_STRANGERS = 2_000
# A fold of pairs is judged by a model trained on at most this many people and photos of each, from the other folds.
_PAIR_PEOPLE = 60
_PAIR_PHOTOS = 10

T = TypeVar("T")


def network_picture(face: Face, crop: Crop, side: int, colour: bool) -> np.ndarray:
    """(side, side, channels), uint8. An upright crop is squeezed square, which leaves out most of the background."""
    picture = cv2.resize(crop_face(face, crop, (side * 3 // 2, side * 2)), (side, side), interpolation=cv2.INTER_AREA)
    return picture if colour else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., None]


def shared_options(cosine_weight: float, folds: int) -> tuple[Setting, ...]:
    """The settings that every `TrainedMethod` has, with these defaults."""
    return (
        Setting(
            "likeness",
            "Weight of likeness",
            cosine_weight,
            "How much of a score is likeness to the person's mean face. The rest is the classifier's vote. "
            f"Under {LEAST_LIKENESS_TO_NAME}, the model gives no names.",
            (0, 1),
            expert=True,
        ),
        Setting(
            "rehearsals",
            "Rehearsals",
            folds,
            "Extra trainings with people left out, which give the validation curves and the threshold for strangers. "
            "With none, the model shows candidates but gives no names.",
            (0, 10),
            expert=True,
        ),
    )


@dataclass(frozen=True, eq=False)
class TrainedModel(Model):
    classifier: Classifier
    centres: np.ndarray
    """(people, values): each person's mean vector, all of the length at which a training face's cosine is about 1."""
    cosine_weight: float
    strangers: Mapping[str, HeldOut] = field(default_factory=dict)
    pair_threshold: float = np.inf
    validation: HeldOut | None = None
    """What the folds made of their own people's photos that they had not seen. It is not saved."""

    @property
    def people(self) -> int:  # type: ignore[override]
        return len(self.centres)

    @property
    def mixture(self) -> str:
        """A sentence on why the votes alone may point to someone else."""
        weight = self.cosine_weight
        return (
            f"Its score is {weight:.0%} likeness to the person's mean face, and {1 - weight:.0%} the vote."
            if weight
            else ""
        )

    def score(self, probes: Sequence[Features]) -> np.ndarray:
        return self.mix(self.classifier.read(probes))

    def mix(self, reading: Reading) -> np.ndarray:
        return self.cosine_weight * (reading.vectors @ self.centres.T) + (1 - self.cosine_weight) * reading.votes

    def held_out(self, condition: str) -> HeldOut | None:
        return self.strangers.get(condition)

    def validated(self) -> HeldOut | None:
        """`validation`, on the scale of `score`."""
        return self.validation

    def condition(self, probe: Features) -> str:
        return self.classifier.condition(probe)

    def occlusion(self, probes: Sequence[Features]) -> np.ndarray | None:
        return self.classifier.occlusion(probes)

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {"centres": self.centres, "pair_threshold": np.array([self.pair_threshold])}
        for condition, held_out in self.strangers.items():
            arrays |= {f"scores.{condition}": held_out.scores, f"labels.{condition}": held_out.labels}
        return arrays | prefixed("classifier", self.classifier.arrays())


class TrainedMethod(Method):
    """Its `options` include `shared_options`."""

    trained = True
    guesses = True
    stranger_groups: ClassVar[int] = 4
    """A fold leaves out one person in this many."""

    @abstractmethod
    def learn(self, samples: Samples, validation: Samples | None) -> TrainingLoop:
        """Train on `samples`. `validation` is only measured, for the curves."""

    @abstractmethod
    def revive(self, arrays: Mapping[str, np.ndarray], people: int) -> Classifier:
        """The classifier that gave `Classifier.arrays`."""

    def evidence(self, model: TrainedModel, inquiry: Inquiry) -> list[Insight]:
        """The steps by which this method came to its answer."""
        return inquiry.votes("The classifier's vote", model.classifier.read([inquiry.features]).votes[0])

    def augmentations(self, faces: Sequence[Features]) -> Mapping[str, Sequence[Features]]:
        """`faces` as they would be described in each condition that is calibrated apart."""
        return {CLEAR: faces}

    def objection(self, labels: np.ndarray) -> str | None:
        people = len(np.unique(labels))
        if people < 2:
            return f"{self.title} learns to tell people apart, so it needs photos of at least two."
        if people > MAX_PEOPLE or len(labels) > MAX_FACES:
            return (
                f"{self.title} trains on at most {MAX_PEOPLE:,} people and {MAX_FACES:,} faces. "
                "The face embedding needs no training and has no such limit."
            )
        return None

    def caution(self, labels: np.ndarray) -> str | None:
        """Why a model trained on faces with these labels will give no names, if it will not."""
        if len(np.unique(labels)) < FEWEST_PEOPLE_TO_NAME or len(labels) < FEWEST_FACES_TO_NAME:
            return (
                f"With fewer than {FEWEST_PEOPLE_TO_NAME} people or {FEWEST_FACES_TO_NAME} faces it cannot learn "
                "what a stranger looks like, so it shows candidates but gives no names."
            )
        if not self.settings["rehearsals"]:
            return "Without a rehearsal it shows candidates but gives no names."
        if float(self.settings["likeness"]) < LEAST_LIKENESS_TO_NAME:
            return "A vote alone can be sure of a stranger too, so it shows a best guess but gives no names."
        return None

    def fit(self, samples: Samples, progress: Progress = silent) -> TrainedModel:
        if objection := self.objection(samples.labels):
            raise FaceLensError(objection)
        folds = identity_disjoint_folds(samples, int(self.settings["rehearsals"]), self.stranger_groups, self.seed)
        lessons = [(samples, None), *((each.training, each.validation) for each in folds)]
        classifier, *fold_models = self.run_training(lambda: [self.learn(*each) for each in lessons], progress)
        model = self._centred(classifier, samples, progress)
        fold_scores = [
            self._score_fold(samples, each, learnt, _MOST_STRANGERS // len(folds), progress)
            for each, learnt in zip(folds, fold_models, strict=True)
            if len(each.strangers)
        ]
        if not fold_scores:
            return model
        conditions = [] if self.caution(samples.labels) else fold_scores[0].trials
        strangers = {condition: pooled([each.trials[condition] for each in fold_scores]) for condition in conditions}
        pair_threshold = max(each.pair_threshold for each in fold_scores)
        validation = joined([each.validation for each in fold_scores])
        return replace(model, strangers=strangers, pair_threshold=pair_threshold, validation=validation)

    def run_training(self, loops: Callable[[], Sequence[Generator[Step, None, T]]], progress: Progress) -> list[T]:
        """`loops` is called again if the training has to leave the GPU."""
        return self.models.device.spilling(TRAINING, lambda: train_together(loops(), progress))

    def train_one(self, loop: Callable[[], Generator[Step, None, T]], progress: Progress) -> T:
        return self.run_training(lambda: [loop()], progress)[0]

    def restore(self, arrays: Mapping[str, np.ndarray]) -> TrainedModel:
        centres = arrays["centres"]
        labels = under("labels", arrays)
        strangers = {key: HeldOut(scores, labels[key]) for key, scores in under("scores", arrays).items()}
        classifier = self.revive(under("classifier", arrays), len(centres))
        cosine_weight = float(self.settings["likeness"])
        pair_threshold = float(arrays["pair_threshold"][0])
        return TrainedModel(classifier, centres, cosine_weight, strangers, pair_threshold)

    def compare(self, first: Face, second: Face, model: Model | None = None) -> Comparison:
        threshold = self._trained(model).pair_threshold
        one, other = self.vectors([first, second], model)
        note = "It was trained on too few people to judge a pair." if np.isinf(threshold) else ""
        return Comparison(float(one @ other), threshold, note=note)

    def vectors(self, faces: Sequence[Face], model: Model | None = None) -> np.ndarray:
        return self._trained(model).classifier.read(self.describe(faces)).vectors

    def score_pairs(
        self, samples: Samples, pairs: np.ndarray, same: np.ndarray, folds: np.ndarray, progress: Progress = silent
    ) -> np.ndarray:
        scores = np.empty(len(pairs))
        for fold in np.unique(folds):
            classifier = self.train_one(partial(self.learn, self.unseen(samples, pairs[folds == fold]), None), progress)
            faces, places = np.unique(pairs[folds == fold], return_inverse=True)
            vectors = read_all(classifier, [samples.features[face] for face in faces], progress).vectors
            scores[folds == fold] = np.einsum("ij,ij->i", *vectors[places.T])
        return scores

    def unseen(self, samples: Samples, tested: np.ndarray) -> Samples:
        """Faces to learn from, of the most photographed people, none of which is among the faces `tested`."""
        free = np.setdiff1d(np.arange(len(samples.labels)), tested)
        counts = np.bincount(samples.labels[free], minlength=1)
        people = np.sort(np.argsort(-counts, kind="stable")[: min(_PAIR_PEOPLE, np.count_nonzero(counts))])
        if len(people) < 2:
            raise FaceLensError(f"{self.name} learns from the photos of the other folds, but they show too few people.")
        faces = [free[samples.labels[free] == person][:_PAIR_PHOTOS] for person in people]
        return subset(samples, np.concatenate(faces), people)

    def _trained(self, model: Model | None) -> TrainedModel:
        if not isinstance(model, TrainedModel):
            raise ModelError(f"{self.name} has not been trained yet. Train it first.")
        return model

    def _centred(self, classifier: Classifier, samples: Samples, progress: Progress) -> TrainedModel:
        vectors = read_all(classifier, samples.features, progress).vectors
        sums = np.zeros((samples.people, vectors.shape[1]), np.float32)
        np.add.at(sums, samples.labels, vectors)
        usual = max(float(np.linalg.norm(sums, axis=1).sum()) / len(vectors), 1e-6)
        return TrainedModel(classifier, unit(sums) / usual, float(self.settings["likeness"]))

    def _score_fold(
        self, samples: Samples, fold: Fold, classifier: Classifier, most: int, progress: Progress
    ) -> FoldScores:
        model = self._centred(classifier, fold.training, progress)
        chosen = fold.strangers[:: -(-len(fold.strangers) // most)]
        faces = [samples.features[index] for index in chosen]
        labels = samples.labels[chosen]
        readings = {key: read_all(classifier, each, progress) for key, each in self.augmentations(faces).items()}

        def scored(reading: Reading) -> np.ndarray:
            """Against all people, of whom the fold knows only some."""
            scores = np.full((len(reading.votes), samples.people), np.nan, np.float32)
            scores[:, fold.people] = model.mix(reading)
            return scores

        known = dict.fromkeys(readings, HeldOut(np.empty((0, samples.people)), np.empty(0, int)))
        if validation := fold.validation:
            for condition, each in self.augmentations(validation.features).items():
                known[condition] = HeldOut(scored(read_all(classifier, each, progress)), fold.people[validation.labels])
        trials = {}
        for condition, reading in readings.items():
            own = known[condition].scores[np.arange(len(known[condition].labels)), known[condition].labels]
            trials[condition] = Trial(HeldOut(scored(reading), labels), own)
        vectors = readings[CLEAR].vectors
        apart = np.append((vectors @ vectors.T)[labels != labels[:, None]], vectors @ unit(model.centres).T)
        return FoldScores(trials, float(np.quantile(apart, 0.99)), known[CLEAR])


def read_all(classifier: Classifier, faces: Sequence[Features], progress: Progress) -> Reading:
    """`Classifier.read` for any number of faces, in steps that can be cancelled."""
    readings = []
    for batch in batches(faces, _BATCH):
        progress(Step("Calibrating"))
        readings.append(classifier.read(batch))
    return Reading(*map(np.concatenate, zip(*readings, strict=True)))
