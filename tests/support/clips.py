"""Video composed from ORL's faces, so that who is where is known for every frame."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from facelens.video.frames import Frame
from facelens.vision.photos import read_photo
from facelens.workflows.enroll import enroll
from tests.support.data import SHARED

_libraries = {}


@dataclass
class Actor:
    """ORL's `person` from `start` until `end`. Each of `place`, `angle` and `photo` may be a function of the time."""

    person: int
    place: tuple | Callable
    start: float = 0
    end: float = math.inf
    angle: float | Callable = 0
    photo: int | Callable = 2
    scale: float = 1
    disguise: tuple[int, float] | None = None
    """Another person, and how much of their face is mixed in."""

    @property
    def name(self):
        return f"s{self.person}"

    def at(self, field, time):
        value = getattr(self, field)
        return value(time) if callable(value) else value

    def present(self, time):
        return self.start - 1e-6 <= time < self.end - 1e-6


@dataclass
class Clip:
    """Later actors pass in front of earlier ones."""

    orl: object
    actors: list
    seconds: float
    size: tuple = (416, 192)
    rate: int = 20

    def __post_init__(self):
        shades = np.random.default_rng(0).integers(50, 110, (5, 8, 3), np.uint8)
        self._wall = cv2.resize(shades, self.size, interpolation=cv2.INTER_CUBIC)
        self._oval = cv2.blur(
            cv2.ellipse(np.zeros((112, 92), np.float32), (46, 56), (43, 54), 0, 0, 360, 1, -1), (5, 5)
        )

    def pixels(self, time):
        canvas = self._wall.copy()
        for actor in (actor for actor in self.actors if actor.present(time)):
            face = self._face(actor.person, actor.at("photo", time))
            if actor.disguise:
                other, share = self._face(actor.disguise[0], 1), actor.disguise[1]
                face = cv2.addWeighted(face, 1 - share, other, share, 0)
            place, reach = np.array(actor.at("place", time)), 75 * actor.scale
            (left, top), (right, bottom) = np.clip([place - reach, place + reach], 0, self.size).astype(int)
            if (region := canvas[top:bottom, left:right]).size:
                matrix = cv2.getRotationMatrix2D((46, 56), -actor.at("angle", time), actor.scale)
                matrix[:, 2] += place - (left + 46, top + 56)
                face, opacity = (cv2.warpAffine(each, matrix, region.shape[1::-1]) for each in (face, self._oval))
                region[:] = cv2.blendLinear(face, region, opacity, 1 - opacity)
        return canvas

    def _face(self, person, number):
        return read_photo(self.orl / f"s{person}" / f"{number}.pgm").pixels

    def frames(self):
        for number in range(round(self.seconds * self.rate)):
            yield Frame(self.pixels(number / self.rate), number / self.rate)

    def save(self, path):
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), self.rate, self.size)
        for frame in self.frames():
            writer.write(cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2BGR))
        writer.release()
        return path

    def actors_at(self, detection, time):
        """The names of those whose face is at least partly in the detection's middle."""
        return {
            actor.name
            for actor in self.actors
            if actor.present(time) and math.dist(actor.at("place", time), detection.centre) < 45 * actor.scale
        }


def swaying(x, y, reach=12):
    return lambda time: (x + reach * math.sin(2 * time + x), y + reach / 2 * math.cos(3 * time + x))


def enrol_actors(workspace, orl, *people):
    """Start a library with them, from other photos than the one that actors show. Each cast is enrolled only once."""
    key, file = (workspace.models_folder, people), workspace.library.path
    if key in _libraries:
        file.parent.mkdir()
        file.write_bytes(_libraries[key])
        return
    # dlib's weights behind the built-in detector do not clear a library of two's threshold from other photos.
    numbers = (1, 3, 4) if SHARED.is_dir() else (1, 2, 3)
    for person in people:
        enroll(workspace, [orl / f"s{person}" / f"{number}.pgm" for number in numbers], f"s{person}")
    _libraries[key] = file.read_bytes()
