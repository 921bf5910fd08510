"""Ways to spoil a photo of LFW's size that the face network never saw in training."""

import io

import cv2
import numpy as np
from PIL import Image


def shaken_sideways(pixels, rng):
    return cv2.blur(pixels, (int(rng.integers(17, 34)), 1))


def pixelated(pixels, rng):
    side = len(pixels) // int(rng.integers(7, 13))
    small = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)
    return cv2.resize(small, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST)


def doubled(pixels, rng):
    return pixels / 2 + np.roll(pixels, (int(rng.integers(-6, 7)), int(rng.integers(9, 18))), (0, 1)) / 2


def striped(pixels, rng):
    """As a screen that is photographed."""
    rows = np.arange(len(pixels))[:, None, None]
    return pixels * (0.6 + 0.4 * np.sin(rows * rng.uniform(0.5, 1.2) + rng.uniform(0, 6)))


def frosted(pixels, rng):
    """As through bathroom glass."""
    rows, columns = np.indices(pixels.shape[:2], np.float32)
    across, down = rng.normal(0, rng.uniform(3, 6), (2, *rows.shape)).astype(np.float32)
    return cv2.remap(pixels, columns + across, rows + down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def photocopied(pixels, rng):
    grey = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (0, 0), rng.uniform(1, 2))
    return np.repeat(255 * (grey > np.quantile(grey[80:180, 85:165], rng.uniform(0.25, 0.5)))[..., None], 3, axis=2)


def spun(pixels, rng):
    """As when the camera turns about a point beside the face."""
    centre, turn = (float(rng.uniform(0, 250)), 260.0), rng.uniform(4, 7)
    turns = (cv2.getRotationMatrix2D(centre, angle, 1) for angle in np.linspace(-turn, turn, 21))
    return np.mean([cv2.warpAffine(pixels, each, pixels.shape[1::-1]) for each in turns], axis=0)


def zoomed(pixels, rng):
    reach = rng.uniform(0.2, 0.35)
    zooms = (cv2.getRotationMatrix2D((125, 125), 0, scale) for scale in np.linspace(1 - reach, 1 + reach, 21))
    return np.mean([cv2.warpAffine(pixels, each, pixels.shape[1::-1]) for each in zooms], axis=0)


def halftoned(pixels, rng):
    """As in a newspaper."""
    rows, columns = np.indices(pixels.shape[:2]) * rng.uniform(0.6, 1)
    screen = 127 + 60 * (np.cos(rows + columns) + np.cos(rows - columns))
    return np.repeat(255 * (cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) > screen)[..., None], 3, axis=2)


def smoothed(pixels, rng):
    """As by a phone's noise reduction at night."""
    return cv2.medianBlur(pixels, 2 * int(rng.integers(5, 9)) + 1)


def rippled(pixels, rng):
    rows, columns = np.indices(pixels.shape[:2], np.float32)
    across = np.float32(rng.uniform(4, 7)) * np.sin(rows * np.float32(rng.uniform(0.3, 0.6)))
    return cv2.remap(pixels, columns + across, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def fenced(pixels, rng):
    """As behind a wire fence."""
    rows, columns = np.indices(pixels.shape[:2])
    mesh, start = rng.integers(16, 24), rng.integers(0, 24)
    wire = ((rows + columns + start) % mesh < 4) | ((rows - columns) % mesh < 4)
    return np.where(wire[..., None], 200, cv2.GaussianBlur(pixels, (0, 0), 1.5))


def posterised(pixels, rng):
    step = int(rng.integers(70, 110))
    return cv2.GaussianBlur(pixels, (0, 0), 2) // step * step + step // 3


def combed(pixels, rng):
    """As a still from interlaced video of something that moves."""
    rows = np.arange(len(pixels))[:, None, None] // 2 % 2
    return np.where(rows, pixels, np.roll(pixels, int(rng.integers(8, 16)), axis=1))


def swirled(pixels, rng):
    rows, columns = np.indices(pixels.shape[:2], np.float32) - 125
    places = (
        (columns + 1j * rows) * np.exp(1j * rng.uniform(0.9, 1.5) * np.exp(-np.hypot(rows, columns) / 40)) + 125 + 125j
    )
    return cv2.remap(pixels, places.real.astype(np.float32), places.imag.astype(np.float32), cv2.INTER_LINEAR)


def bloomed(pixels, rng):
    """As through a greasy lens, where the lights spread."""
    return cv2.dilate(pixels, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(rng.integers(7, 12)),) * 2))


def scratched(pixels, rng):
    """As a worn print."""
    pixels = cv2.GaussianBlur(pixels, (0, 0), 1.2)
    for _ in range(70):
        cv2.line(pixels, *rng.integers(0, len(pixels), (2, 2)).tolist(), (235, 230, 220), 1, cv2.LINE_AA)
    return pixels


def fringed(pixels, rng):
    """As when a print's three colours are out of register."""
    reach = int(rng.integers(5, 10))
    return np.dstack([np.roll(pixels[..., colour], (colour - 1) * reach, (0, 1)) for colour in range(3)])


def sharpened(pixels, rng):
    """As a tiny picture that was enlarged and then sharpened hard."""
    small = cv2.resize(pixels, None, fx=(scale := rng.uniform(0.14, 0.22)), fy=scale, interpolation=cv2.INTER_AREA)
    large = cv2.resize(small, pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC).astype(np.float32)
    return large + 3 * (large - cv2.GaussianBlur(large, (0, 0), 4))


FOR_TUNING = (shaken_sideways, pixelated, doubled, striped, frosted, photocopied, zoomed, posterised, combed, bloomed)
HELD_OUT = (spun, halftoned, smoothed, rippled, fenced, swirled, scratched, fringed, sharpened)


def damaged(pixels, damage, seed):
    spoilt = np.clip(damage(pixels, np.random.default_rng(seed)), 0, 255).astype(np.uint8)
    Image.fromarray(spoilt).save(file := io.BytesIO(), "JPEG", quality=85)
    return np.asarray(Image.open(file))
