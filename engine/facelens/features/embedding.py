"""A face as one vector, from a pre-trained network."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from facelens.compute.device import Device, array_module
from facelens.compute.model_files import ModelFile
from facelens.compute.runtime import load_network
from facelens.errors import ModelError
from facelens.vision.alignment import ARCFACE_POINTS, DLIB_POINTS, align
from facelens.vision.faces import Face


@dataclass(frozen=True)
class ScoreScale:
    """What is known of a score before any library is seen.

    `pair_threshold` best separates pairs. One stranger in a hundred at most reaches `stranger_threshold` against one
    person, and each further `tail` of score makes that e times rarer.

    A small library cannot show how alike its people and their strangers are: relatives, or a group that the model tells
    apart poorly. It is therefore treated as holding `unseen_people` more. Where the score of a `typical_stranger` is
    known, its people are also presumed alike until their scores against each other show that they are not.
    """

    pair_threshold: float
    stranger_threshold: float
    tail: float
    unseen_people: int = 0
    typical_stranger: float | None = None


class Embedder(ABC):
    identity: str
    """Names the weights and the preprocessing. Vectors of two identities are never compared."""
    title: str
    scale: ScoreScale
    knows_people = True
    """Whether photos of one person match in any conditions, so that a low score is evidence of two people."""

    @abstractmethod
    def crop(self, face: Face) -> np.ndarray:
        """The square RGB picture that `embed_crops` takes."""

    @abstractmethod
    def embed_crops(self, crops: Sequence[np.ndarray]) -> np.ndarray:
        """(crops, values), float32."""

    def embed(self, faces: Sequence[Face]) -> np.ndarray:
        return self.embed_crops([self.crop(face) for face in faces])

    def similarity(self, probes: Any, gallery: Any) -> Any:
        """(probes, gallery), on NumPy or CuPy. Higher is more alike, and 1 is identical."""
        return probes @ gallery.T


class _NetworkEmbedder(Embedder):
    points: np.ndarray
    side: int

    def __init__(self, file: ModelFile, device: Device) -> None:
        assert file.feed is not None
        self.feed = feed = file.feed
        self.title = file.title
        recipe = f"{file.digest} {feed.channels} {feed.mean} {feed.std} 1"
        self.identity = f"{file.kind}-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}"
        self._network = load_network(file.path, f"{file.kind}-1-{file.digest[:32]}", lambda: self._graph(file), device)
        shape = self._network.input_shape
        wanted = (3, self.side, self.side)
        if len(shape) != 4 or any(isinstance(n, int) and n != size for n, size in zip(shape[1:], wanted, strict=True)):
            raise ModelError(f"{file.path} takes {shape}, but an embedder takes 3 × {self.side} × {self.side} pixels.")
        self._mean = np.array(feed.mean, np.float32)[:, None, None]
        self._gain = 1 / np.array(feed.std, np.float32)[:, None, None]

    @abstractmethod
    def _graph(self, file: ModelFile) -> bytes: ...

    def crop(self, face: Face) -> np.ndarray:
        return align(face, self.points, self.side)

    def network_input(self, crop: np.ndarray) -> np.ndarray:
        planes = crop.transpose(2, 0, 1)[:: 1 if self.feed.channels == "rgb" else -1].astype(np.float32, order="C")
        planes -= self._mean
        planes *= self._gain
        return planes[None]

    def embed_crops(self, crops: Sequence[np.ndarray]) -> np.ndarray:
        # Published graphs fix the batch at one, and a CPU gains nothing from more.
        return np.array([self._network(self.network_input(crop))[0].ravel() for crop in crops], np.float32, ndmin=2)


class ArcFaceEmbedder(_NetworkEmbedder):
    """SFace, or any network that takes the same crop. Its score is the cosine."""

    points = ARCFACE_POINTS
    side = 112

    def __init__(self, file: ModelFile, device: Device) -> None:
        super().__init__(file, device)
        pair = self.feed.pair_threshold
        self.scale = ScoreScale(pair, pair + 0.03, 0.025, unseen_people=80, typical_stranger=pair - 0.27)

    def _graph(self, file: ModelFile) -> bytes:
        from facelens.compute.graphs import embedder_graph

        return embedder_graph(file.path)

    def embed_crops(self, crops: Sequence[np.ndarray]) -> np.ndarray:
        vectors = super().embed_crops(crops)
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


class DlibEmbedder(_NetworkEmbedder):
    """dlib's ResNet. Its score is one minus the Euclidean distance."""

    points = DLIB_POINTS
    side = 150
    scale = ScoreScale(0.4, 0.405, 0.024, unseen_people=80, typical_stranger=0.18)

    def _graph(self, file: ModelFile) -> bytes:
        from facelens.compute.dlib_weights import dlib_graph

        return dlib_graph(file.path)

    def similarity(self, probes: Any, gallery: Any) -> Any:
        xp = array_module(probes)
        lengths = xp.einsum("ij,ij->i", probes, probes)[:, None] + xp.einsum("ij,ij->i", gallery, gallery)
        return 1 - xp.sqrt(xp.maximum(lengths - 2 * (probes @ gallery.T), 0))
