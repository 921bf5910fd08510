"""Whether a face moves as one flat surface or as a head, and whether it has turned."""

import math
from collections import deque
from statistics import median

import numpy as np

from facelens.video.frames import Frame
from facelens.video.surface import LOST_CORRELATION, SMALLEST_SIDE, Fit, Surface
from facelens.video.tracks import TrackedFace

# A face is fitted often at first, and seldom once it has stayed for long without telling.
_EARLY_FITS = 40
_EARLY_SECONDS = 0.15
_LATER_SECONDS = 0.6

# A flat view is foreshortened, and its points lie off the plane by less than this share of that. A head that turns so
# far leaves more.
_LEAST_STRETCH = 0.02
_FLAT_RESIDUAL_SHARE = 0.08
_FLAT_CORRELATION = 0.75
_FLAT_CORRELATION_LOSS = 0.08
# The camera's noise is taken off first. It is a little more than the least residual so far, up to a limit.
_NOISE_OVER_LEAST = 1.2
_MOST_NOISE = 0.004
# No print, however bent or dazzled, is so far off the plane or so unlike itself.
_SOLID_RESIDUAL = 0.012
_SOLID_CORRELATION = 0.7
_ENOUGH_VIEWS = 3
_SETTLED_VIEWS = 6

# How far the nose must travel, in distances between the eyes. It is a turn of about 25°.
_TURN = 0.22
# From here on a head is seen from its side, which is nearly flat, and its landmarks are unsteady.
_SIDE_ON = 0.4
_STEADYING_FRAMES = 3
# The distance between the eyes, over that to the mouth. A picture that is tilted so steeply fools the landmarks.
_NARROWEST = 0.75


class DepthCheck:
    """For one track. A face that only moves about, without turning or tilting, is neither `flat` nor `solid`."""

    def __init__(self) -> None:
        self._surface: Surface | None = None
        self._flat_views = 0
        self._solid_views = 0
        self._fits = 0
        self._least_residual = _MOST_NOISE
        self._best_correlation = 0.0
        self._due = -np.inf
        self._noses: deque[float] = deque(maxlen=_STEADYING_FRAMES)
        self._leftmost = np.inf
        self._rightmost = -np.inf

    @property
    def flat(self) -> bool:
        return self._flat_views >= _ENOUGH_VIEWS and not self.solid

    @property
    def solid(self) -> bool:
        return self._solid_views >= _ENOUGH_VIEWS and self._solid_views > 2 * self._flat_views

    @property
    def turned(self) -> bool:
        """The landmarks say so, and the pixels agree that no flat picture did it."""
        return self.solid and self._rightmost - self._leftmost >= _TURN

    def due(self, face: TrackedFace, now: float) -> bool:
        settled = self.solid and self._solid_views >= _SETTLED_VIEWS
        return face.sure and face.detection.side >= SMALLEST_SIDE and now >= self._due - 0.01 and not settled

    def fit(self, face: TrackedFace, frame: Frame, eager: bool) -> None:
        """It is `eager` while the person is asked to turn."""
        self._fits += 1
        self._due = frame.time + (_EARLY_SECONDS if eager or self._fits < _EARLY_FITS else _LATER_SECONDS)
        fit = self._surface.fit(frame.pixels, face.detection) if self._surface else None
        if fit:
            side_on = abs(_nose_offset(face.detection.landmarks)) >= _SIDE_ON
            self._flat_views += self._shows_tilted_plane(fit) and not side_on
            self._solid_views += fit.residual > _SOLID_RESIDUAL or fit.correlation < _SOLID_CORRELATION
        if fit is None or (fit.correlation < LOST_CORRELATION and self.solid):
            self._surface = Surface(frame.pixels, face.detection)

    def _shows_tilted_plane(self, fit: Fit) -> bool:
        self._least_residual = min(self._least_residual, fit.residual)
        self._best_correlation = max(self._best_correlation, fit.correlation)
        relief = math.sqrt(max(fit.residual**2 - (_NOISE_OVER_LEAST * self._least_residual) ** 2, 0))
        unchanged = fit.correlation >= max(_FLAT_CORRELATION, self._best_correlation - _FLAT_CORRELATION_LOSS)
        return unchanged and fit.stretch >= _LEAST_STRETCH and relief <= _FLAT_RESIDUAL_SHARE * fit.stretch

    def follow_nose(self, face: TrackedFace) -> None:
        if face.sure and _breadth(face.detection.landmarks) >= _NARROWEST:
            self._noses.append(min(max(_nose_offset(face.detection.landmarks), -_SIDE_ON), _SIDE_ON))
        if len(self._noses) == _STEADYING_FRAMES:
            self._leftmost = min(self._leftmost, median(self._noses))
            self._rightmost = max(self._rightmost, median(self._noses))


def _nose_offset(landmarks: np.ndarray) -> float:
    """From the line between the eyes' middle and the mouth's, along the eyes. Tilting a picture leaves it as it is."""
    points = landmarks @ (1, 1j)
    eyes = points[:2].mean()
    down = np.conj(points[3:].mean() - eyes)
    return float(((points[2] - eyes) * down).imag / (((points[1] - points[0]) * down).imag or 1))


def _breadth(landmarks: np.ndarray) -> float:
    height = math.dist(landmarks[:2].mean(axis=0), landmarks[3:].mean(axis=0))
    return math.dist(landmarks[0], landmarks[1]) / (height or 1)
