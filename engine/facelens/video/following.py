"""Following a face from one frame to the next by its pixels, for a tenth of what the detector costs."""

from dataclasses import dataclass

import cv2
import numpy as np

from facelens.vision.faces import Detection

STEADY = 0.9
"""From this correlation on, a face is the one from the frame before. Under it, only the embedder can tell."""

# In pixels of the view, where the face is `_FACE` tall. The patch leaves out the outline, which all heads share.
_FACE = 36
_VIEW = 56
CORE = _ROWS, _COLUMNS = slice(16, 42), slice(17, 39)


@dataclass(frozen=True, eq=False)
class Patch:
    """The fine pattern of the eyes, nose and mouth at `detection`."""

    detection: Detection
    pattern: np.ndarray

    @classmethod
    def at(cls, pixels: np.ndarray, detection: Detection) -> "Patch":
        return cls(detection, surroundings(pixels, detection)[CORE])

    def find(self, pixels: np.ndarray, near: Detection | None = None) -> "Patch":
        """The patch of RGB `pixels` that is most like this one, within a third of a face of `near` or its own place."""
        near = near or self.detection
        view, to_frame = _view(pixels, near)
        scores = cv2.matchTemplate(view, self.pattern, cv2.TM_CCOEFF_NORMED)
        x, y = cv2.minMaxLoc(scores)[3]
        shift = (_peak(scores[y], x) - _COLUMNS.start, _peak(scores[:, x], y) - _ROWS.start)
        return Patch.at(pixels, near.moved(1, (to_frame @ shift).tolist()))

    def follow(self, pixels: np.ndarray) -> "Patch | None":
        """This patch in the next frame, unless the face has changed abruptly or gone."""
        found = self.find(pixels)
        return found if self.correlation(found) >= STEADY else None

    def correlation(self, other: "Patch") -> float:
        lengths = float(np.linalg.norm(self.pattern) * np.linalg.norm(other.pattern))
        return float(np.vdot(self.pattern, other.pattern)) / (lengths or 1)


def surroundings(pixels: np.ndarray, detection: Detection) -> np.ndarray:
    """The fine pattern of the head, whose `CORE` is the patch."""
    return _view(pixels, detection)[0]


def in_view(detection: Detection) -> np.ndarray:
    """Its landmarks, in pixels of its `surroundings`."""
    return detection.mapped(_to_doubled_view(detection)).landmarks / 2


def _to_doubled_view(detection: Detection) -> np.ndarray:
    """Warping does not average, so the view is cut at twice its size and halved."""
    matrix = cv2.getRotationMatrix2D(detection.centre, detection.angle, 2 * _FACE / detection.side)
    matrix[:, 2] += _VIEW - detection.centre
    return matrix


def _view(pixels: np.ndarray, detection: Detection) -> tuple[np.ndarray, np.ndarray]:
    """The upright surroundings without their shading, and the (2, 2) matrix from a step there to one in the frame."""
    matrix = _to_doubled_view(detection)
    large = cv2.warpAffine(pixels, matrix, (2 * _VIEW, 2 * _VIEW), borderMode=cv2.BORDER_REPLICATE)
    grey = cv2.pyrDown(cv2.cvtColor(large, cv2.COLOR_RGB2GRAY)).astype(np.float32)
    return grey - cv2.blur(grey, (5, 5)), 2 * cv2.invertAffineTransform(matrix)[:, :2]


def _peak(scores: np.ndarray, index: int) -> float:
    """The top of the parabola through the best score and its neighbours."""
    if not 0 < index < len(scores) - 1:
        return index
    before, best, after = scores[index - 1 : index + 2].tolist()
    return index + (after - before) / (2 * (2 * best - before - after) + 1e-9)
