"""A face as one vector, from a pre-trained network."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from facelens.compute.catalogue import ImpostorFigures
from facelens.compute.device import Device, array_module
from facelens.compute.model_files import ModelFile
from facelens.compute.parallel import batches
from facelens.compute.runtime import load_network
from facelens.errors import ModelError
from facelens.vision.alignment import ARCFACE_POINTS, DLIB_POINTS, align
from facelens.vision.faces import Face

_CPU_BATCH, _GPU_BATCH = 4, 16


class Embedder(ABC):
    identity: str
    """Names the weights and the preprocessing. Vectors of two identities are never compared."""
    title: str
    impostors: ImpostorFigures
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
        self.title, self.impostors = file.title, feed.impostors
        recipe = f"{file.digest} {feed.channels} {feed.mean} {feed.std} 1"
        self.identity = f"{file.kind}-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}"
        self.network = load_network(file.path, f"{file.kind}-2-{file.digest[:32]}", lambda: self._graph(file), device)
        shape = self.network.input_shape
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
        size = 1 if self.network.input_shape[0] == 1 else _GPU_BATCH if self.network.on_gpu else _CPU_BATCH
        vectors: list[np.ndarray] = []
        for batch in batches(crops, size):
            planes = [self.network_input(crop) for crop in batch]
            # On a GPU, onnxruntime plans its convolutions anew for each shape, so it gets one.
            planes += planes[:1] * (size - len(batch)) * self.network.on_gpu
            vectors += list(self.network(np.concatenate(planes))[0].reshape(len(planes), -1)[: len(batch)])
        return np.array(vectors, np.float32, ndmin=2)


class ArcFaceEmbedder(_NetworkEmbedder):
    """SFace, or any network that takes the same crop. Its score is the cosine."""

    points = ARCFACE_POINTS
    side = 112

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

    def _graph(self, file: ModelFile) -> bytes:
        from facelens.compute.dlib_weights import dlib_graph

        return dlib_graph(file.path)

    def similarity(self, probes: Any, gallery: Any) -> Any:
        xp = array_module(probes)
        lengths = xp.einsum("ij,ij->i", probes, probes)[:, None] + xp.einsum("ij,ij->i", gallery, gallery)
        return 1 - xp.sqrt(xp.maximum(lengths - 2 * (probes @ gallery.T), 0))
