"""Training samples for the occlusion map: real faces under synthetic cover, photographed badly in many ways."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from facelens.features.occluders import CANVAS_POINTS, WORN, Occluder, draw_occluder, shapes, solid, textures
from facelens.features.occlusion import MAP_INPUT_SIDE, MAP_POINTS, region_shares
from facelens.vision.alignment import similarity_transform
from facelens.vision.faces import Detection, Face

_SIDE = MAP_INPUT_SIDE
_KIND_SHARES = (0.38, 0.1, 0.16, 0.16, 0.2)
# Drawing an occluder takes longer than training on it, so each is used many times.
_POOL = 3000
_RENEWAL = 0.05


def canvas_of(face: Face) -> np.ndarray:
    matrix = similarity_transform(face.detection.landmarks, CANVAS_POINTS)
    return cv2.warpAffine(face.image, matrix, (shapes.CANVAS,) * 2, borderMode=cv2.BORDER_REPLICATE)


class Sampler:
    def __init__(self, canvases: list[np.ndarray], rng: Generator) -> None:
        self.canvases = canvases
        self._rng = rng
        self._cover = [self._new_cover() for _ in range(_POOL)]
        self._harmless = [_softened(make(rng), rng) for make in (beard, clear_glasses) for _ in range(_POOL // 6)]

    def batch(self, size: int) -> list[np.ndarray]:
        """Pictures (size, side, side, RGB), their regions' covered shares (size, 7, 7) and landmarks (size, 5, 2)."""
        return [np.array(part) for part in zip(*(self._sample() for _ in range(size)), strict=True)]

    def _sample(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rng = self._rng
        face = self._misaligned(self.canvases[rng.integers(len(self.canvases))])
        landmarks = face.detection.landmarks
        if rng.random() < 0.22:
            face = self._harmless[rng.integers(len(self._harmless))].put_on(face)
        hidden = np.zeros((_SIDE, _SIDE), np.float32)
        for _ in range(rng.choice(3, p=(0.33, 0.6, 0.07))):
            slot = rng.integers(_POOL)
            if rng.random() < _RENEWAL:
                self._cover[slot] = self._new_cover()
            # Worn askew, or the cover would give the landmarks away.
            askew = landmarks + rng.normal(0, 1.2, (5, 2)) + rng.normal(0, 1.2, 2)
            face = face.located_at(replace(face.detection, landmarks=askew))
            hidden = np.maximum(hidden, self._cover[slot].hides(face))
            face = self._cover[slot].put_on(face)
        picture = _photographed(face.image, rng)
        return picture, region_shares(hidden), landmarks.astype(np.float32)

    def _misaligned(self, canvas: np.ndarray) -> Face:
        """The map's square as a detector would place it: usually well, sometimes from a box alone."""
        rng = self._rng
        error = rng.choice([0.5, 1, 2], p=(0.3, 0.5, 0.2))
        points = shapes.turned(MAP_POINTS - 0.5, rng.normal(0, 4 * error)) * np.exp(rng.normal(0, 0.06 * error))
        points = (points + 0.5 + rng.normal(0, 0.025 * error, 2)) * _SIDE
        left = top = 0
        if rng.random() < 0.5:
            canvas = cv2.flip(canvas, 1)
        if rng.random() < 0.15:
            # A tight crop, whose edge is continued across part of the square.
            left, top = rng.integers(20, 46), rng.integers(10, 45)
            canvas = canvas[top : rng.integers(116, 145), left : rng.integers(114, 140)]
        matrix = similarity_transform(CANVAS_POINTS - (left, top), points)
        border = cv2.BORDER_REPLICATE if rng.random() < 0.8 else cv2.BORDER_CONSTANT
        image = cv2.warpAffine(canvas, matrix, (_SIDE, _SIDE), borderMode=border)
        return Face(image, Detection((0, 0, _SIDE, _SIDE), points))

    def _new_cover(self) -> Occluder:
        rng = self._rng
        kind = str(rng.choice(WORN, p=_KIND_SHARES))
        occluder = draw_occluder(kind, rng)
        if kind in ("mask", "scarf", "object") and rng.random() < 0.15:
            # Collars, ties and backgrounds lend real textures.
            canvas = self.canvases[rng.integers(len(self.canvases))]
            strip = np.rot90(canvas, rng.choice([1, 2, 3]))[:26]
            tiled = cv2.copyMakeBorder(strip, 0, shapes.CANVAS - len(strip), 0, 0, cv2.BORDER_REFLECT)
            occluder = solid(occluder.opacity, np.rot90(tiled, rng.integers(4)).astype(np.float32, order="C"), rng)
        return _softened(occluder, rng)


def _softened(occluder: Occluder, rng: Generator) -> Occluder:
    """Out of focus like the face, or sharpness alone would give synthetic things away."""
    picture, opacity = (
        cv2.GaussianBlur(layer, (0, 0), rng.uniform(0.3, 1.4)) for layer in (occluder.picture, occluder.opacity)
    )
    return replace(occluder, picture=picture, opacity=opacity)


def beard(rng: Generator) -> Occluder:
    cheek, chin, half = rng.uniform(62, 84), rng.uniform(116, 140), rng.choice([22, 40, 43])
    left = [(56 - half * 0.5, chin), (56 - half, 100), (56 - half, cheek), (34, cheek / 2 + 44), (48, 78)]
    outline = [*left, *((112 - x, y) for x, y in reversed(left))]
    hair = textures.roundness(shapes.fill(shapes.blank(), shapes.rounded(outline)), rng.uniform(1.5, 4))
    lips = shapes.fill(shapes.blank(), shapes.oval((56, 93), (rng.uniform(12, 17), rng.uniform(3, 7))))
    strands = textures.clouds(rng, 110, int(rng.integers(25, 70)))
    opacity = hair * (1 - textures.roundness(lips, 1.5)) * (rng.uniform(0.7, 1.15) + 0.15 * strands)
    tone = rng.choice([18, 25, 40, 70, 120, 190]) * (1 + rng.uniform(0, 0.3) * np.array([1, 0, -1]))
    picture = tone * (1 + 0.15 * textures.clouds(rng, 12) + 0.14 * strands)[..., None] + 6 * strands[..., None]
    return Occluder(picture.clip(0, 255).astype(np.uint8), (opacity.clip(0, 1) * 255).astype(np.uint8))


def clear_glasses(rng: Generator) -> Occluder:
    lenses, frame = shapes.glasses(rng)
    glare = (textures.clouds(rng, 20) - rng.uniform(0.8, 2.5)).clip(0, 0.7) + rng.uniform(0, 0.15)
    picture = np.where(frame[..., None] > 32, textures.colour(rng) * rng.choice([0.1, 0.3, 1]), 230)
    return Occluder(picture.astype(np.uint8), np.maximum((lenses * glare).astype(np.uint8), frame))


def _photographed(picture: np.ndarray, rng: Generator) -> np.ndarray:
    """Under other light, through another camera."""
    chance = rng.random(6)
    light = np.exp(rng.normal(0, 0.2) + rng.normal(0, 0.07, 3))
    picture = cv2.transform(picture, np.diag(light) + rng.normal(0, 0.02, (3, 3)))
    if chance[0] < 0.3:
        shade = np.exp(rng.normal(-0.15, rng.uniform(0.1, 0.6), (rng.integers(2, 4), rng.integers(2, 5), 1)))
        shade = cv2.resize(shade.repeat(3, axis=2).astype(np.float32), (_SIDE, _SIDE))
        picture = cv2.multiply(picture, shade, dtype=cv2.CV_8U)
    picture = cv2.LUT(picture, (255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.25))).astype(np.uint8))
    if chance[1] < 0.22:
        small = cv2.resize(picture, (int(rng.integers(10, 44)),) * 2, interpolation=cv2.INTER_AREA)
        picture = cv2.resize(small, (_SIDE, _SIDE))
    elif chance[2] < 0.35:
        amount = rng.uniform(0.3, 2)
        picture = cv2.addWeighted(picture, 1 + amount, cv2.blur(picture, (3, 3)), -amount, 0)
    if chance[3] < 0.25:
        picture = cv2.add(picture, rng.integers(0, rng.integers(3, 20), picture.shape, np.uint8))
    if chance[4] < 0.25:
        picture = cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, rng.integers(30, 90)])[1], 1)
    if chance[5] < 0.27:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return picture
