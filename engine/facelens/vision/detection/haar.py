"""The built-in proposer, which needs no download: OpenCV's Haar cascade."""

from pathlib import Path
from queue import Empty, SimpleQueue

import cv2
import numpy as np

from facelens.vision.faces import Detection, detection_from_box

# Where a face's box (x, y, width, height) lies in a hit, as fractions of its side.
_BOX = np.array([0.12, 0.01, 0.76, 0.98])
# So many overlapping hits make a face as likely as not.
_EVEN_ODDS = 6
# Small pictures are searched in finer steps, which large ones have no time for.
_SMALL_PICTURE = 300


class Haar:
    """Sees frontal faces of 20 pixels and more that are within 20° of upright."""

    identity = "haar/1"
    title = "Built-in detector"
    turns = (90, 270, 180, 30, 330)

    def __init__(self) -> None:
        # A cascade keeps the picture that it works on, so each running call needs its own.
        self._idle: SimpleQueue[cv2.CascadeClassifier] = SimpleQueue()

    def propose(self, pixels: np.ndarray, faintest: float | None = None) -> list[Detection]:
        """It gives every hit, however faint."""
        try:
            cascade = self._idle.get_nowait()
        except Empty:
            cascade = _load()
        step = 1.08 if max(pixels.shape) <= _SMALL_PICTURE else 1.15
        hits, votes = cascade.detectMultiScale2(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), step, 1, minSize=(20, 20))
        self._idle.put(cascade)
        # OpenCV's threads report in any order.
        found = sorted(zip(np.reshape(hits, (-1, 4)).tolist(), np.ravel(votes).tolist(), strict=True))
        return [
            detection_from_box(tuple((_BOX * side + (x, y, 0, 0)).tolist()), count / (count + _EVEN_ODDS))
            for (x, y, side, _), count in found
        ]


def _load() -> "cv2.CascadeClassifier":
    # Through memory, since OpenCV cannot open paths with accents on Windows.
    text = Path(cv2.data.haarcascades, "haarcascade_frontalface_alt2.xml").read_text(encoding="utf-8")
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    cascade = cv2.CascadeClassifier()
    cascade.read(storage.getFirstTopLevelNode())
    return cascade
