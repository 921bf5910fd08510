"""Any method's comparison as two crops and their matches, ready to draw."""

import numpy as np

from facelens.explanation.keypoints.pair import FacePair, PairMatches, Side
from facelens.features.keypoints.crop import KeypointCrop
from facelens.methods.base import Comparison, Method
from facelens.methods.keypoints.base import KeypointMethod
from facelens.methods.keypoints.matches import Outcome
from facelens.methods.keypoints.sift import Sift
from facelens.vision.alignment import Crop
from facelens.vision.faces import Face


def evidence_of(method: Method, faces: tuple[Face, Face], comparison: Comparison) -> PairMatches:
    """A method without keypoints of its own gets the matches that it reports, if any, as points of no size."""
    if isinstance(method, KeypointMethod):
        return FacePair(*faces).match(method)
    lines, count = comparison.matches, len(comparison.matches)
    shown = Crop.FRAME if method.crop is Crop.FRAME else Crop.LOOSE
    crops = [KeypointCrop(face, shown, Sift.size) for face in faces]
    first, second = (
        Side(crop, {"frames": np.hstack([crop.from_photo(points), np.zeros((count, 2))])})
        for crop, points in zip(crops, (lines[:, :2], lines[:, 2:]), strict=True)
    )
    accepted = np.full(count, Outcome.ACCEPTED)
    return PairMatches(method.title, (first, second), np.arange(count), np.zeros(count), accepted, comparison)
