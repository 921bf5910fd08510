"""Pictures of the steps from a face to its principal components."""

import numpy as np

from facelens.features.wavelets import wavelet_bands
from facelens.methods.base import Features
from facelens.methods.trained.face_space import FaceSpace
from facelens.methods.trained.inquiry import stretched
from facelens.progress import Insight

_EIGENFACES = 7
_REBUILT = 7


def wavelet_steps(grey: np.ndarray, levels: int, features: Features) -> Insight:
    found = wavelet_bands(grey, levels)
    pictures = {"The crop": grey}
    pictures |= {f"Low band {level}": stretched(bands.low) for level, bands in enumerate(found, 1)}
    pictures["Dropped"] = stretched(np.abs(found[-1][1:]).sum(axis=0))
    note = "Each level drops the finest detail."
    if "edges" in features:
        pictures |= {"Evened": stretched(features["low"]), "Edges": stretched(features["edges"].sum(axis=0))}
        note += " The halves are then evened out, and edges are added."
    return Insight("The wavelet band", pictures, note=note)


def eigenfaces(
    space: FaceSpace, shape: tuple[int, ...], count: int, vector: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    """The mean face and the first eigenfaces. With a face's `vector`, the captions say how much it has of each."""
    axes = space.axes.T[:count]
    captions = [str(number) for number in range(1, len(axes) + 1)]
    if vector is not None:
        captions = [
            f"{number}: {weight:+.2f}" for number, weight in zip(captions, axes @ (vector - space.mean), strict=True)
        ]
    return {caption: _band(each, shape) for caption, each in zip(["Mean", *captions], [space.mean, *axes], strict=True)}


def components(space: FaceSpace, shape: tuple[int, ...], vector: np.ndarray) -> list[Insight]:
    total = space.axes.shape[1]
    weights = (vector - space.mean) @ space.axes
    counts = np.unique(np.geomspace(1, total, _REBUILT).round().astype(int))
    rebuilt = {str(count): _band(space.mean + space.axes[:, :count] @ weights[:count], shape) for count in counts}
    held = weights @ weights / max(float(np.square(vector - space.mean).sum()), 1e-12)
    return [
        Insight(
            f"The first of {total} eigenfaces",
            eigenfaces(space, shape, _EIGENFACES, vector),
            note="Each caption says how much of it this face has.",
        ),
        Insight(
            "The face rebuilt from more and more of them",
            rebuilt | {"Itself": _band(vector, shape)},
            note=f"Together they hold {held:.0%} of what sets it apart from the mean.",
        ),
    ]


def _band(vector: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The band of brightness, which comes first."""
    return stretched(vector[: np.prod(shape)].reshape(shape))
