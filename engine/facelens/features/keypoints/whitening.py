"""What `scripts/point_whitening` has learnt about the points of a face, and ships in the resources."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from facelens.features.keypoints.face_points import Descriptors
from facelens_resources import resource

WEIGHTS = "point_whitening.npz"
ALPHAS = np.linspace(0, 1, 6)
"""The weights of SIFT against RITF at which different people's agreement was measured."""

_MOST_DEVIATIONS = 1.0


@dataclass(frozen=True, eq=False)
class Whitening:
    """For one kind of descriptor. Each point has a `mean` (values,) and `axes` (values, components) of its own.

    The axes even out what varies between photos of one person. Pose, light and blur also move all points together, and
    would make strangers of one kind agree everywhere. So the whole face, less its `centre`, is evened out along the
    `common` directions (directions, points × components), in which faces spread by `deviations`.
    """

    mean: np.ndarray
    axes: np.ndarray
    centre: np.ndarray
    common: np.ndarray
    deviations: np.ndarray

    def __call__(self, descriptors: np.ndarray, shown: np.ndarray) -> np.ndarray:
        """From (points, shifts, values), unshifted first, to unit vectors. Points that are not `shown` are zeros."""
        vectors = along_axes(descriptors, self.mean, self.axes) - self.centre[:, None]
        vectors *= shown[:, None, None]
        along = self.common @ vectors[:, 0].ravel()
        # A profile or a blurred face lies far out, so what is kept also levels off.
        kept = _MOST_DEVIATIONS * np.tanh(along / self.deviations / _MOST_DEVIATIONS) * self.deviations[-1]
        shared = (along - kept) @ self.common
        return _unit(vectors - shared.reshape(len(vectors), 1, -1)) * shown[:, None, None]


@dataclass(frozen=True, eq=False)
class PointModel:
    """`usual` and `spread` (alphas, points) are the mean and the deviation of two different people's agreement."""

    sift: Whitening
    ritf: Whitening
    usual: np.ndarray
    spread: np.ndarray

    def whitened(self, descriptors: Descriptors, shown: np.ndarray) -> np.ndarray:
        """(points, shifts, components): SIFT's unit vector, then RITF's."""
        return np.concatenate([self.sift(descriptors.sift, shown), self.ritf(descriptors.ritf, shown)], axis=-1)

    def weights(self, alpha: float) -> np.ndarray:
        """Of each component, in the dot product that is two points' agreement."""
        return np.repeat(np.array([alpha, 1 - alpha], np.float32), [self.sift.axes.shape[2], self.ritf.axes.shape[2]])

    def strangers(self, alpha: float) -> tuple[np.ndarray, np.ndarray]:
        """`usual` and `spread` at any α."""
        shares = np.maximum(1 - np.abs(ALPHAS - alpha) / (ALPHAS[1] - ALPHAS[0]), 0)
        return shares @ self.usual, shares @ self.spread

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {"usual": self.usual, "spread": self.spread}
        for kind in Descriptors._fields:
            arrays |= {f"{kind}.{key}": values for key, values in vars(getattr(self, kind)).items()}
        return arrays


@cache
def point_model() -> PointModel:
    with np.load(resource(WEIGHTS)) as file:
        arrays = {key: values.astype(np.float32) for key, values in file.items()}
    sift, ritf = (
        Whitening(*(arrays[f"{kind}.{key}"] for key in Whitening.__annotations__)) for kind in Descriptors._fields
    )
    return PointModel(sift, ritf, arrays["usual"], arrays["spread"])


def along_axes(descriptors: np.ndarray, mean: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """From (points, any, values) to unit vectors (points, any, components)."""
    return _unit((descriptors - mean[:, None]) @ axes)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
