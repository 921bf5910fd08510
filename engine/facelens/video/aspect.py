"""Frames that a recorder stored at half their width, with no flag to say so."""

import hashlib
import re
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from statistics import median

import cv2
import numpy as np

from facelens.errors import UsageError
from facelens.video.source_settings import changing_settings, read_settings
from facelens.video.sources import Source, Stream, VideoFile
from facelens.vision.faces import Detection
from facelens.vision.quality import pose

AS_STORED = "auto"
USUAL_ASPECTS = ("16:9", "4:3")

# The detector draws a frontal face 0.76 times as wide as high, and about 0.55 in a half-width frame.
_SQUEEZED = 0.64
_FRONTAL = 0.15
_CONFIDENT = 0.6
_FEWEST_FACES = 5
# No frame that is wider than this is half of a usual one.
_WIDEST_HALF = 1.15


def aspect_ratio(aspect: str) -> float | None:
    """Width over height, from such as "16:9" or "1.78". None for the shape in which the frames are stored."""
    if aspect == AS_STORED:
        return None
    parts = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*(?:[:/x×]\s*([1-9]\d*(?:\.\d+)?)\s*)?", aspect.replace(",", "."))
    if not parts or not 0.25 <= (ratio := float(parts[1]) / float(parts[2] or 1)) <= 4:
        raise UsageError(f"“{aspect}” is no aspect. Write one between 1:4 and 4:1, such as 16:9, or {AS_STORED}.")
    return ratio


class Stretch:
    """Gives a source's frames their `aspect`. Unless one is chosen, it is the one that was last chosen for the source.

    The files of one folder that have one size count as one source, since they come from one recorder.
    """

    def __init__(self, source: Source, aspect: str | None = None) -> None:
        self._place = _place(source)
        self._key = ""
        self.aspect: str | None = None
        if aspect is not None:
            self.choose(aspect)

    def choose(self, aspect: str) -> None:
        """It is remembered with the next frame."""
        aspect_ratio(aspect)
        self.aspect = aspect
        self._key = ""

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        height, width = pixels.shape[:2]
        if not self._key:
            self._key = hashlib.sha256(ascii((self._place, width, height)).encode()).hexdigest()[:16]
            self._recall()
        if (ratio := aspect_ratio(self.aspect or AS_STORED)) is None:
            return pixels
        return cv2.resize(pixels, (max(width, round(height * ratio)), max(height, round(width / ratio))))

    def _recall(self) -> None:
        known = read_settings().aspects.get(self._key, AS_STORED)
        if self.aspect not in (None, known):
            with changing_settings() as settings:
                settings.aspects[self._key] = self.aspect or AS_STORED
        self.aspect = self.aspect or known


def _place(source: Source) -> str:
    """What stays the same when the source is saved under a name."""
    if isinstance(source, VideoFile):
        return str(source.path.absolute().parent)
    return (Stream.at(source.address) if isinstance(source, Stream) else replace(source, label="")).title


class SqueezeCheck:
    """Tells from the shape of the faces that the frames need stretching."""

    def __init__(self) -> None:
        self.suggestion: str | None = None
        self._shapes: deque[float] = deque(maxlen=60)
        self._size = (0, 0)

    def see(self, proposals: Iterable[Detection], size: tuple[int, int]) -> None:
        if size != self._size:
            self._size = size
            self.suggestion = None
            self._shapes.clear()
        if (shape := size[0] / size[1]) > _WIDEST_HALF:
            return
        clear = (each for each in proposals if each.confidence > _CONFIDENT and abs(pose(each)[0]) < _FRONTAL)
        self._shapes.extend(each.box[2] / each.box[3] for each in clear)
        squeezed = len(self._shapes) >= _FEWEST_FACES and median(self._shapes) < _SQUEEZED
        nearest = min(USUAL_ASPECTS, key=lambda aspect: abs((aspect_ratio(aspect) or 0) - 2 * shape))
        self.suggestion = nearest if squeezed else None
