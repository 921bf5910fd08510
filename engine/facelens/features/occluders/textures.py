"""Random surfaces for synthetic occluders: float32 pictures of the canvas's size, from 0 to 255."""

import cv2
import numpy as np
from numpy.random import Generator

from facelens.features.occluders.shapes import CANVAS

_ROWS, _COLUMNS = np.mgrid[:CANVAS, :CANVAS].astype(np.float32)
# White, black, surgical blue and green, navy and grey: most of what people wear on their faces.
_USUAL_COLOURS = np.array(
    [(232, 232, 236), (232, 228, 222), (22, 22, 26), (150, 195, 225), (150, 205, 195), (30, 40, 75), (125, 125, 130)]
)


def clouds(rng: Generator, columns: int, rows: int | None = None) -> np.ndarray:
    """Smooth noise round zero, with about this many bumps across and down."""
    coarse = rng.standard_normal((rows or columns, columns), np.float32)
    return cv2.resize(coarse, (CANVAS, CANVAS), interpolation=cv2.INTER_CUBIC)


def colour(rng: Generator) -> np.ndarray:
    if rng.random() < 0.55:
        chosen = rng.choice(_USUAL_COLOURS) * rng.uniform(0.75, 1.1) + rng.normal(0, 5, 3)
    else:
        vivid = rng.uniform(0, 255, 3)
        chosen = vivid + (vivid.mean() - vivid) * rng.uniform(0, 0.7)
    return chosen.clip(0, 255).astype(np.float32)


def _waves(rng: Generator, degrees: float, period: float, wobble: float) -> np.ndarray:
    along = _COLUMNS * float(np.sin(np.radians(degrees))) + _ROWS * float(np.cos(np.radians(degrees)))
    return np.sin((along + wobble * clouds(rng, 4)) * (2 * np.pi / period) + rng.uniform(0, 7))


def _pattern(rng: Generator) -> np.ndarray:
    """Where a second colour goes, from 0 to 1: stripes, checks, dots, a print or a badge."""
    degrees = rng.uniform(0, 180)
    period = rng.uniform(5, 26)
    first = _waves(rng, degrees, period, 2)
    second = _waves(rng, degrees + 90, period, 2)
    match rng.integers(5):
        case 0:
            pattern = first > rng.uniform(-0.3, 0.7)
        case 1:
            pattern = 0.5 * (first > 0.2) + 0.5 * (second > 0.2)
        case 2:
            pattern = first + second > rng.uniform(0.8, 1.5)
        case 3:
            pattern = clouds(rng, int(rng.integers(8, 50))) > rng.uniform(0, 1)
        case _:
            inside = np.hypot(_COLUMNS - rng.uniform(50, 110), _ROWS - rng.uniform(90, 120)) < rng.uniform(6, 22)
            pattern = inside & (clouds(rng, 40) > -0.3)
    return np.asarray(pattern, np.float32)


def cloth(rng: Generator, patterned: float) -> np.ndarray:
    """Woven and folded. `patterned` is the chance of more than one colour."""
    surface = np.tile(colour(rng), (CANVAS, CANVAS, 1))
    for _ in range(rng.integers(1, 3) if rng.random() < patterned else 0):
        surface += _pattern(rng)[..., None] * (colour(rng) - surface)
    folds = _waves(rng, rng.normal(0, 12), rng.uniform(8, 24), 3) * rng.uniform(0, 0.3) ** 2 * 1.5
    creases = clouds(rng, 6, int(rng.integers(6, 24))) * rng.uniform(0, 0.09)
    weave = clouds(rng, int(rng.integers(60, CANVAS))) * rng.uniform(0, 0.3) ** 2
    return surface * (1 + folds + creases + weave)[..., None] + (creases * 40)[..., None]


def dark_glass(rng: Generator) -> np.ndarray:
    """Nearly black or brown, or a coloured mirror, with reflections."""
    tint = rng.uniform(4, 45) * rng.uniform(0.7, 1.4, 3) if rng.random() < 0.85 else rng.uniform(20, 190, 3)
    glints = (clouds(rng, int(rng.integers(8, 30))) - rng.uniform(0.6, 2)).clip(0) * rng.uniform(10, 130)
    return tint.astype(np.float32) + glints[..., None]


def roundness(shape: np.ndarray, radius: float) -> np.ndarray:
    """From 0 outside the shape to 1 well inside it."""
    return cv2.GaussianBlur(shape.astype(np.float32) / 255, (0, 0), radius)
