"""A photo before a camera, seen in perspective: as a print or a screen in a hand, or moulded into a turning head."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from tests.support.camera import CheapCamera

# The photo is laid out with its face upright in the middle, at so many pixels to the face's side.
_TEXELS = 160
_HALF = 1.5


@dataclass
class Held:
    """Lengths are in sides of the face, which is `side` pixels tall. Whatever is not given is drawn by the `seed`.

    `tilt` is in degrees each way. With `relief`, the photo is moulded into a head, which turns and does not glare.
    """

    pixels: np.ndarray
    detection: object
    seed: int = 0
    side: float | None = None
    tilt: float | None = None
    bend: float | None = None
    relief: bool = False
    seconds: float = 4
    size: tuple = (480, 360)
    rate: int = 15

    def __post_init__(self):
        self._random = random = np.random.default_rng(self.seed)
        self.side = self.side or random.uniform(100, 170)
        self.tilt = random.uniform(15, 35) if self.tilt is None else self.tilt
        # Two in five are screens, which are stiff. A print sags by up to a tenth of its width.
        sag = random.uniform(-0.12, 0.12) * (random.random() > 0.4)
        self.bend = sag if self.bend is None else self.bend
        self._focal = random.uniform(450, 1100)
        self._extent = random.uniform((0.65, 0.8), (1.3, 1.45))
        self._axes = random.permutation([1, random.uniform(0.2, 1)]) if not self.relief else np.array([0.25, 1])
        self._speeds = random.uniform(1.2, 3, 8)
        self._phases = random.uniform(0, 2 * np.pi, 8)
        self._glare = 0 if self.relief else random.choice([0, random.uniform(30, 130)], p=[0.3, 0.7])
        self._camera = CheapCamera(random, self.size, self.rate)
        self._shake = random.uniform(0.003, 0.015)
        self._gain = random.uniform(0.55, 1.1)
        self._wall = cv2.resize(random.integers(40, 170, (12, 16, 3), np.uint8), self.size).astype(np.float32)
        self._lay_out()

    def frames(self):
        return self._camera.film(self._filmed, self.seconds)

    def _lay_out(self):
        found = self.detection
        matrix = cv2.getRotationMatrix2D(found.centre, found.angle, _TEXELS / found.side)
        matrix[:, 2] += _HALF * _TEXELS - found.centre
        size = (round(2 * _HALF * _TEXELS),) * 2
        self._texture = cv2.warpAffine(self.pixels, matrix, size, borderValue=(235, 235, 230)).astype(np.float32)
        self._nose = found.mapped(matrix).landmarks[2] / _TEXELS - _HALF

    def _height(self, x, y, flex):
        """Towards the camera. A head's cheeks fall away by a quarter of its height, and its nose stands out a ninth."""
        if not self.relief:
            return self.bend * flex * x**2
        nose = np.exp(-(((x - self._nose[0]) / 0.085) ** 2) - ((y - self._nose[1] + 0.02) / 0.13) ** 2)
        return 0.4 * np.exp(-((x / 0.42) ** 2) - (y / 0.8) ** 2) + 0.11 * nose - 0.3

    def _filmed(self, time):
        wave = np.sin(self._speeds * time + self._phases)
        # A head starts by facing the camera.
        swing = np.sin(self._speeds[:2] * max(time - 0.5, 0)) if self.relief else wave[:2]
        angles = np.append(self.tilt * self._axes * swing, 8 * wave[2]) + self._random.normal(0, 0.4, 3)
        turn = Rotation.from_euler("xyz", angles, degrees=True).as_matrix().astype(np.float32)
        jolt = self._random.normal(0, self._shake, 2)
        distance = self._focal / self.side * (0.93 + 0.07 * wave[5])
        centre = np.append(np.array([0.45, 0.15]) * wave[3:5] + jolt, distance).astype(np.float32)
        x, y = self._hits(turn, centre, 1 + 0.3 * wave[6])
        seen = cv2.remap(self._texture, (x + _HALF) * _TEXELS, (y + _HALF) * _TEXELS, cv2.INTER_LINEAR)
        spot = np.exp(-((x - angles[1] / 20 - 0.4 * wave[7]) ** 2 + 0.3 * (y + angles[0] / 20) ** 2) / 0.15)
        seen = seen * np.float32(self._gain * (0.6 + 0.4 * turn[2, 2])) + (self._glare * spot)[..., None].astype("f")
        if self.relief:
            inside = (x / 0.5) ** 2 + ((y + 0.08) / 0.7) ** 2 < 1
        else:
            inside = (np.abs(x) < self._extent[0]) & (np.abs(y) < self._extent[1])
        blur = np.clip(np.abs(jolt) * self.side / 2, 0.5, 2)
        return cv2.GaussianBlur(np.where(inside[..., None], seen, self._wall), None, blur[0], sigmaY=blur[1])

    def _hits(self, turn, centre, flex):
        """Where on the photo each pixel's ray ends. It is found at half the size, since it is smooth."""
        columns, rows = np.meshgrid(*(np.arange(0.5, length, 2, dtype=np.float32) - length / 2 for length in self.size))
        rays = np.dstack([columns, rows, np.full_like(rows, self._focal)]) @ turn
        eye = -centre @ turn
        slopes = rays[..., :2] / np.maximum(rays[..., 2:], 1)
        depth = np.zeros_like(rows)
        for _ in range(10 if self.relief else 4):
            x, y = np.clip(eye[:2] + slopes * (depth - eye[2])[..., None], -3, 3).transpose(2, 0, 1)
            depth += (0.5 if self.relief else 0.9) * (-self._height(x, y, flex) - depth)
        return cv2.resize(x, self.size), cv2.resize(y, self.size)
