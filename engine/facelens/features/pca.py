"""Principal components, on NumPy or CuPy."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from facelens.compute.device import array_module


@dataclass(frozen=True, eq=False)
class Pca:
    """`axes` (values, components) are orthonormal, in order of falling `variances`."""

    mean: Any
    axes: Any
    variances: Any

    def project(self, vectors: Any) -> Any:
        return (vectors - self.mean) @ self.axes


def fit_pca(vectors: Any, share: float, most: int | None = None) -> Pca:
    """The fewest components, and at least one, that hold `share` of the variance of `vectors` (n, values)."""
    xp = array_module(vectors)
    mean = vectors.mean(axis=0)
    centred = vectors - mean
    # Turk and Pentland: with fewer faces than values, the faces' own Gram matrix has the same eigenvalues.
    few = len(vectors) < vectors.shape[1]
    energies, axes = xp.linalg.eigh((centred @ centred.T if few else centred.T @ centred).astype(np.float64))
    energies = xp.maximum(energies[::-1], 0)
    axes = axes[:, ::-1]
    wanted = int((xp.cumsum(energies) < share * energies.sum()).sum()) + 1
    count = max(1, min(wanted, most or wanted, int((energies > 1e-6 * energies[0]).sum())))
    axes = axes[:, :count].astype(vectors.dtype)
    if few:
        axes = centred.T @ axes
        axes /= xp.maximum(xp.linalg.norm(axes, axis=0), 1e-30)
    return Pca(mean, xp.ascontiguousarray(axes), energies[:count] / len(vectors))


def damping(vectors: Any, strength: float) -> Any:
    """The (values, values) matrix that shrinks the directions in which `vectors` spread, and leaves the others alone.

    A direction with the share s of their energy is divided by the root of 1 + `strength` × s.
    """
    xp = array_module(vectors)
    energies, axes = xp.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    shares = xp.maximum(energies, 0) / max(float(energies.sum()), 1e-30)
    return ((axes / xp.sqrt(1 + strength * shares)) @ axes.T).astype(vectors.dtype)
