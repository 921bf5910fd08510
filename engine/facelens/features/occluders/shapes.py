"""Random outlines of things that cover faces.

Coordinates are those of the 112 px aligned crop: eyes at (38, 52) and (74, 52), the nose's tip at (56, 72), the mouth
at y = 92 and the chin near y = 113. The canvas reaches beyond the crop on every side.
"""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from facelens.features.occlusion import MAP_CORNER, MAP_SIDE

CANVAS = 160
ORIGIN = np.array([24, 16])
"""The aligned crop's corner on the canvas."""

_SUBPIXEL_BITS = 3


def blank() -> np.ndarray:
    return np.zeros((CANVAS, CANVAS), np.uint8)


def fill(canvas: np.ndarray, outline: ArrayLike) -> np.ndarray:
    return cv2.fillPoly(canvas, [_fixed(outline)], 255, cv2.LINE_AA, _SUBPIXEL_BITS)


def stroke(canvas: np.ndarray, line: ArrayLike, width: float, closed: bool = False) -> np.ndarray:
    return cv2.polylines(canvas, [_fixed(line)], closed, 255, max(1, round(width)), cv2.LINE_AA, _SUBPIXEL_BITS)


def _fixed(points: ArrayLike) -> np.ndarray:
    return np.rint((np.asarray(points) + ORIGIN) * 2**_SUBPIXEL_BITS).astype(np.int32)


def rounded(outline: ArrayLike, times: int = 2) -> np.ndarray:
    """A closed outline with its corners cut, by Chaikin's rule."""
    points = np.asarray(outline, float)
    for _ in range(times):
        following = np.roll(points, -1, axis=0)
        points = np.stack([0.75 * points + 0.25 * following, 0.25 * points + 0.75 * following], 1).reshape(-1, 2)
    return points


def oval(centre: ArrayLike, radii: ArrayLike, squareness: float = 2.0, degrees: float = 0.0) -> np.ndarray:
    """A superellipse: a diamond at `squareness` 1, an ellipse at 2, and ever more of a rectangle above."""
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    unit = np.column_stack([np.cos(angles), np.sin(angles)])
    return turned(np.sign(unit) * np.abs(unit) ** (2 / squareness) * np.asarray(radii), degrees) + np.asarray(centre)


def turned(points: ArrayLike, degrees: float) -> np.ndarray:
    cos = np.cos(np.radians(degrees))
    sin = np.sin(np.radians(degrees))
    return np.asarray(points) @ np.array([[cos, sin], [-sin, cos]])


def mask(rng: Generator) -> np.ndarray:
    """From a pleated rectangle to a pointed cup, now and then worn under the nose, with its ear loops."""
    bridge = rng.uniform(54, 66) if rng.random() < 0.9 else rng.uniform(72, 80)
    cheek = bridge + rng.uniform(2, 14)
    chin = rng.uniform(112, 128)
    middle = rng.normal(56, 4)
    left = rng.uniform(6, 24)
    right = rng.uniform(88, 106)
    jaw = rng.uniform(0, 12)
    top = [
        (left, cheek),
        (middle - 18, (bridge + cheek) / 2),
        (middle, bridge - 1),
        (middle + 18, (bridge + cheek) / 2),
    ]
    rest = [(right, cheek), (right, cheek + 5), (right - jaw, 102), (middle + 16, chin), (middle - 16, chin)]
    outline = np.array([*top, *rest, (left + jaw, 102), (left, cheek + 5)])
    canvas = fill(blank(), rounded(outline + rng.normal(0, 1, outline.shape)))
    for edge, ear in ((left + 2, 4), (right - 2, 108)):
        stroke(canvas, [(edge, cheek + 2), (ear, rng.uniform(50, 60))], rng.uniform(1, 2))
    return canvas


def scarf(rng: Generator) -> np.ndarray:
    """Wound round the neck and pulled up over the mouth, or the nose too."""
    top = rng.uniform(62, 82)
    sag = rng.uniform(-6, 8)
    across = np.linspace(rng.uniform(-4, 12), rng.uniform(100, 116), 7)
    edge = top + sag * np.linspace(-1, 1, 7) ** 2 + rng.normal(0, 1.5, 7) + rng.normal(0, 0.05) * (across - 56)
    neck = [(across[-1] + 4, 100), (120, 150), (-8, 150), (across[0] - 4, 100)]
    return fill(blank(), rounded([*np.column_stack([across, edge]), *neck]))


def glasses(rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """The lenses, and the frame."""
    radii = np.array([rng.uniform(15, 19.5), rng.uniform(10, 15.5)])
    middle = rng.normal(56, 1.5)
    level = rng.normal(53.5, 1.5)
    squareness = rng.uniform(2, 4)
    gap = rng.uniform(1, 3.5)
    droop = rng.uniform(-5, 18)
    width = rng.choice([1, 1, 2, 3])
    lenses = blank()
    frame = blank()
    for side in (-1, 1):
        outline = oval((middle + side * (radii[0] + gap), level), radii, squareness, side * droop)
        fill(lenses, outline)
        stroke(frame, outline, width, closed=True)
        stroke(frame, [(middle + side * (2 * radii[0] + gap), level - 5), (56 + side * 46, level - 5)], width)
    stroke(frame, [(middle - gap - 2, level - 5), (middle + gap + 2, level - 5)], width + 1)
    return lenses, frame


def hand(rng: Generator) -> list[np.ndarray]:
    """The palm and each finger apart, so that they can be shaded as round things."""
    centre = (rng.uniform(20, 92), rng.uniform(62, 118))
    degrees = rng.normal(0, 55)
    size = rng.uniform(0.9, 1.3)
    spread = rng.uniform(0, 5)
    mirror = rng.choice([-1, 1])
    reach = rng.uniform(36, 50) if rng.random() < 0.75 else rng.uniform(12, 22)

    def placed(points: ArrayLike) -> np.ndarray:
        return turned(np.asarray(points) * (size * mirror, size), degrees) + centre

    palm = stroke(fill(blank(), placed(oval((0, 8), (22, 25), 3))), placed([(0, 25), (0, 110)]), 32 * size)
    fingers = [
        [(10.5 * place, -10), ((10.5 + spread) * place + rng.normal(0, 1), -10 - reach * length)]
        for place, length in zip((-1.5, -0.5, 0.5, 1.5), (0.9, 1, 0.93, 0.72), strict=True)
    ]
    thumb = [(-16, 18), (-rng.uniform(26, 42), -rng.uniform(0, 16))]
    return [palm, *(stroke(blank(), placed(line), 10 * size) for line in [*fingers, thumb])]


def thing(rng: Generator) -> np.ndarray:
    """A cup, a phone, a microphone on its stalk, or a shapeless lump."""
    centre = np.array([rng.uniform(5, 107), rng.uniform(35, 118)])
    radii = rng.uniform(13, 42, 2)
    degrees = rng.uniform(0, 180)
    if rng.random() < 0.4:
        outline = oval((0, 0), radii, 2, degrees)[::4] * rng.uniform(0.6, 1.5, (8, 1)) + centre
        return fill(blank(), rounded(outline, int(rng.integers(3))))
    canvas = fill(blank(), oval(centre, radii, rng.uniform(1.6, 6), degrees))
    if rng.random() < 0.3:
        stroke(canvas, [centre, centre + turned([0, 120], rng.normal(0, 30))], radii.min())
    return canvas


def block(rng: Generator, share: float) -> np.ndarray:
    """A square over `share` of the occlusion map's own square, anywhere inside it."""
    side = round(MAP_SIDE * np.sqrt(share))
    left, top = ORIGIN + MAP_CORNER + rng.integers(0, MAP_SIDE - side + 1, 2)
    canvas = blank()
    canvas[top : top + side, left : left + side] = 255
    return canvas
