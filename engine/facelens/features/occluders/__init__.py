"""Synthetic masks, scarves, sunglasses, hands, objects and blocks, to train and to test with."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from facelens.errors import UsageError
from facelens.features.occluders import shapes, textures
from facelens.features.occlusion import MAP_CORNER, MAP_SIDE, map_crop
from facelens.vision.alignment import ARCFACE_POINTS, similarity_transform
from facelens.vision.faces import Detection, Face

WORN = ("mask", "scarf", "sunglasses", "hand", "object")
"""The kinds that networks train on. Blocks are kept for testing."""
OCCLUDERS = (*WORN, "block")

CANVAS_POINTS = ARCFACE_POINTS * 112 + shapes.ORIGIN
_USUAL_SKIN = np.array([190, 145, 120], np.float32)


@dataclass(frozen=True, eq=False)
class Occluder:
    """A picture with its `opacity`, both uint8, on a canvas that has a face's landmarks at `CANVAS_POINTS`.

    `bare` skin takes the colour of the face that it is put on, and on a grey photo everything is grey.
    """

    picture: np.ndarray
    opacity: np.ndarray
    bare: bool = False

    def put_on(self, face: Face) -> Face:
        """A copy of the face under this occluder, with its landmarks as they were and no occlusion map."""
        layer = _laid_on(face, self.picture, cv2.BORDER_REPLICATE)
        middle = map_crop(face, 12)[3:9, 3:9].reshape(-1, 3)
        if self.bare:
            layer = cv2.transform(layer, np.diag(np.median(middle, axis=0) / _USUAL_SKIN))
        if np.ptp(middle, axis=1).max() <= 2:
            layer = cv2.cvtColor(cv2.cvtColor(layer, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        weight = _laid_on(face, self.opacity).astype(np.float32) / 255
        return replace(face, image=cv2.blendLinear(layer, face.image, weight, 1 - weight), reading=None)

    def hides(self, face: Face) -> np.ndarray:
        """Which pixels of `face.image` are covered by `put_on`, as float32 ones and zeros."""
        return (_laid_on(face, self.opacity) > 127).astype(np.float32)

    @property
    def share(self) -> float:
        """How much of the occlusion map's square it covers, from 0 to 1."""
        left, top = shapes.ORIGIN + MAP_CORNER
        return float((self.opacity[top : top + MAP_SIDE, left : left + MAP_SIDE] > 127).mean())


def on_canvas(picture: np.ndarray) -> Face:
    """A picture on the occluders' canvas as a face, so that any crop can be cut from it."""
    left, top = shapes.ORIGIN + MAP_CORNER
    return Face(picture, Detection((left, top, MAP_SIDE, MAP_SIDE), CANVAS_POINTS))


def _laid_on(face: Face, canvas: np.ndarray, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
    matrix = similarity_transform(CANVAS_POINTS, face.detection.landmarks)
    return cv2.warpAffine(canvas, matrix, face.image.shape[1::-1], borderMode=border)


def occlude(face: Face, kind: str, rng: Generator, share: float = 0.3) -> Face:
    """The face under a random occluder. `refinement.with_reading` gives it its new occlusion map."""
    return draw_occluder(kind, rng, share).put_on(face)


def draw_occluder(kind: str, rng: Generator, share: float = 0.3) -> Occluder:
    """A random occluder of one of `OCCLUDERS`. Only a block has a chosen `share` of the face: the rest fit as worn."""
    if not 0 <= share <= 1:
        raise UsageError(f"The covered share lies between 0 and 1, not at {share:g}.")
    match kind:
        case "mask":
            return solid(shapes.mask(rng), textures.cloth(rng, 0.3), rng)
        case "scarf":
            return solid(shapes.scarf(rng), textures.cloth(rng, 0.6), rng)
        case "object":
            return solid(shapes.thing(rng), textures.cloth(rng, 0.5), rng)
        case "block":
            return Occluder(_bytes(textures.cloth(rng, 1)), shapes.block(rng, share))
        case "sunglasses":
            return _sunglasses(rng)
        case "hand":
            return _hand(rng)
    raise UsageError(f"There is no occluder “{kind}”. Choose from {', '.join(OCCLUDERS)}.")


def solid(shape: np.ndarray, surface: np.ndarray, rng: Generator) -> Occluder:
    """A thing of this shape, darker towards its rim and unevenly lit."""
    rim = rng.uniform(0, 0.7) * (1 - textures.roundness(shape, rng.uniform(2, 7)))
    light = 1 - rim + textures.clouds(rng, 3) * rng.uniform(0, 0.16)
    return Occluder(_bytes(surface * light[..., None]), shape)


def _sunglasses(rng: Generator) -> Occluder:
    lenses, frame = shapes.glasses(rng)
    rim = textures.colour(rng) * rng.choice([0.15, 1])
    picture = np.where(frame[..., None] > 96, rim, textures.dark_glass(rng))
    return Occluder(_bytes(picture), np.maximum(_bytes(lenses * min(1, rng.uniform(0.8, 1.2))), frame))


def _hand(rng: Generator) -> Occluder:
    parts = shapes.hand(rng)
    relief = np.max([textures.roundness(part, 2.2) for part in parts], axis=0)
    depth = rng.uniform(0.5, 1.1)
    light = rng.uniform(0.9, 1.25) * (1 - depth * (1 - relief) + textures.clouds(rng, 9) * 0.07)
    picture = _USUAL_SKIN * rng.normal(1, 0.025, 3) * light[..., None]
    return Occluder(_bytes(picture), np.max(parts, axis=0), bare=True)


def _bytes(values: np.ndarray) -> np.ndarray:
    return values.clip(0, 255).astype(np.uint8)
