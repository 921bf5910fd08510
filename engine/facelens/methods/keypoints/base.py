"""What the keypoint methods share: all but how they describe a picture and match two of them."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from facelens.compute.device import CPU, Device, to_numpy
from facelens.compute.parallel import parallel_map
from facelens.features.keypoints.crop import HEAD, KeypointCrop
from facelens.features.keypoints.geometry import FEWEST_MATCHES
from facelens.features.keypoints.matching import KeypointBatch
from facelens.methods.base import Comparison, Features, Method, Model, Samples
from facelens.methods.keypoints.gallery import KeypointGallery
from facelens.methods.keypoints.matches import Matches, Outcome, Pairing
from facelens.progress import Progress, counted, silent
from facelens.recognition.impostors import DEFAULT_RISK, ImpostorModel
from facelens.vision.faces import Face

MOST_KEYPOINTS = 200
# Launching a GPU's kernels takes as long as matching a few faces on the CPU.
_FEWEST_FOR_GPU = 8


class KeypointMethod(Method):
    """A face's features are its keypoints' `frames`, which are `central`, and packed `sift` and perhaps `ritf`."""

    guesses = True
    size: ClassVar[tuple[int, int]]
    head: ClassVar[tuple[float, float]] = HEAD
    impostors: ImpostorModel
    """Of the scores under the default settings, among strangers who were photographed in one studio."""
    pair_threshold: float
    """From this score on, a pair is perhaps of one person."""
    paper_threshold: ClassVar[float]
    """The pair threshold under the paper preset, whose scores run differently."""
    rejections: ClassVar[tuple[Outcome, ...]] = (Outcome.MISPLACED, Outcome.AMBIGUOUS)
    """The ways in which its keypoints' matches can fail."""

    @abstractmethod
    def describe_pictures(self, pictures: np.ndarray, masks: np.ndarray) -> list[Features]:
        """Frames and packed descriptors, strongest first, within the `masks` of grey crops."""

    @abstractmethod
    def match(self, probe: KeypointBatch, others: KeypointBatch) -> Matches:
        """The one face in `probe` against each of `others`."""

    def measure(self, distance: float) -> str:
        """A match's distance, as the method itself would name it."""
        return f"Distance {distance:.3f}"

    def cut(self, face: Face, turn: float = 0.0) -> KeypointCrop:
        return KeypointCrop(face, self.crop, self.size, turn, self.head)

    def describe(self, faces: Sequence[Face]) -> list[Features]:
        return self.describe_crops([self.cut(face) for face in faces])

    def describe_crops(self, crops: Sequence[KeypointCrop]) -> list[Features]:
        if not crops:
            return []
        pictures = np.array([crop.grey() for crop in crops])
        masks = np.array([crop.mask() for crop in crops])
        described = []
        for crop, found in zip(crops, self.describe_pictures(pictures, masks), strict=True):
            kept = np.flatnonzero(crop.shows_face(found["frames"][:, :2]))[:MOST_KEYPOINTS]
            own = {key: values[kept] for key, values in found.items()}
            described.append(own | {"central": crop.central(own["frames"][:, :2])})
        return described

    def match_faces(self, probe: Features, others: Sequence[Features]) -> Matches:
        """Like `match`, from features and to NumPy arrays."""

        def match_on(device: Device) -> Matches:
            found = self.match(KeypointBatch.of([probe], device), KeypointBatch.of(others, device))
            return Matches(**{key: to_numpy(each)[:, : len(probe["frames"])] for key, each in vars(found).items()})

        device = self.models.device if len(others) >= _FEWEST_FOR_GPU else CPU
        matches = device.attempt("Matching", lambda: match_on(device), lambda: match_on(CPU))
        return replace(matches, evidence=_rim_limited(matches.evidence, probe["central"]))

    def has_settings_of(self, preset: str | None) -> bool:
        """Whether its scores are those that were measured under `preset`."""
        return self.settings == self.resolve(preset, {})

    def fit(self, samples: Samples, progress: Progress = silent) -> Model:
        return KeypointGallery(self, samples, progress)

    def match_pair(self, first: Features, second: Features) -> Pairing:
        return Pairing(self.match_faces(first, [second]))

    def compare(self, first: Face, second: Face, model: Model | None = None) -> Comparison:
        crops = self.cut(first), self.cut(second)
        features = self.describe_crops(crops)
        return self.judge(crops, features, self.match_pair(*features))

    def judge(self, crops: Sequence[KeypointCrop], features: Sequence[Features], pairing: Pairing) -> Comparison:
        """The verdict on two faces, from their matches."""
        paper = self.preset == "paper"
        threshold = self.paper_threshold if paper else self.pair_threshold
        poor = [len(each["frames"]) < FEWEST_MATCHES for each in features]
        if any(poor):
            which = "both faces" if all(poor) else "the first face" if poor[0] else "the second face"
            note = f"Too few keypoints in {which}. Use a sharper or larger picture."
            return Comparison(0.0, threshold, note=note, by_keypoints=True)
        note = "" if self.has_settings_of(self.preset) else "The threshold assumes the defaults."
        lines = pairing.accepted_lines(crops, features)
        impostors = None if paper else self.impostors
        return Comparison(pairing.score, threshold, lines, note, True, impostors, threshold).at_risk(DEFAULT_RISK)

    def score_pairs(
        self, samples: Samples, pairs: np.ndarray, same: np.ndarray, folds: np.ndarray, progress: Progress = silent
    ) -> np.ndarray:
        def score(pair: np.ndarray) -> float:
            return self.match_pair(samples.features[pair[0]], samples.features[pair[1]]).score

        return np.array(list(counted(parallel_map(score, pairs), "Matching pairs", len(pairs), progress)))


def _rim_limited(evidence: np.ndarray, central: np.ndarray) -> np.ndarray:
    """Hair and ears help, but may turn out to be a wall that two people stood before. They never outweigh the face."""
    face, rim = (evidence[:, part].sum(axis=1, keepdims=True) for part in (central, ~central))
    return np.where(central, evidence, evidence * np.minimum(face / np.maximum(rim, 1e-12), 1))
