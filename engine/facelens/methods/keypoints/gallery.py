"""Searching enrolled faces that are sets of keypoints."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from facelens.compute.parallel import batches, parallel_map
from facelens.features.keypoints.matching import unpack
from facelens.methods.base import Features, HeldOut, Model, Samples
from facelens.methods.keypoints.matches import evidence_score
from facelens.methods.keypoints.points import match_points, mean_points
from facelens.progress import Progress, counted
from facelens.recognition.impostors import ImpostorModel

if TYPE_CHECKING:
    from facelens.methods.keypoints.base import KeypointMethod
    from facelens.methods.keypoints.sift_ritf import SiftRitf

# A probe is matched in full against this many faces, and at most this many of one person.
_SHORTLIST = 60
_PER_PERSON = 5
_HELD_OUT = 60
# Evidence pooled over k photos is divided by k to this power, since each is one more chance for a stranger.
_CROWDING = 0.25
# A face's outline has this many cells along each side, and as many directions.
_CELLS = 4


class KeypointGallery(Model):
    """Each face's outline, one vector, picks the likeliest people. Those are matched in full, and the rest score 0.

    A person scores as their best photo or, if higher, as all their photos together: a probe may share its eyes with
    one photo and its mouth with another.
    """

    def __init__(self, method: "KeypointMethod", samples: Samples, progress: Progress) -> None:
        self.people = samples.people
        self._method = method
        self._features = samples.features
        self._labels = samples.labels
        self._prior = method.impostors if method.has_settings_of(None) else None
        self._outlines = np.empty((len(self._labels), _CELLS**3 * 128), np.float32)
        for row, face in enumerate(counted(self._features, "Indexing keypoints", len(self._labels), progress)):
            self._outlines[row] = _outline(face, method.size)

    def score(self, probes: Sequence[Features]) -> np.ndarray:
        return np.nan_to_num(np.array(list(parallel_map(self._search, probes))))

    def held_out(self, condition: str) -> HeldOut:
        return self._held_out

    def prior(self, condition: str) -> ImpostorModel | None:
        return self._prior

    @cached_property
    def _held_out(self) -> HeldOut:
        """Enrolled faces against everyone else, taken from each person in turn so that no one weighs more."""
        shuffled = np.random.default_rng(0).permutation(len(self._labels))
        chosen = shuffled[np.argsort(_ranks(self._labels[shuffled]), kind="stable")[:_HELD_OUT]]
        labels = self._labels[chosen]
        scores = np.array(list(parallel_map(lambda i: self._search(self._features[i], self._labels[i]), chosen)))
        # With no prior, the calibrator starts from the bulk of the scores, which zeros would drag down.
        if self._prior:
            scores = np.nan_to_num(scores)
            scores[np.arange(len(chosen)), labels] = np.nan
        return HeldOut(scores, labels)

    def _search(self, probe: Features, left_out: int = -1) -> np.ndarray:
        """The score of each person, NaN for those not on the shortlist."""
        faces = self._nearest_faces(probe, left_out)
        _, first, person = np.unique(self._labels[faces], return_index=True, return_inverse=True)
        return self._keypoint_scores(probe, faces[np.argsort(first[person], kind="stable")])

    def _keypoint_scores(self, probe: Features, faces: np.ndarray) -> np.ndarray:
        """From matching the first of `faces` in full."""
        scores = np.full(self.people, np.nan)
        faces = faces[:_SHORTLIST]
        if len(faces):
            parts = batches([self._features[index] for index in faces], self._method.models.device.batch)
            evidence = np.concatenate([self._method.match_faces(probe, part).evidence for part in parts])
            for person in np.unique(self._labels[faces]):
                own = evidence[self._labels[faces] == person]
                scores[person] = evidence_score(np.vstack([own, own.max(axis=0) / len(own) ** _CROWDING])).max()
        return scores

    def _nearest_faces(self, probe: Features, left_out: int) -> np.ndarray:
        """A few of each person, by their outlines, nearest first."""
        faces = np.argsort(-(self._outlines @ _outline(probe, self._method.size)), kind="stable")
        return faces[(_ranks(self._labels[faces]) < _PER_PERSON) & (self._labels[faces] != left_out)]


class PointGallery(KeypointGallery):
    """The mean of each person's face points scores everybody, and picks those whose keypoints add to that."""

    def __init__(self, method: "SiftRitf", samples: Samples, progress: Progress) -> None:
        super().__init__(method, samples, progress)
        self._alpha = float(method.settings["alpha"])
        own = (np.flatnonzero(self._labels == person).tolist() for person in range(self.people))
        self._points = np.array([mean_points([self._features[face] for face in faces]) for faces in own])

    def _search(self, probe: Features, left_out: int = -1) -> np.ndarray:
        scores = match_points(probe, self._points, self._alpha).score
        faces = self._nearest_faces(probe, left_out)
        faces = faces[np.argsort(-scores[self._labels[faces]], kind="stable")]
        scores += np.nan_to_num(self._keypoint_scores(probe, faces))
        return np.where(np.arange(self.people) == left_out, np.nan, scores)


def _ranks(labels: np.ndarray) -> np.ndarray:
    """How many faces of the same person come before each."""
    order = np.argsort(labels, kind="stable")
    ranks = np.empty(len(labels), int)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def _outline(face: Features, size: tuple[int, int]) -> np.ndarray:
    """A face's SIFT descriptors, less their mean, summed by place and direction into one vector of unit length."""
    frames = face["frames"]
    descriptors = np.sqrt(unpack(face["sift"]))
    descriptors -= descriptors.sum(axis=0) / max(len(frames), 1)
    steps = np.arange(_CELLS, dtype=np.float32)
    # The cells span the middle of the crop, where the face is.
    places = (frames[:, :2] / np.array(size, np.float32) - 0.5) * 1.5 * _CELLS + (_CELLS - 1) / 2
    across, down = np.exp(-((places.T[..., None] - steps) ** 2))
    around = np.maximum(np.cos(frames[:, 3:] - steps * (2 * np.pi / _CELLS)), 0)
    weights = (across[:, :, None, None] * down[:, None, :, None] * around[:, None, None]).reshape(-1, _CELLS**3)
    sums = weights.T @ descriptors
    sums /= np.sqrt(np.linalg.norm(sums, axis=1, keepdims=True) + 1e-6)
    return sums.ravel() / (np.linalg.norm(sums) + 1e-6)
