"""Training pictures: faces and non-faces as a detector proposes them, under synthetic cover, photographed badly."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from facelens.features.occluders import WORN, Occluder, draw_occluder, shapes, solid, textures
from facelens.features.occlusion import MAP_CORNER, MAP_SIDE, region_shares
from facelens.vision.alignment import ARCFACE_POINTS
from facelens.vision.detection.network import SIDE, network_picture
from facelens.vision.faces import Detection, Face
from scripts.face_network import spoiling
from scripts.face_network.sources import CANVAS, MIRRORED, Source

_KIND_SHARES = (0.38, 0.1, 0.16, 0.16, 0.2)
# Drawing an occluder takes longer than training on it, so each is used many times.
_POOL = 3000
_RENEWAL = 0.03
_MARGIN = (CANVAS - 112) // 2


class Sample(NamedTuple):
    """What is not known of a picture is NaN. `source` numbers a face whose occlusion is known, and is otherwise -1."""

    picture: np.ndarray
    face: float
    roll: float
    landmarks: np.ndarray
    box: np.ndarray
    occlusion: np.ndarray
    source: int


class Sampler:
    def __init__(self, faces: Sequence[Source], non_faces: Sequence[Source], rng: Generator) -> None:
        self._faces, self._rng = faces, rng
        self._placed = [number for number, face in enumerate(faces) if face.placed]
        self._unframed = [number for number in self._placed if not faces[number].framed]
        self._unplaced = [face for face in faces if not face.placed]
        # The more a proposer is fooled by something, the more often it comes.
        self._non_faces = [each for each in non_faces for _ in range(1 + int(12 * each.found.confidence**3))]
        self._cover = [self._new_cover() for _ in range(_POOL)]
        self._harmless = [_softened(make(rng), rng) for make in (beard, clear_glasses) for _ in range(_POOL // 6)]

    def batch(self, size: int) -> Sample:
        return Sample(*(np.array(part) for part in zip(*(self._sample() for _ in range(size)), strict=True)))

    def _sample(self) -> Sample:
        rng, chance = self._rng, self._rng.random()
        number, human = -1, chance > 0.2
        if not human or chance < 0.215:
            source = self._pick(self._unplaced if human else self._non_faces)
        else:
            source = self._faces[number := self._pick(self._placed if rng.random() < 0.65 else self._unframed)]
        roll = rng.uniform(-180, 180) if rng.random() < 0.25 else 0
        face = self._proposed(source, roll)
        found, hidden = face.detection, np.zeros((SIDE, SIDE), np.float32)
        # Non-faces are covered too, or cover alone would say that there is a face.
        if source.placed or (not human and rng.random() < 0.1):
            face, hidden = self._dressed(
                face if source.placed else face.located_at(replace(found, landmarks=ARCFACE_POINTS * SIDE))
            )
        picture = spoiling.relit(face.image, rng)
        if rng.random() < 0.3:
            picture = spoiling.spoilt(picture, rng, SIDE / 112 * rng.uniform(0.5, 1))
        upright = 1.0 if source.placed and abs(found.angle) < 30 else np.nan
        left, top, side = (round(value * SIDE / 112) for value in (*MAP_CORNER, MAP_SIDE))
        occlusion = region_shares(hidden[top : top + side, left : left + side]) * upright
        box = np.array([*found.centre, *found.box[2:]]) * upright
        return Sample(
            picture, human, found.angle if source.placed else np.nan, found.landmarks * upright, box, occlusion, number
        )

    def _pick(self, items: Sequence):
        return items[self._rng.integers(len(items))]

    def _proposed(self, source: Source, roll: float) -> Face:
        """The aligned crop as it is cut from an estimate: sometimes a good one, sometimes a box alone."""
        rng, canvas, found = self._rng, source.canvas, source.found
        if rng.random() < 0.5:
            x, y, width, height = found.box
            points = (found.landmarks * (-1, 1) + (CANVAS, 0))[MIRRORED]
            canvas, found = (
                cv2.flip(canvas, 1),
                Detection((CANVAS - x - width, y, width, height), points, 1, -found.angle),
            )
        if source.placed and not source.framed and rng.random() < 0.1:
            # A photo that ends near the face.
            left, top, right, bottom = rng.integers(_MARGIN - 25, _MARGIN + 16, 4)
            canvas, found = canvas[top : CANVAS - bottom + 14, left : CANVAS - right], found.moved(1, (-left, -top))
            middle = np.array([CANVAS / 2 - left, CANVAS / 2 - top])
        else:
            middle = np.full(2, CANVAS / 2)
        error = rng.choice([0.35, 1, 2.2], p=(0.1, 0.3, 0.6) if roll or not source.placed else (0.5, 0.3, 0.2))
        zoom = SIDE / 112 * np.exp(rng.normal(0, 0.06 * error))
        matrix = cv2.getRotationMatrix2D(middle, roll + rng.normal(0, 5 * error), zoom)
        matrix[:, 2] += SIDE / 2 - middle + rng.normal(0, 0.028 * SIDE * error, 2)
        return Face(network_picture(canvas, matrix), found.mapped(matrix))

    def _dressed(self, face: Face) -> tuple[Face, np.ndarray]:
        rng, found, hidden = self._rng, face.detection, np.zeros((SIDE, SIDE), np.float32)
        if rng.random() < 0.15:
            face = self._pick(self._harmless).put_on(face)
        for _ in range(rng.choice(3, p=(0.58, 0.38, 0.04))):
            slot = rng.integers(_POOL)
            if rng.random() < _RENEWAL:
                self._cover[slot] = self._new_cover()
            # Worn askew, or the cover would give the landmarks away.
            askew = found.landmarks + rng.normal(0, 1, (5, 2)) + rng.normal(0, 1, 2)
            face = face.located_at(replace(found, landmarks=askew))
            hidden = np.maximum(hidden, self._cover[slot].hides(face))
            face = self._cover[slot].put_on(face)
        return face, hidden

    def _new_cover(self) -> Occluder:
        rng = self._rng
        kind = str(rng.choice(WORN, p=_KIND_SHARES))
        occluder = draw_occluder(kind, rng)
        if kind in ("mask", "scarf", "object") and rng.random() < 0.15:
            # Collars, ties and backgrounds lend real textures.
            canvas = self._faces[self._pick(self._unframed)].canvas[16:-16, 16:-16]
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


def jittered(crop: np.ndarray, rng: Generator) -> np.ndarray:
    """An aligned crop of any size for the network, changed in ways that leave its embedding about the same."""
    side = len(crop)
    matrix = cv2.getRotationMatrix2D((side / 2, side / 2), rng.normal(0, 3), np.exp(rng.normal(0, 0.035)))
    matrix[:, 2] += rng.normal(0, side / 64, 2)
    crop = cv2.warpAffine(crop, matrix * 2 * SIDE / side, (2 * SIDE,) * 2, borderMode=cv2.BORDER_REPLICATE)
    crop = spoiling.relit(cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_AREA), rng)
    return cv2.flip(crop, 1) if rng.random() < 0.5 else crop
