"""Searching enrolled faces that are sets of keypoints."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from facelens.compute.parallel import batches, parallel_map
from facelens.features.keypoints.matching import unpack
from facelens.methods.base import Features, HeldOut, Model, Samples
from facelens.methods.keypoints.matches import Matches
from facelens.progress import Progress, counted
from facelens.recognition.impostors import ImpostorModel

# A probe is matched in full against this many faces, and at most this many of one person.
_SHORTLIST = 60
_PER_PERSON = 5
_HELD_OUT = 60
# Evidence pooled over k photos is divided by k to this power, since each is one more chance for a stranger.
_CROWDING = 0.25
# A face's outline has this many cells along each side, and as many directions.
_CELLS = 4


def evidence_score(evidence: np.ndarray) -> np.ndarray:
    """From 0 to 1. The root shortens the tail of impostor scores, which makes extrapolating it safe."""
    return np.sqrt(evidence.sum(axis=-1))


class KeypointGallery(Model):
    """Each face's outline, one vector, picks the likeliest people. Those are matched in full, and the rest score 0.

    A person scores as their best photo or, if higher, as all their photos together: a probe may share its eyes with
    one photo and its mouth with another.
    """

    def __init__(
        self,
        samples: Samples,
        match: Callable[[Features, Sequence[Features]], Matches],
        size: tuple[int, int],
        prior: ImpostorModel | None,
        batch: int,
        progress: Progress,
    ) -> None:
        self.people = samples.people
        self._features, self._labels = samples.features, samples.labels
        self._match, self._size, self._prior, self._batch = match, size, prior, batch
        self._outlines = np.empty((len(self._labels), _CELLS**3 * 128), np.float32)
        for row, face in enumerate(counted(self._features, "Indexing keypoints", len(self._labels), progress)):
            self._outlines[row] = _outline(face, size)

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
        scores = np.full(self.people, np.nan)
        faces = self._shortlist(probe, left_out)
        if len(faces):
            parts = batches([self._features[index] for index in faces], self._batch)
            evidence = np.concatenate([self._match(probe, part).evidence for part in parts])
            for person in np.unique(self._labels[faces]):
                own = evidence[self._labels[faces] == person]
                scores[person] = evidence_score(np.vstack([own, own.max(axis=0) / len(own) ** _CROWDING])).max()
        return scores

    def _shortlist(self, probe: Features, left_out: int) -> np.ndarray:
        faces = np.argsort(-(self._outlines @ _outline(probe, self._size)), kind="stable")
        faces = faces[(_ranks(self._labels[faces]) < _PER_PERSON) & (self._labels[faces] != left_out)]
        _, first, person = np.unique(self._labels[faces], return_index=True, return_inverse=True)
        return faces[np.argsort(first[person], kind="stable")[:_SHORTLIST]]


def _ranks(labels: np.ndarray) -> np.ndarray:
    """How many faces of the same person come before each."""
    order = np.argsort(labels, kind="stable")
    ranks = np.empty(len(labels), int)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def _outline(face: Features, size: tuple[int, int]) -> np.ndarray:
    """A face's SIFT descriptors, less their mean, summed by place and direction into one vector of unit length."""
    frames, descriptors = face["frames"], np.sqrt(unpack(face["sift"]))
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
