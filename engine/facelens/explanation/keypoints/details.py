"""The descriptors behind matches."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from facelens.explanation.keypoints.pair import PICTURE_ZOOM, PairMatches, Side
from facelens.features.keypoints.matching import chi_square, euclidean, unpack
from facelens.features.keypoints.ritf import GRID, ritf_descriptors
from facelens.features.keypoints.sift_ritf import FACE_RITF
from facelens.methods.keypoints.matches import Outcome

SIFT_WINDOW = 12
"""The side of the square that a SIFT descriptor covers, in units of the keypoint's scale."""

COLUMNS = (
    *(f"{name}_{side}" for side in "ab" for name in ("x", "y", "scale", "direction")),
    *("sift_distance", "ritf_distance", "distance", "outcome"),
)

_PATCH_SIDE = 192


@dataclass(frozen=True)
class MatchEnd:
    """One keypoint, turned so that its direction points right.

    `window` is the share of the RGB `patch` that SIFT covers. `sift` is (4, 4, 8), with directions anticlockwise on the
    screen, and `ritf` is (8, 8).
    """

    patch: np.ndarray
    window: float
    sift: np.ndarray
    ritf: np.ndarray


@dataclass(frozen=True)
class MatchDetail:
    ends: tuple[MatchEnd, MatchEnd]
    sift_distance: float
    ritf_distance: float
    outcome: Outcome


def match_detail(matches: PairMatches, index: int) -> MatchDetail:
    first, second = _end(matches.sides[0], index), _end(matches.sides[1], matches.partner[index])
    sift = euclidean(first.sift.ravel(), second.sift.ravel())
    ritf = chi_square(first.ritf.ravel(), second.ritf.ravel())
    return MatchDetail((first, second), float(sift), float(ritf), Outcome(matches.outcome[index]))


def match_rows(matches: PairMatches) -> list[list[float | str]]:
    """`COLUMNS` for each match, accepted ones first. Places and scales are in the photos' pixels, angles in degrees."""
    chosen = matches.having(Outcome.ACCEPTED, Outcome.MISPLACED, Outcome.AMBIGUOUS)
    chosen = chosen[np.lexsort((matches.distance[chosen], -matches.outcome[chosen]))]
    ends = list(zip(matches.sides, (chosen, matches.partner[chosen]), strict=True))
    sift = euclidean(*(unpack(side.features["sift"][own]) for side, own in ends))
    ritf = chi_square(*(_ritf(side)[own] for side, own in ends))
    table = np.column_stack([*(_in_photo(side, own) for side, own in ends), sift, ritf, matches.distance[chosen]])
    names = [Outcome(each).name.lower() for each in matches.outcome[chosen]]
    return [[*row, name] for row, name in zip(table.round(4).tolist(), names, strict=True)]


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


def _end(side: Side, keypoint: int) -> MatchEnd:
    x, y, scale, angle = side.frames[keypoint].tolist()
    reach = max(GRID * FACE_RITF.spacing, SIFT_WINDOW * scale)
    centre = np.array([x, y]) * PICTURE_ZOOM
    matrix = cv2.getRotationMatrix2D(centre, math.degrees(angle), _PATCH_SIDE / (reach * PICTURE_ZOOM))
    matrix[:, 2] += _PATCH_SIDE / 2 - centre
    patch = cv2.warpAffine(side.picture, matrix, (_PATCH_SIDE, _PATCH_SIDE), borderMode=cv2.BORDER_REPLICATE)
    sift = unpack(side.features["sift"][keypoint]).reshape(4, 4, 8)
    return MatchEnd(patch, SIFT_WINDOW * scale / reach, sift, _ritf(side)[keypoint].reshape(GRID, GRID))
