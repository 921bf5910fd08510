"""Pictures of the steps between a face and its descriptors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from facelens.features.keypoints.array_sift.pyramid import gaussian_octaves
from facelens.features.keypoints.crop import KeypointCrop
from facelens.features.keypoints.ritf import code_map, smallest_rotations, texture_map
from facelens.features.wavelets import wavelet_bands
from facelens.methods.keypoints import Sift, SiftRitf
from facelens.methods.msift import Msift
from facelens.vision.alignment import Crop
from facelens.vision.faces import Face

_OCTAVES = 3


@dataclass(frozen=True)
class Tile:
    """`values` (rows, columns) run from 0 to 1. They are brightness, unless they are `codes`."""

    title: str
    values: np.ndarray
    codes: bool = False


@dataclass(frozen=True)
class Stage:
    title: str
    explanation: str
    size: tuple[int, int]
    steps: Callable[[np.ndarray, SiftRitf], list[Tile]]

    def tiles(self, face: Face, method: SiftRitf, turn: float = 0.0) -> list[Tile]:
        """With the keypoints and the texture of `method`."""
        return self.steps(KeypointCrop(face, Crop.LOOSE, self.size, turn).grey(), method)


def _signed(values: np.ndarray) -> np.ndarray:
    """Zero is middle grey."""
    return (0.5 + values / (2 * max(np.quantile(np.abs(values), 0.995), 1e-3))).clip(0, 1)


def _differences_of_gaussians(picture: np.ndarray, method: SiftRitf) -> list[Tile]:
    tiles = []
    options = method.sift_options
    octaves = gaussian_octaves(picture[None], options.sigma, options.layers)
    for number, octave in zip(range(_OCTAVES), octaves, strict=False):
        # Extrema are sought in the levels that have a neighbour on both sides. The first octave is of double size.
        for level, values in enumerate(np.diff(octave[:, 0], axis=0)[1:-1], 1):
            sigma = options.sigma * 2 ** (number - 1 + level / options.layers)
            tiles.append(Tile(f"Octave {number + 1}, σ {sigma:.1f}", _signed(values)))
    return tiles


def _texture(picture: np.ndarray, method: SiftRitf) -> list[Tile]:
    options = method.ritf_options
    codes = np.unique(smallest_rotations())
    rank = np.zeros(256)
    rank[codes[np.argsort(np.bitwise_count(codes), kind="stable")]] = np.linspace(0, 1, len(codes))
    pooled = texture_map(picture, options)
    return [
        Tile("The crop", picture / 255),
        *(Tile(f"Codes at radius {radius:.3g}", rank[code_map(picture, radius)], True) for radius in options.radii),
        Tile("Counted and pooled" if options.pooled else "Read as numbers", pooled / max(pooled.max(), 1), True),
    ]


def _wavelets(picture: np.ndarray, _: SiftRitf) -> list[Tile]:
    smoothed = Msift.smoothed(picture)
    levels = list(enumerate(wavelet_bands(smoothed, 2), 1))
    tiles = [Tile("Smoothed", smoothed / 255), *(Tile(f"Low band {level}", bands.low / 255) for level, bands in levels)]
    for level, bands in levels:
        tiles += [Tile(f"{name.title()} {level}", _signed(getattr(bands, name))) for name in bands._fields[1:]]
    return tiles


STAGES = (
    Stage(
        "Difference of Gaussians",
        "A keypoint is a spot that is lighter or darker than all around it, in its own level and the two beside it.",
        Sift.size,
        _differences_of_gaussians,
    ),
    Stage(
        "RITF code map",
        "Each pixel is coded by which of eight around it are brighter. Lighter colours have more of those.",
        Sift.size,
        _texture,
    ),
    Stage(
        "Wavelet bands",
        "MSIFT keeps the low band, and drops the fine detail that an expression changes most.",
        Msift.size,
        _wavelets,
    ),
)
