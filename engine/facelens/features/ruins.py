"""The vectors that an embedder gives to ruined faces, which show nobody.

Whatever has ruined a face, its vector drifts towards these. They are made from drawings, so they hold nobody's face.
"""

from contextlib import suppress
from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from facelens.compute.folders import cache_folder
from facelens.features.embedding import Embedder
from facelens.files import atomic_path
from facelens.vision.alignment import ARCFACE_POINTS
from facelens.vision.faces import Detection, Face

_VERSION = 1
_OF_EACH_KIND = 8
# The canvas holds any embedder's crop.
_SIDE = 160
_LANDMARKS = ARCFACE_POINTS * 112 + (24, 16)


@lru_cache(maxsize=4)
def ruin_vectors(embedder: Embedder) -> np.ndarray:
    """(ruins, values). They are kept on disk, since a large embedder takes seconds over them."""
    cached = cache_folder() / f"ruins-{_VERSION}-{embedder.identity}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.load(cached)
    rng = np.random.default_rng(0)
    pictures = [ruin(_drawn_face(rng), rng) for ruin in _RUINS for _ in range(_OF_EACH_KIND)]
    place = Detection((0, 0, _SIDE, _SIDE), _LANDMARKS)
    vectors = embedder.embed([Face(picture.clip(0, 255).astype(np.uint8), place) for picture in pictures])
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(cached) as scratch, scratch.open("wb") as file:
            np.save(file, vectors)
    return vectors


def _drawn_face(rng: Generator) -> np.ndarray:
    canvas = np.empty((_SIDE, _SIDE, 3), np.float32)
    canvas[:] = rng.uniform(20, 220) * rng.uniform(0.8, 1.2, 3)

    def oval(x: float, y: float, width: float, height: float, colour: np.ndarray) -> None:
        cv2.ellipse(canvas, (int(x), int(y)), (int(width), int(height)), 0, 0, 360, colour.tolist(), cv2.FILLED)

    skin = np.array([205, 155, 125]) * rng.uniform(0.45, 1.15) * rng.uniform(0.93, 1.07, 3)
    hair = np.array([1, 0.85, 0.7]) * rng.uniform(15, 170)
    shirt = np.full(3, rng.uniform(10, 200))
    brows = skin * rng.uniform(0.35, 0.7)
    width = rng.uniform(38, 48)
    oval(80, 170, 75, 36, shirt)
    oval(80, 125, 28, 30, skin * 0.7)
    oval(80, 55, width + 8, 55, hair)
    oval(80, 78, width, rng.uniform(50, 60), skin)
    for x, y in _LANDMARKS[:2]:
        oval(x, y, 13, 8, skin * 0.8)
        oval(x, y, 7, 3, brows * 0.7)
        oval(x, y - 11, 12, 2, brows)
    oval(80, 93, 10, 3, skin * 0.7)
    oval(80, 108, rng.uniform(13, 20), rng.uniform(2, 5), skin * (0.8, 0.55, 0.55))
    return canvas * np.exp(_mottle(rng, 3, 0.15))


def _mottle(rng: Generator, spots: int, strength: float) -> np.ndarray:
    return cv2.resize(rng.normal(0, strength, (spots, spots)).astype(np.float32), (_SIDE, _SIDE))[..., None]


def _soft(picture: np.ndarray, radius: float) -> np.ndarray:
    return cv2.GaussianBlur(picture, (0, 0), radius)


def _blurred(picture: np.ndarray, rng: Generator) -> np.ndarray:
    return _soft(picture, rng.uniform(3, 8))


def _smeared(picture: np.ndarray, rng: Generator) -> np.ndarray:
    end = rng.uniform(8, 20) * np.exp(1j * rng.uniform(0, np.pi))
    shifts = [(round(step.real), round(step.imag)) for step in np.linspace(-end, end, 21)]
    return _soft(np.mean([np.roll(picture, shift, (0, 1)) for shift in shifts], axis=0), 1.5)


def _ghosted(picture: np.ndarray, rng: Generator) -> np.ndarray:
    shift = rng.integers(-14, 15, 2)
    return _soft(picture + np.roll(picture, shift, (0, 1)), 1.5) / 2


def _blocky(picture: np.ndarray, rng: Generator) -> np.ndarray:
    blocks = round(_SIDE / rng.uniform(6, 14))
    small = cv2.resize(picture, (blocks, blocks), interpolation=cv2.INTER_AREA)
    return cv2.resize(small, (_SIDE, _SIDE), interpolation=cv2.INTER_NEAREST)


def _grainy(picture: np.ndarray, rng: Generator) -> np.ndarray:
    return _soft(picture, 3) + _mottle(rng, int(rng.integers(40, _SIDE)), rng.uniform(10, 35))


def _dark(picture: np.ndarray, rng: Generator) -> np.ndarray:
    return _soft(picture, 2.5) * rng.uniform(0.08, 0.3) + rng.normal(0, 3, picture.shape)


def _harsh(picture: np.ndarray, rng: Generator) -> np.ndarray:
    return (_soft(picture, 2) - picture.mean()) * rng.uniform(2, 5) + 128


_RUINS = (_blurred, _smeared, _ghosted, _blocky, _grainy, _dark, _harsh)
