"""A face as one vector, from a pre-trained network."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from facelens.compute.catalogue import ImpostorFigures
from facelens.compute.device import Device, array_module
from facelens.compute.model_files import Feed, ModelFile
from facelens.compute.parallel import batches
from facelens.compute.runtime import cached_graph, load_network, sample_pictures
from facelens.compute.webgpu.offload import GpuPlan
from facelens.errors import ModelError
from facelens.vision.alignment import ARCFACE_POINTS, DLIB_POINTS, align
from facelens.vision.faces import Face

_CPU_BATCH = 4
_GPU_BATCH = 16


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
        self.title = file.title
        self.impostors = feed.impostors
        recipe = f"{file.digest} {feed.channels} {feed.mean} {feed.std} 1"
        self.identity = f"{file.kind}-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}"
        key = f"{file.kind}-2-{file.digest[:32]}"
        self.network = load_network(file.path, key, partial(self._graph, file, for_gpu=False))
        shape = self.network.input_shape
        wanted = (3, self.side, self.side)
        if len(shape) != 4 or any(isinstance(n, int) and n != size for n, size in zip(shape[1:], wanted, strict=True)):
            raise ModelError(f"{file.path} takes {shape}, but an embedder takes 3 × {self.side} × {self.side} pixels.")
        self._takes_batches = not isinstance(shape[0], int)
        graph = partial(cached_graph, f"{key}-gpu", partial(self._graph, file, for_gpu=True))
        samples = partial(_sample_input, feed, self.side)
        self.network.offer_to_gpu(device, GpuPlan("Embedder", key, graph, samples, self._batch_size(on_gpu=True)))

    @abstractmethod
    def _graph(self, file: ModelFile, for_gpu: bool) -> bytes: ...

    def crop(self, face: Face) -> np.ndarray:
        return align(face, self.points, self.side)

    def network_input(self, crop: np.ndarray) -> np.ndarray:
        return _planes(self.feed, crop[None])

    def embed_crops(self, crops: Sequence[np.ndarray]) -> np.ndarray:
        vectors: list[np.ndarray] = []
        for batch in batches(crops, self._batch_size(self.network.on_gpu)):
            vectors += list(self.network(_planes(self.feed, np.array(batch)))[0].reshape(len(batch), -1))
        return np.array(vectors, np.float32, ndmin=2)

    def _batch_size(self, on_gpu: bool) -> int:
        if not self._takes_batches:
            return 1
        return _GPU_BATCH if on_gpu else _CPU_BATCH


def _planes(feed: Feed, crops: np.ndarray) -> np.ndarray:
    """(crops, side, side, RGB) as the network takes them."""
    planes = crops.transpose(0, 3, 1, 2)[:, :: 1 if feed.channels == "rgb" else -1].astype(np.float32, order="C")
    planes -= np.array(feed.mean, np.float32)[:, None, None]
    planes *= 1 / np.array(feed.std, np.float32)[:, None, None]
    return planes


def _sample_input(feed: Feed, side: int) -> np.ndarray:
    return _planes(feed, sample_pictures(side, side))


class ArcFaceEmbedder(_NetworkEmbedder):
    """SFace, or any network that takes the same crop. Its score is the cosine."""

    points = ARCFACE_POINTS
    side = 112

    def _graph(self, file: ModelFile, for_gpu: bool) -> bytes:
        from facelens.compute.graphs import embedder_graph

        return embedder_graph(file.path, for_gpu)

    def embed_crops(self, crops: Sequence[np.ndarray]) -> np.ndarray:
        vectors = super().embed_crops(crops)
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


class DlibEmbedder(_NetworkEmbedder):
    """dlib's ResNet. Its score is one minus the Euclidean distance."""

    points = DLIB_POINTS
    side = 150

    def _graph(self, file: ModelFile, for_gpu: bool) -> bytes:
        from facelens.compute.dlib_weights import dlib_graph

        return dlib_graph(file.path)

    def similarity(self, probes: Any, gallery: Any) -> Any:
        xp = array_module(probes)
        lengths = xp.einsum("ij,ij->i", probes, probes)[:, None] + xp.einsum("ij,ij->i", gallery, gallery)
        return 1 - xp.sqrt(xp.maximum(lengths - 2 * (probes @ gallery.T), 0))
