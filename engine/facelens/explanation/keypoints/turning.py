"""How well each method's matches survive turning one face."""

from collections.abc import Sequence

from facelens.explanation.keypoints.pair import FacePair
from facelens.methods.keypoints.base import KeypointMethod
from facelens.methods.keypoints.matches import Outcome
from facelens.progress import Progress, counted, silent

ANGLES = tuple(range(-180, 181, 15))


def correct_by_angle(
    pair: FacePair, methods: Sequence[KeypointMethod], progress: Progress = silent
) -> dict[str, list[int]]:
    """By each method's title, its keypoints' correct matches with the second face turned by each of `ANGLES`."""
    curves: dict[str, list[int]] = {method.title: [] for method in methods}
    for angle in counted(ANGLES, "Turning the second face", len(ANGLES), progress):
        for method in methods:
            matches = pair.match(method, angle)
            curves[method.title].append(int(matches.correct(matches.keypoints(Outcome.ACCEPTED)).sum()))
    return curves
