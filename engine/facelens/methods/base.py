"""The interface that every recognition method implements."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import ClassVar

import numpy as np

from facelens.errors import UsageError
from facelens.features.models import Models
from facelens.methods.settings import Setting, Value
from facelens.progress import Progress, silent
from facelens.recognition.calibration import HeldOut
from facelens.recognition.impostors import ImpostorModel
from facelens.vision.alignment import Crop
from facelens.vision.faces import Face

Features = dict[str, np.ndarray]
"""One face as a method sees it. Named NumPy arrays, so that the library can keep them without pickle."""

CLEAR = "clear"
"""The condition of a face with nothing over it."""


Describe = Callable[[Sequence[Face]], list[Features]]
DescribeMore = Callable[[str, Describe, Sequence[int]], Mapping[int, Features]]
"""Gives further features of the samples at some indices: those kept under a key, or else newly described."""


@dataclass(frozen=True)
class Samples:
    """Described faces. `labels` number their people from 0 with none left out, and faces are in order of enrolment.

    The user has `vouched` for some faces. `strangers` are scores of different people who are like this library's.
    """

    features: Sequence[Features]
    labels: np.ndarray
    describe_more: DescribeMore | None = None
    vouched: np.ndarray | None = None
    strangers: np.ndarray = field(default_factory=lambda: np.empty(0))

    @classmethod
    def of_faces(cls, method: "Method", faces: Sequence[Face], labels: np.ndarray) -> "Samples":
        return cls(method.describe(faces), labels, describing(faces.__getitem__))

    @property
    def people(self) -> int:
        return int(self.labels.max(initial=-1)) + 1


def describing(load: Callable[[int], Face | None]) -> DescribeMore:
    """For samples whose faces `load` gives by their index. What was described is kept in memory."""

    @cache
    def kept(key: str) -> dict[int, Features]:
        return {}

    def describe_more(key: str, describe: Describe, indices: Sequence[int]) -> dict[int, Features]:
        faces = {index: face for index in indices if index not in kept(key) and (face := load(index))}
        kept(key).update(zip(faces, describe(list(faces.values())) if faces else (), strict=True))
        return kept(key)

    return describe_more


@dataclass(frozen=True)
class Comparison:
    """`matches` (n, 4) are the accepted xa, ya, xb, yb, in pixels of the two photos.

    With `impostors`, the threshold can follow the user's risk. A score from `borderline` up to it proves nothing.
    """

    score: float
    threshold: float
    matches: np.ndarray = field(default_factory=lambda: np.empty((0, 4)))
    note: str = ""
    by_keypoints: bool = False
    impostors: ImpostorModel | None = None
    borderline: float = np.inf

    def at_risk(self, risk: float) -> "Comparison":
        """They are the same person only at the score that would name a library of one."""
        if self.impostors is None:
            return self
        return replace(self, threshold=self.impostors.threshold(1, risk))

    @property
    def verdict(self) -> str:
        if self.same:
            return "same"
        return "borderline" if self.score >= self.borderline or np.isinf(self.threshold) else "different"

    @property
    def needs(self) -> str:
        """To follow the score."""
        return f", needs {self.threshold:.3f}" if np.isfinite(self.threshold) else ""

    @property
    def words(self) -> str:
        """The verdict. Keypoints miss so many true pairs that a low score proves nothing."""
        if self.verdict == "borderline":
            return "Cannot tell" if np.isinf(self.threshold) else "Perhaps the same person"
        return "The same person" if self.same else "Matches too weak" if self.by_keypoints else "Not a match"

    @property
    def same(self) -> bool:
        return self.score >= self.threshold


class Model(ABC):
    """A method fitted to some people. It never changes, so threads share it."""

    people: int

    @abstractmethod
    def score(self, probes: Sequence[Features]) -> np.ndarray:
        """(probes, people), finite, higher for more alike.

        The calibrator extrapolates the upper tail of impostor scores, so use a scale on which it does not saturate:
        logits or similarities, not probabilities.
        """

    def score_together(self, probes: Sequence[Features], scores: np.ndarray) -> np.ndarray:
        """(people,) for several `probes` of one person in one condition, given their own `scores`."""
        return scores.mean(axis=0)

    @abstractmethod
    def held_out(self, condition: str) -> HeldOut | None:
        """Impostor scores of probes in `condition`, or None with too little data."""

    def prior(self, condition: str) -> ImpostorModel | None:
        """What is known of the scores beforehand. Without it, a small library gets candidates but no names."""
        return None

    def condition(self, probe: Features) -> str:
        """Probes that are scored differently, such as masked ones, are calibrated apart under their own name."""
        return CLEAR

    def occlusion(self, probes: Sequence[Features]) -> np.ndarray | None:
        """(probes, 7, 7): how likely each region is to be covered, if the model judges that itself."""
        return None

    def arrays(self) -> dict[str, np.ndarray]:
        """Everything that `Method.restore` needs. Only trained methods are saved."""
        raise NotImplementedError


class Method(ABC):
    """A way to recognise faces, with its settings chosen. Importing its module must not import torch."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    version: ClassVar[int] = 1
    """Raise it when `describe` changes, so that kept features are computed again."""
    options: ClassVar[tuple[Setting, ...]] = ()
    presets: ClassVar[Mapping[str, Mapping[str, Value]]] = {}
    trained: ClassVar[bool] = False
    """Whether new faces need `train`. Otherwise fitting is quick and follows every change to the library."""
    guesses: ClassVar[bool] = False
    """Whether its best guess is shown unless the user says otherwise. The papers always name the nearest person."""
    typical: ImpostorModel | None = None
    """Of strangers in everyday photos, if they score far below its threshold. It is only drawn."""

    def __init__(
        self, models: Models, preset: str | None = None, settings: Mapping[str, Value] | None = None, seed: int = 0
    ) -> None:
        self.models = models
        self.preset = preset
        self.settings = self.resolve(preset, settings or {})
        self.seed = seed

    @classmethod
    def resolve(cls, preset: str | None, overrides: Mapping[str, Value]) -> dict[str, Value]:
        """Every setting's value: the defaults, then the preset, then `overrides`."""
        if preset not in (None, "default", *cls.presets):
            raise UsageError(f"{cls.name} has no preset “{preset}”. It has: {', '.join(['default', *cls.presets])}.")
        options = {option.key: option for option in cls.options}
        values = {key: option.default for key, option in options.items()}
        for key, value in {**cls.presets.get(preset or "", {}), **overrides}.items():
            if key not in options:
                raise UsageError(f"{cls.name} has no setting “{key}”. It has: {', '.join(options) or 'none'}.")
            values[key] = options[key].parse(value)
        return values

    @property
    def crop(self) -> Crop:
        """With `Crop.FRAME`, evaluation skips detection."""
        return Crop(str(self.settings.get("crop", Crop.ALIGNED)))

    @property
    def feature_key(self) -> str:
        """Names everything that `describe` depends on. Methods that use the embedder add its identity."""
        chosen = {option.key: self.settings[option.key] for option in self.options if option.describes}
        return f"{self.name}/{self.version} {self.models.detector.identity} {json.dumps(chosen, sort_keys=True)}"

    @property
    def learning_folders(self) -> list[Path]:
        """Folders of other people that it learns from, besides its samples."""
        return []

    @abstractmethod
    def describe(self, faces: Sequence[Face]) -> list[Features]:
        """Features that depend on nothing but the face and `feature_key`. Called from several threads at once."""

    def objection(self, labels: np.ndarray) -> str | None:
        """Why faces with these labels do not suit the method, if they do not."""
        return None

    @abstractmethod
    def fit(self, samples: Samples, progress: Progress = silent) -> Model:
        """Trained methods report their curves through `progress`."""

    def restore(self, arrays: Mapping[str, np.ndarray]) -> Model:
        """The model that gave `Model.arrays`."""
        raise NotImplementedError

    @abstractmethod
    def compare(self, first: Face, second: Face, model: Model | None = None) -> Comparison:
        """One person or two? Trained methods are given their model."""

    def vectors(self, faces: Sequence[Face], model: Model | None = None) -> np.ndarray:
        """(faces, values), where nearer is more alike. With any values, a pair can be explained part by part."""
        return np.empty((len(faces), 0))

    def score_pairs(
        self, samples: Samples, pairs: np.ndarray, same: np.ndarray, folds: np.ndarray, progress: Progress = silent
    ) -> np.ndarray:
        """A score for each row of `pairs` (n, 2), which index `samples`.

        A method that learns may use `same` and the labels of the other `folds` only, never those of the pair's own.
        """
        raise UsageError(f"{self.name} cannot be evaluated on pairs. Use --enroll-per-person.")
