"""The descriptors behind matches."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from facelens.explanation.keypoints.pair import PICTURE_ZOOM, PairMatches, Side
from facelens.features.keypoints.matching import chi_square, euclidean, unpack
from facelens.features.keypoints.ritf import GRID, ritf_descriptors
from facelens.features.keypoints.sift_ritf import FACE_RITF
from facelens.methods.keypoints import SiftRitf
from facelens.methods.keypoints.matches import Outcome

SIFT_WINDOW = 12
"""The side of the square that a SIFT descriptor covers, in units of the keypoint's scale."""

COLUMNS = (
    *(f"{name}_{side}" for side in "ab" for name in ("x", "y", "scale", "direction")),
    *("sift_distance", "ritf_distance", "distance", "outcome", "kind", "chance"),
)

_PATCH_SIDE = 192


@dataclass(frozen=True)
class MatchEnd:
    """One keypoint, turned so that its direction points right.

    `window` is the share of the RGB `patch` that SIFT covers. `sift` is (4, 4, 8), with directions anticlockwise on the
    screen, and `ritf` is (8, 8) if the method uses it.
    """

    patch: np.ndarray
    window: float
    sift: np.ndarray
    ritf: np.ndarray | None


@dataclass(frozen=True)
class MatchDetail:
    """`measure` is what the method goes by. A keypoint that weighs two distances also gives each.

    A face point has a `chance`, which is how often two different people agree as well there.
    """

    ends: tuple[MatchEnd, MatchEnd]
    measure: str
    distances: tuple[float, float] | None
    outcome: Outcome
    chance: float | None = None


def match_detail(matches: PairMatches, index: int) -> MatchDetail:
    method = matches.method
    spacing = method.ritf_options.spacing if isinstance(method, SiftRitf) else 0
    first = _end(matches.sides[0], index, spacing)
    second = _end(matches.sides[1], matches.partner[index], spacing)
    outcome = Outcome(matches.outcome[index])
    if index in matches.points:
        measure = f"Cosine {1 - matches.distance[index]:.2f}"
        return MatchDetail((first, second), measure, None, outcome, float(matches.chance[index]))
    distances = None
    if first.ritf is not None and second.ritf is not None:
        sift = euclidean(first.sift.ravel(), second.sift.ravel())
        distances = float(sift), float(chi_square(first.ritf.ravel(), second.ritf.ravel()))
    measure = method.measure(float(matches.distance[index]))
    return MatchDetail((first, second), measure, distances, outcome)


def match_rows(matches: PairMatches) -> list[list[float | str]]:
    """`COLUMNS` for each match, accepted ones first. Places and scales are in the photos' pixels, angles in degrees."""
    chosen = np.union1d(matches.having(Outcome.ACCEPTED, *matches.method.rejections), matches.points)
    chosen = chosen[np.lexsort((matches.distance[chosen], -matches.outcome[chosen]))]
    ends = list(zip(matches.sides, (chosen, matches.partner[chosen]), strict=True))
    sift = euclidean(*(unpack(side.features["sift"][own]) for side, own in ends))
    ritf = chi_square(*(_ritf(side)[own] for side, own in ends))
    table = np.column_stack([*(_in_photo(side, own) for side, own in ends), sift, ritf, matches.distance[chosen]])
    names = [Outcome(each).name.lower() for each in matches.outcome[chosen]]
    kinds = [
        ("keypoint", "") if math.isnan(each) else ("point", float(f"{each:.2g}")) for each in matches.chance[chosen]
    ]
    return [[*row, name, *kind] for row, name, kind in zip(table.round(4).tolist(), names, kinds, strict=True)]


def _in_photo(side: Side, keypoints: np.ndarray) -> np.ndarray:
    x, y, scale, angle = side.frames[keypoints].T
    centres = side.crop.to_photo(np.column_stack([x, y]))
    tips = side.crop.to_photo(np.column_stack([x + scale * np.cos(angle), y + scale * np.sin(angle)]))
    arrows = (tips - centres) @ (1, 1j)
    return np.column_stack([centres, np.abs(arrows), np.angle(arrows, deg=True) % 360])


def _ritf(side: Side) -> np.ndarray:
    """Worked out here for a method that does without it."""
    if "ritf" in side.features:
        return unpack(side.features["ritf"])
    return ritf_descriptors(side.crop.grey()[None], side.frames, np.zeros(len(side.frames), int), FACE_RITF)


def _end(side: Side, keypoint: int, spacing: float) -> MatchEnd:
    x, y, scale, angle = side.frames[keypoint].tolist()
    reach = max(GRID * spacing, SIFT_WINDOW * scale)
    centre = np.array([x, y]) * PICTURE_ZOOM
    matrix = cv2.getRotationMatrix2D(centre, math.degrees(angle), _PATCH_SIDE / (reach * PICTURE_ZOOM))
    matrix[:, 2] += _PATCH_SIDE / 2 - centre
    patch = cv2.warpAffine(side.picture, matrix, (_PATCH_SIDE, _PATCH_SIDE), borderMode=cv2.BORDER_REPLICATE)
    sift = unpack(side.features["sift"][keypoint]).reshape(4, 4, 8)
    ritf = unpack(side.features["ritf"][keypoint]).reshape(GRID, GRID) if "ritf" in side.features else None
    return MatchEnd(patch, SIFT_WINDOW * scale / reach, sift, ritf)
