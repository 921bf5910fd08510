"""What is left to compare of a covered face.

An embedder takes cover for a part of the face. Greying the same part of two faces puts them on equal terms again.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import lru_cache

import cv2
import numpy as np

from facelens.features.embedding import Embedder
from facelens.features.models import Models
from facelens.features.occlusion import is_covered
from facelens.vision.alignment import ARCFACE_POINTS
from facelens.vision.faces import Detection, Face


class OccludedPart(IntEnum):
    NOTHING = 0
    MOUTH = 1
    EYES = 2
    PATCH = 3
    """Something else, such as a cheek or one eye."""
    MOST = 4


_GREYED = {
    OccludedPart.MOUTH: [(-30, 76), (20, 72), (56, 58), (92, 72), (142, 76), (142, 150), (-30, 150)],
    OccludedPart.EYES: [(16, 39), (96, 39), (96, 66), (16, 66)],
}
# Where the aligned crop lies on a canvas that holds any embedder's.
_CORNER = (24, 16)
MASKED_PARTS = tuple(_GREYED)
"""The kinds of cover that have a masked embedding to go with them."""
MASKED_KEYS = {part: f"without {part.name.lower()}" for part in MASKED_PARTS}


def occluded_part(face: Face) -> OccludedPart:
    if face.occlusion is None or not is_covered(face):
        return OccludedPart.NOTHING
    covered = face.occlusion > 0.5
    eyes = covered[2, 1:6].sum() >= 4
    mouth = covered[4:, 1:6].sum() >= 7
    if (eyes and mouth) or face.covered > 0.7:
        return OccludedPart.MOST
    return OccludedPart.MOUTH if mouth else OccludedPart.EYES if eyes else OccludedPart.PATCH


def occluded_in_either(first: OccludedPart, second: OccludedPart) -> OccludedPart:
    if {first, second} == set(MASKED_PARTS):
        return OccludedPart.MOST
    return max(first, second, key=[OccludedPart.NOTHING, OccludedPart.PATCH, *MASKED_PARTS, OccludedPart.MOST].index)


def occluded_part_of(features: Mapping[str, np.ndarray]) -> OccludedPart:
    return OccludedPart(int(features["hidden"])) if "hidden" in features else OccludedPart.NOTHING


def greyed_embeddings(models: Models, faces: Sequence[Face], part: OccludedPart) -> np.ndarray:
    crops = [np.where(_greyed(models.embedder, part), 128, models.embedder.crop(face)) for face in faces]
    # A network sees the same person in a mirror, with other errors again. The built-in features do not.
    return models.embedder.embed_crops(crops if models.built_in else [crop[:, ::-1] for crop in crops])


def midway(plain: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Between a face's plain vector and that of another view, such as with a part greyed. They err differently."""
    both = plain + other
    return both * (np.linalg.norm(plain) / (np.linalg.norm(both) + 1e-12))


@lru_cache(maxsize=2 * len(MASKED_PARTS))
def _greyed(embedder: Embedder, part: OccludedPart) -> np.ndarray:
    """Where the part lies in this embedder's crop."""
    outline = np.add(_GREYED[part], _CORNER, dtype=np.int32)
    canvas = cv2.fillPoly(np.zeros((160, 160, 3), np.uint8), [outline], (255,) * 3, cv2.LINE_AA)
    return embedder.crop(Face(canvas, Detection((0, 0, 160, 160), ARCFACE_POINTS * 112 + _CORNER))) > 127
