"""A space in which one person's photos lie close together."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType

import numpy as np

from facelens.compute.device import CPU, Device, to_numpy
from facelens.features.pca import Pca, damping, fit_pca
from facelens.methods.trained.classifier import unit

_MOST_COMPONENTS = 250
_EVENING_OF_PEOPLE = 4
_EVENING_OF_FACES = 1.5
# The eigenvectors of more faces take over a second, during which training cannot be cancelled.
_MOST_FACES = 1_200


@dataclass(frozen=True, eq=False)
class FaceSpace:
    """Principal `axes` (values, components), and two matrices over the components.

    `whitening` damps the directions in which one person varies. `evening` then damps those that many people share, such
    as the shade of their hair, which would make some strangers far more alike than others.
    """

    mean: np.ndarray
    axes: np.ndarray
    whitening: np.ndarray
    evening: np.ndarray

    @classmethod
    def fit(
        cls, vectors: np.ndarray, labels: np.ndarray, share: float = 0.98, whiten: bool = True, device: Device = CPU
    ) -> "FaceSpace":
        """With the components that hold `share` of the variance."""
        chosen = sample_of(len(vectors))
        vectors = vectors[chosen]
        labels = labels[chosen]

        def on(xp: ModuleType) -> Pca:
            return Pca(*map(to_numpy, vars(fit_pca(xp.asarray(vectors), share, _MOST_COMPONENTS)).values()))

        pca = device.attempt("PCA", lambda: on(device.xp), lambda: on(np))
        components = pca.project(vectors)
        if not whiten:
            identity = np.eye(components.shape[1], dtype=vectors.dtype)
            return cls(pca.mean, pca.axes, identity, identity)
        people, numbers = np.unique(labels, return_inverse=True)
        members = (numbers == np.arange(len(people))[:, None]).astype(vectors.dtype)
        means = members @ components / members.sum(axis=1, keepdims=True)
        # With one photo each, nothing varies but by rounding, which must not be damped.
        variation = components - means[numbers] if len(labels) > len(people) else 0 * components
        whitening = damping(variation, components.shape[1])
        evening = damping(means @ whitening, _EVENING_OF_PEOPLE * len(people))
        evening = evening @ damping(components @ whitening @ evening, _EVENING_OF_FACES * components.shape[1])
        return cls(pca.mean, pca.axes, whitening, evening)

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> "FaceSpace":
        return cls(arrays["mean"], arrays["axes"], arrays["whitening"], arrays["evening"])

    def arrays(self) -> dict[str, np.ndarray]:
        return dict(vars(self))

    def components(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.mean) @ self.axes @ self.whitening

    def directions(self, vectors: np.ndarray) -> np.ndarray:
        """Unit vectors to measure cosine by. They keep what lies outside the axes, as much of a stranger does."""
        centred = vectors - self.mean
        components = centred @ self.axes
        return unit(centred + (components @ self.whitening @ self.evening - components) @ self.axes.T)


def sample_of(count: int) -> np.ndarray:
    """The indices of as many of `count` faces as statistics are taken from, evenly spread."""
    return np.linspace(0, count - 1, min(count, _MOST_FACES)).round().astype(int)
