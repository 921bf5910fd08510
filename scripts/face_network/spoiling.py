"""The ways in which real photos go wrong. Sizes are in pixels of the 112 px aligned crop, times `scale`."""

import cv2
import numpy as np
from numpy.random import Generator


def blurred(picture: np.ndarray, rng: Generator, scale: float = 1) -> np.ndarray:
    return cv2.GaussianBlur(picture, (0, 0), scale * np.exp(rng.uniform(0, np.log(7))))


def shaken(picture: np.ndarray, rng: Generator, scale: float = 1) -> np.ndarray:
    reach, angle = scale * rng.uniform(3, 15), rng.uniform(0, np.pi)
    side = int(reach) + 1
    end = np.array([np.cos(angle), np.sin(angle)]) * reach
    ends = (tuple(np.rint(16 * (side + sign * end)).astype(int)) for sign in (-1, 1))
    kernel = cv2.line(np.zeros((2 * side + 1,) * 2, np.uint8), *ends, 255, 1, cv2.LINE_AA, 4).astype(np.float32)
    return cv2.filter2D(picture, -1, kernel / kernel.sum())


def shrunken(picture: np.ndarray, rng: Generator, scale: float = 1) -> np.ndarray:
    factor = min(1, np.exp(rng.uniform(np.log(10), np.log(50))) / 112 / scale)
    small = cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    return cv2.resize(compressed(small, rng) if rng.random() < 0.5 else small, picture.shape[1::-1])


def dark(picture: np.ndarray, rng: Generator, scale: float = 1) -> np.ndarray:
    gain, gamma = np.exp(rng.uniform(np.log(0.04), np.log(0.45))), rng.uniform(1, 1.7)
    picture = cv2.LUT(picture, (255 * gain * np.linspace(0, 1, 256) ** gamma).astype(np.uint8))
    picture = _with_noise(picture, rng, rng.uniform(0, 8), scale)
    return compressed(picture, rng) if rng.random() < 0.6 else picture


def noisy(picture: np.ndarray, rng: Generator, scale: float = 1) -> np.ndarray:
    return _with_noise(picture, rng, rng.uniform(5, 35), scale)


def washed_out(picture: np.ndarray, rng: Generator, scale: float = 1) -> np.ndarray:
    """Overexposed, or a faded print."""
    gain, lift = (rng.uniform(1.4, 3), 0) if rng.random() < 0.5 else (rng.uniform(0.25, 0.7), rng.uniform(40, 110))
    return cv2.convertScaleAbs(picture, None, gain, lift)


def compressed(picture: np.ndarray, rng: Generator, scale: float = 1) -> np.ndarray:
    return cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(15, 92))])[1], 1)


SPOILERS = {blurred: 0.24, shaken: 0.18, shrunken: 0.2, dark: 0.2, noisy: 0.07, washed_out: 0.07, compressed: 0.04}


def spoilt(picture: np.ndarray, rng: Generator, scale: float = 1) -> np.ndarray:
    for spoil in rng.choice(list(SPOILERS), 1 + (rng.random() < 0.2), replace=False, p=list(SPOILERS.values())):
        picture = spoil(picture, rng, scale)
    return picture


def relit(picture: np.ndarray, rng: Generator) -> np.ndarray:
    """Under other light, through another camera, or on black-and-white film. It leaves the face as easy to know."""
    light = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.07, 3))
    if rng.random() < 0.22:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        light = light if rng.random() < 0.3 else light[[0, 0, 0]]
    picture = cv2.transform(picture, np.diag(light))
    if rng.random() < 0.25:
        shade = np.exp(rng.normal(-0.1, rng.uniform(0.1, 0.5), (rng.integers(2, 4), rng.integers(2, 5), 1)))
        shade = cv2.resize(shade.repeat(3, axis=2).astype(np.float32), picture.shape[1::-1])
        picture = cv2.multiply(picture, shade, dtype=cv2.CV_8U)
    if rng.random() < 0.25:
        amount = rng.uniform(0.3, 1.5)
        picture = cv2.addWeighted(picture, 1 + amount, cv2.blur(picture, (3, 3)), -amount, 0)
    return cv2.LUT(picture, (255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.2))).astype(np.uint8))


def _with_noise(picture: np.ndarray, rng: Generator, strength: float, scale: float) -> np.ndarray:
    """A large face's noise averages out, and a small one's is coarse."""
    side = round(len(picture) / max(1, scale * rng.uniform(0.6, 2.2)))
    noise = rng.standard_normal((side, side, rng.choice([1, 3])), np.float32) * np.ones(3, np.float32) * strength
    return cv2.add(picture, cv2.resize(noise.astype(np.float32), picture.shape[1::-1]), dtype=cv2.CV_8U)
