"""How well each part of two faces agrees, by the embedder's own account.

Hiding a patch shows only where the embedder looks, which is much the same on every face. So each part is blurred away
in both faces, and exchanged between them, and the vectors say whether the two parts carried the same information.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facelens.compute.parallel import batches, parallel_map
from facelens.features.occlusion import covered_points
from facelens.vision.alignment import ARCFACE_POINTS, align, similarity_transform
from facelens.vision.faces import Detection, Face
from facelens.vision.portraits import framed

CANVAS = 176
"""Parts are edited on a square of this side, which holds any method's crop."""
CORNER = np.array([32, 24])
"""Where the 112 px aligned crop lies on it."""
CANVAS_POINTS = ARCFACE_POINTS * 112 + CORNER

_PLACE = Detection((47, 35, 82, 107), CANVAS_POINTS)
_AGREES = 0.6
_DIFFERS = 0.4
_BLUR = 6
# Fitted on LFW with two embedders. Their sum is `_UNDECIDED` midway between one person's parts and two people's.
_WEIGHTS = (1.75, 1.75, 0.25, 0.18)
_UNDECIDED = 0.58
# A part is not compared when more of it is covered, or beyond the photo's edge, in either face.
_MOST_HIDDEN = 0.4

Embed = Callable[[Sequence[Face]], np.ndarray]


def _arc(centre: tuple[int, int], axes: tuple[int, int], start: int = 0, end: int = 360) -> np.ndarray:
    angles = np.radians(np.linspace(start, end, 48))
    return np.column_stack([np.cos(angles), np.sin(angles)]) * axes + centre + CORNER


@dataclass(frozen=True, eq=False)
class Part:
    """`outline` (n, 2) is in pixels of the canvas. Left and right are the viewer's."""

    name: str
    outline: np.ndarray

    @cached_property
    def mask(self) -> np.ndarray:
        """(rows, columns, 1), with soft edges."""
        sharp = cv2.fillPoly(np.zeros((CANVAS, CANVAS), np.float32), [self.outline.round().astype(np.int32)], 1)
        return cv2.GaussianBlur(sharp, (0, 0), 2)[..., None]


PARTS = (
    Part("brows", np.vstack([_arc((56, 43), (36, 12), 180, 360), _arc((56, 44), (36, 3), 360, 180)])),
    Part("left eye", _arc((38, 52), (15, 9))),
    Part("right eye", _arc((74, 52), (15, 9))),
    Part("nose", _arc((56, 67), (13, 14))),
    Part("mouth", _arc((56, 93), (22, 11))),
    Part("outline", np.vstack([_arc((56, 62), (50, 62), -5, 185), _arc((56, 62), (38, 46), 185, -5)])),
)


@dataclass(frozen=True)
class PartAgreement:
    """`agreement` runs from 0 to 1, on one scale for all parts. It is None for a part that is hidden."""

    name: str
    agreement: float | None

    @property
    def words(self) -> str:
        if self.agreement is None:
            return "not compared"
        return "alike" if self.agreement >= _AGREES else "different" if self.agreement < _DIFFERS else "somewhat alike"


def canvas_picture(face: Face) -> np.ndarray:
    return align(face, CANVAS_POINTS / CANVAS, CANVAS)


def canvas_to_show(face: Face, side: int) -> np.ndarray:
    """Without the black that embedders expect beyond the photo's edge."""
    return framed(face.image, similarity_transform(CANVAS_POINTS / CANVAS, face.detection.landmarks), side)


def compare_parts(embed: Embed, first: Face, second: Face) -> list[PartAgreement]:
    """It takes two passes of the embedder, and four more for each part."""
    one, other = pictures = canvas_picture(first), canvas_picture(second)
    blurred = [cv2.GaussianBlur(picture, (0, 0), _BLUR) for picture in pictures]
    shown = [part for part in PARTS if not _is_hidden(part, first) and not _is_hidden(part, second)]
    edited = [
        _with_part(picture, source, part)
        for part in shown
        for picture, source in (*zip(pictures, blurred, strict=True), (one, other), (other, one))
    ]
    faces = [Face(picture, _PLACE) for picture in (*pictures, *edited)]
    plain, *changed = parallel_map(embed, batches(faces, 2))
    if not plain.size:
        return []
    found = {part: _agreement(plain, *own) for part, own in zip(shown, batches(changed, 2), strict=True)}
    return [PartAgreement(part.name, found.get(part)) for part in PARTS]


def _agreement(plain: np.ndarray, removed: np.ndarray, exchanged: np.ndarray) -> float:
    """Each argument is the two faces' vectors. Every measure is a ratio, so it suits any embedder and any part."""
    added = plain - removed
    weight = _squared(added) + 1e-9
    apart = _squared(plain[0] - plain[1])
    # Do the two parts push their vectors the same way?
    same_way = added[0] @ added[1] / (np.linalg.norm(added, axis=1).prod() + 1e-9)
    # A part that differs brings the faces nearer when it is taken away, or when each is given the other's.
    removal = _squared(removed[0] - removed[1]) - apart
    exchange = _squared(exchanged - plain[::-1]) - apart
    measures = same_way, exchange / (apart + weight / 20), exchange / weight, removal / weight
    return float(1 + np.tanh(np.dot(_WEIGHTS, measures) - _UNDECIDED)) / 2


def _squared(differences: np.ndarray) -> float:
    """The mean squared length."""
    return float((differences**2).sum(axis=-1).mean())


def _with_part(picture: np.ndarray, source: np.ndarray, part: Part) -> np.ndarray:
    """`picture` with the part as it is in `source`, but in its own light and colour."""
    around = cv2.GaussianBlur(part.mask, (0, 0), 4)[..., None]
    gain = ((picture * around).sum(axis=(0, 1)) + 1) / ((source * around).sum(axis=(0, 1)) + 1)
    return (picture + (source * gain - picture) * part.mask).clip(0, 255).astype(np.uint8)


def _is_hidden(part: Part, face: Face) -> bool:
    matrix = similarity_transform(CANVAS_POINTS, face.detection.landmarks)
    points = np.argwhere(part.mask[..., 0] > 0.5)[:, ::-1] @ matrix[:, :2].T + matrix[:, 2]
    beyond = ((points < 0) | (points >= face.image.shape[1::-1])).any(axis=1)
    return bool((beyond | covered_points(face, points)).mean() > _MOST_HIDDEN)
