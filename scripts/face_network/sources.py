"""The faces and the non-faces to learn from. YuNet labels their landmarks."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from facelens.compute.parallel import parallel_map
from facelens.features.occluders import textures
from facelens.vision.alignment import ARCFACE_POINTS, similarity_transform
from facelens.vision.detection.haar import Haar
from facelens.vision.detection.yunet import YuNet
from facelens.vision.faces import Detection, detection_from_box, overlap, resized
from facelens.vision.photos import read_photo
from scripts.face_network.split import TRAINING_FAMILIES, is_held_out, spelling

CANVAS = 192
"""A face is kept upright on a square of this side, with the 112 px aligned crop in its middle."""
CANVAS_POINTS = ARCFACE_POINTS * 112 + (CANVAS - 112) / 2
MIRRORED = [1, 0, 2, 4, 3]

_DRAWS = 12
_TEACHER_SIDE = 96
_PATTERNS = 1500


@dataclass(frozen=True)
class Source:
    """`found` is in pixels of the canvas. Faces of one `family` may be one person, or relatives.

    A face is `placed` if its landmarks can be trusted, and `framed` if there is nothing beyond its aligned crop.
    """

    canvas: np.ndarray
    found: Detection
    family: str | None = None
    placed: bool = True
    framed: bool = False


def faces(data: Path, yunet: YuNet) -> list[Source]:
    tested = {spelling(folder.name) for folder in (data / "mfr2").iterdir()}
    lfw = [p for p in sorted(data.glob("lfw/*/*.jpg")) if spelling(p.parent.name) not in tested]
    portraits = [p for p in [*lfw, *sorted(data.glob("london/*/*.jpg"))] if not is_held_out(p.parent.name)]
    families = sorted((data / "families").glob("F*"))[:TRAINING_FAMILIES]

    def portrait(path: Path) -> list[Source]:
        pixels = read_photo(path).pixels
        middle = np.array(pixels.shape[1::-1]) / 2
        found = sorted(yunet.detect(pixels, 0.7), key=lambda each: np.linalg.norm(each.centre - middle))
        seen = [(each, rank) for rank, rough in enumerate(found) if (each := _taught(yunet, pixels, rough))]
        return [_source(pixels, each, None if rank else path.parent.name) for each, rank in seen]

    def relative(path: Path) -> list[Source]:
        pixels = read_photo(path).pixels
        found = _taught(yunet, pixels, Detection((13, 2, 86, 112), ARCFACE_POINTS * 112))
        return [_source(pixels, found, path.parts[-3], framed=True)] if found else []

    def scene(item: tuple[Path, list[tuple]]) -> list[Source]:
        pixels, sources = read_photo(item[0]).pixels, []
        for rough in yunet.detect(pixels, 0.2):
            if rough.side >= 14 and any(overlap(rough.box, box) > 0.45 for box in item[1]):
                # YuNet misplaces the landmarks of masked faces.
                found = _taught(yunet, pixels, rough) if rough.side >= 24 and "masked" not in str(item[0]) else None
                sources.append(_source(pixels, found, None) if found else _unplaced(pixels, rough))
        return sources

    work = [
        (portrait, portraits),
        (relative, [p for f in families for p in sorted(f.glob("*/*"))]),
        (scene, _scenes(data)),
    ]
    return [source for label, items in work for found in parallel_map(label, items) for source in found]


def non_faces(data: Path, yunet: YuNet) -> list[Source]:
    """What the proposers see where there is nobody, at many scales and turns, and what a user may draw a box round."""
    photos = [(path, []) for path in sorted(data.glob("no-people/*")) if not is_held_out(path.name)]
    proposers = ((lambda pixels: yunet.detect(pixels, 0.2), 60, 150), (Haar().propose, 15, 30), (_any_box, 15, 15))

    def mistakes(item: tuple[Path, list[tuple]]) -> Iterator[Source]:
        path, boxes = item
        pixels, rng = read_photo(path).pixels, np.random.default_rng(len(path.name))
        for propose, draws, most in proposers:
            found = [each for _ in range(draws // 5 if boxes else draws) for each in _proposals(propose, pixels, rng)]
            found = [each for each in found if each.side >= 14 and all(overlap(each.box, box) < 0.03 for box in boxes)]
            yield from (_unplaced(pixels, each) for each in sorted(found, key=lambda each: -each.confidence)[:most])

    # Only WIDER FACE marks every face.
    scenes = [item for item in _scenes(data) if "masked" not in str(item[0])]
    real = [source for found in parallel_map(lambda item: list(mistakes(item)), photos + scenes) for source in found]
    return real + [_pattern(np.random.default_rng(seed)) for seed in range(_PATTERNS)]


def _proposals(propose: Callable[[np.ndarray], list[Detection]], pixels: np.ndarray, rng: Generator) -> list[Detection]:
    size = np.array(pixels.shape[1::-1])
    turn = rng.choice([0, 0, 0, 90, 180, 270]) + rng.normal(0, 15) * rng.integers(2)
    scale = np.exp(rng.uniform(np.log(160), np.log(900))) / size.max()
    small = resized(pixels, scale)
    side = max(small.shape[:2])
    matrix = cv2.getRotationMatrix2D(size * scale / 2, turn, 1)
    matrix[:, 2] += (side - size * scale) / 2
    found = propose(cv2.warpAffine(small, matrix, (side, side)))
    return [each.mapped(cv2.invertAffineTransform(matrix) / scale) for each in found]


def _any_box(pixels: np.ndarray) -> list[Detection]:
    x, y = np.random.default_rng(len(pixels)).uniform(0.15, 0.85, 2) * len(pixels)
    return [detection_from_box((x - 20, y - 25, 40, 50), 0.0)]


def _pattern(rng: Generator) -> Source:
    """From a flat colour to strong blobs, which a very dark or blurred face must not be mistaken for."""
    blobs = cv2.resize(textures.clouds(rng, int(rng.integers(3, 40))), (CANVAS, CANVAS))[..., None]
    canvas = textures.colour(rng) + blobs * rng.choice([0, 4, 15, 50])
    return Source(canvas.clip(0, 255).astype(np.uint8), detection_from_box((52, 40, 88, 112), 0.0), placed=False)


def _scenes(data: Path) -> list[tuple[Path, list[tuple]]]:
    boxes = defaultdict(list)
    for folder in (data / "scenes", data / "masked-scenes"):
        with (folder / "boxes.csv").open() as file:
            for row in csv.DictReader(file):
                boxes[folder / row["file"]].append(tuple(float(row[key]) for key in "xywh"))
    return [item for item in sorted(boxes.items()) if not is_held_out(item[0].name)]


def _taught(yunet: YuNet, pixels: np.ndarray, rough: Detection) -> Detection | None:
    """The mean of many looks at the upright face and its mirror image, which is far steadier than one."""
    found = rough
    for draws in (4, _DRAWS):
        seen = list(_looks(yunet, pixels, found, draws))
        if 2 * len(seen) < draws:
            return None
        points = np.mean([each.landmarks for each in seen], axis=0)
        across = (points[1] - points[0] + points[4] - points[3]) @ (1, 1j)
        down = (points[3] + points[4] - points[0] - points[1]) @ (1, 1j)
        box = tuple(np.mean([each.box for each in seen], axis=0).tolist())
        found = Detection(box, points, rough.confidence, float(np.angle(across - 1j * down * 0.3, deg=True)))
    return found


def _looks(yunet: YuNet, pixels: np.ndarray, near: Detection, draws: int) -> Iterator[Detection]:
    rng, side = np.random.default_rng(0), _TEACHER_SIDE
    for draw in range(draws):
        matrix = cv2.getRotationMatrix2D(near.centre, near.angle, 2 * side * rng.uniform(0.55, 0.7) / near.side)
        matrix[:, 2] += side - near.centre + rng.uniform(-8, 8, 2)
        crop = resized(cv2.warpAffine(pixels, matrix, (2 * side, 2 * side)), 0.5)
        for each in yunet.detect(cv2.flip(crop, 1) if draw % 2 else crop, 0.6):
            if draw % 2:
                x, y, width, height = each.box
                each = Detection((side - x - width, y, width, height), (each.landmarks * (-1, 1) + (side, 0))[MIRRORED])
            if np.abs(each.centre - side / 2).max() < 0.18 * side:
                yield each.moved(2).mapped(cv2.invertAffineTransform(matrix))
                break


def _source(pixels: np.ndarray, found: Detection, family: str | None, framed: bool = False) -> Source:
    matrix = similarity_transform(found.landmarks, CANVAS_POINTS)
    return Source(_cut(pixels, matrix), found.mapped(matrix), family, framed=framed)


def _unplaced(pixels: np.ndarray, found: Detection) -> Source:
    matrix = cv2.getRotationMatrix2D(found.centre, found.angle, 112 / found.side)
    matrix[:, 2] += CANVAS / 2 - found.centre
    return Source(_cut(pixels, matrix), found.mapped(matrix), placed=False)


def _cut(pixels: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    shrink = min(1.0, 1.4 * float(np.hypot(*matrix[:, 0])))
    small = resized(pixels, shrink) if shrink < 1 else pixels
    return cv2.warpAffine(small, matrix / (shrink, shrink, 1), (CANVAS, CANVAS))
