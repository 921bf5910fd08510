"""A room with a face that stays put: a portrait on the wall, or someone who sits very still."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tests.support.camera import CheapCamera

_PASSING_SECONDS = 3


@dataclass
class Room:
    """`subject` and `passer` are each a photo's pixels and its face's detection.

    The passer walks in front of the subject again and again, with a shadow, while the light drifts and the camera may
    tremble. A sitter sways by `sway` of the face's side, and `blinks` every four seconds. The rest is drawn by `seed`.
    """

    subject: tuple
    passer: tuple
    seed: int = 0
    sway: float = 0
    blinks: bool = False
    side: float | None = None
    seconds: float = 24
    size: tuple = (400, 240)
    rate: int = 10

    def __post_init__(self):
        random = np.random.default_rng(self.seed)
        self.side = self.side or random.uniform(36, 100)
        self.place = np.array(self.size) * random.uniform((0.35, 0.4), (0.65, 0.5))
        self.shake = random.choice([0, 0, random.uniform(0.3, 1.5)])
        self.camera = CheapCamera(random, self.size, self.rate)
        self._first_pass = random.uniform(0.5, 4)
        self._phases = random.uniform(0, 2 * np.pi, 2)
        tiles = random.integers(50, 170, (10, 16, 3), np.uint8)
        self._wall = cv2.resize(tiles, self.size, interpolation=cv2.INTER_NEAREST).astype(np.float32)

    def frames(self):
        return self.camera.film(self._scene, self.seconds)

    def _scene(self, time):
        pixels = self._wall.copy()
        offset = self.sway * self.side * np.sin(np.array([1.1, 0.7]) * time + self._phases)
        blinking = self.blinks and time % 4 > 3.75
        self._paste(pixels, _eyes_shut(*self.subject) if blinking else self.subject, self.place + offset, self.side)
        share = (time - self._first_pass) % 7 / _PASSING_SECONDS
        if time >= self._first_pass and share < 1:
            x = (1.4 * share - 0.2) * self.size[0]
            shadow = 1 - 0.35 * np.exp(-(((np.arange(self.size[0]) - x - 90) / 30) ** 2))
            pixels *= shadow[:, None].astype(np.float32)
            self._paste(pixels, self.passer, (x, self.place[1] + 10 * math.sin(6 * time)), 1.2 * self.side)
        pixels *= np.float32(0.85 + 0.2 * math.sin(time / 3))
        tremble = self.shake * np.sin(np.array([9.1, 7.3]) * time)
        return cv2.warpAffine(pixels, np.c_[np.eye(2), tremble], self.size, borderMode=cv2.BORDER_REFLECT)

    def _paste(self, canvas, photo, centre, side):
        pixels, found = photo
        matrix = cv2.getRotationMatrix2D(found.centre, 0, side / found.side)
        matrix[:, 2] += centre - found.centre
        smooth = cv2.GaussianBlur(pixels, None, 0.4 * found.side / side).astype(np.float32)
        oval = np.zeros(pixels.shape[:2], np.float32)
        cv2.ellipse(oval, (found.centre, (1.2 * found.side, 1.7 * found.side), 0), 1, -1)
        face, opacity = (cv2.warpAffine(each, matrix, self.size) for each in (smooth, oval))
        canvas[:] = cv2.blendLinear(face, canvas, opacity, 1 - opacity)


def _eyes_shut(pixels, found):
    lids = np.zeros(pixels.shape[:2], np.uint8)
    for eye in found.landmarks[:2]:
        cv2.ellipse(lids, (eye, (0.17 * found.side, 0.075 * found.side), found.angle), 255, -1)
    return cv2.inpaint(pixels, lids, 3, cv2.INPAINT_TELEA), found
