"""Aligned faces of every kind with their embeddings, from which the network learns how high strangers score."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.features.masked import MASKED_PARTS, greyed_embeddings, midway
from facelens.features.models import Models
from facelens.features.occluders import WORN, draw_occluder
from facelens.vision.alignment import ARCFACE_POINTS, align
from facelens.vision.faces import Detection, Face
from scripts.face_network import spoiling
from scripts.face_network.sources import CANVAS, CANVAS_POINTS, Source

KEPT_SIDE = 96
"""The aligned crop is kept at this size."""

_VERSIONS = 7
_WORN_SHARES = (0.45, 0.08, 0.22, 0.1, 0.15)
_MASKED_FOR = {"mask": 0, "scarf": 0, "sunglasses": 1}


@dataclass(frozen=True)
class Impostors:
    """For each embedder, `vectors` are (faces, plain and each masked embedding, values), NaN where not computed.

    `original` numbers each face's source, and version 0 of each is unspoilt. `lengths` are those of the first
    embedder's vectors before they are normalised, which grow with a face's quality.
    """

    crops: np.ndarray
    vectors: list[np.ndarray]
    lengths: np.ndarray
    original: np.ndarray
    family: np.ndarray


def impostors(sources: Sequence[Source], all_models: Sequence[Models]) -> Impostors:
    sources = [source for source in sources if source.family]
    work = [(number, version) for number in range(len(sources)) for version in range(_VERSIONS)]

    def describe(item: tuple[int, int]) -> tuple:
        rng = np.random.default_rng(item)
        face, worn = _version(sources[item[0]], rng, plain=item[1] == 0)
        wanted = [_MASKED_FOR.get(worn) == place or rng.random() < (0.16, 0.08)[place] for place in range(2)]
        vectors = []
        for models in all_models:
            crop = models.embedder.crop(face)
            plain = models.embedder.embed_crops([crop])[0]
            masked = (
                midway(plain, greyed_embeddings(models, [face], p)[0]) if w else plain * np.nan
                for p, w in zip(MASKED_PARTS, wanted, strict=True)
            )
            vectors.append(np.array([plain, *masked]))
        crop = align(face, ARCFACE_POINTS, 112)
        first = all_models[0].embedder
        length = np.linalg.norm(first.network(first.network_input(crop))[0]) if item[1] < 3 else np.nan
        return cv2.resize(crop, (KEPT_SIDE,) * 2, interpolation=cv2.INTER_AREA), length, *vectors

    crops, lengths, *vectors = map(np.array, zip(*parallel_map(describe, work), strict=True))
    original = np.array([number for number, _ in work])
    return Impostors(
        crops, vectors, lengths, original, np.unique([s.family for s in sources], return_inverse=True)[1][original]
    )


def _version(source: Source, rng: np.random.Generator, plain: bool) -> tuple[Face, str]:
    picture = source.canvas
    if not plain and rng.random() < 0.5:
        # The canvas is symmetric about the landmarks.
        picture = cv2.flip(picture, 1)
    landmarks = source.found.landmarks if picture is source.canvas else CANVAS_POINTS
    face, worn = Face(picture, Detection((0, 0, CANVAS, CANVAS), landmarks)), ""
    if plain:
        return face, worn
    if rng.random() < 0.25:
        worn = str(rng.choice(WORN, p=_WORN_SHARES))
        face = draw_occluder(worn, rng).put_on(face)
    picture, error = spoiling.relit(face.image, rng), 0.7 + bool(worn)
    if rng.random() < (0.2 if worn else 0.62):
        picture, error = spoiling.spoilt(picture, rng), error + 1
    return Face(picture, Detection(face.detection.box, landmarks + rng.normal(0, error, (5, 2)))), worn
