"""Searching the enrolled faces for a covered one.

Cover makes strangers alike, and most of all when both faces wear it. That likeness is taken off their scores, which
brings them back to the scale of clear faces.
"""

import numpy as np

from facelens.features.masked import MASKED_PARTS, OccludedPart
from facelens.features.models import Models
from facelens.recognition.calibration import HeldOut
from facelens.recognition.templates import Templates

# The share of the way to a perfect score that strangers gain when one face is covered, and when both are.
# Measured on LFW under synthetic cover, where an ArcFace network and dlib's agree to within 0.05.
_GAINS = {
    OccludedPart.NOTHING: (0.0, 0.0),
    OccludedPart.MOUTH: (0.2, 0.33),
    OccludedPart.EYES: (0.2, 0.31),
    OccludedPart.PATCH: (0.04, 0.24),
    OccludedPart.MOST: (0.15, 0.6),
}
COVERED_TAIL = {OccludedPart.NOTHING: 1.0, OccludedPart.MOUTH: 1.35, OccludedPart.EYES: 1.35, OccludedPart.PATCH: 1.1}
"""How much longer the tail of strangers' scores is than among clear faces."""
# In calibration, views of clear faces stand in for covered ones, which would score higher by this much.
_REAL_COVER_GAIN = 0.04


def discounted(scores: np.ndarray, part: OccludedPart, both_covered: bool) -> np.ndarray:
    gain = _GAINS[part][both_covered]
    return (scores - gain) / (1 - gain)


class MaskedTemplates:
    """For probes with `part` hidden. `vectors` are the enrolled faces' views for it, some themselves `covered`."""

    def __init__(
        self, models: Models, part: OccludedPart, vectors: np.ndarray, labels: np.ndarray, covered: np.ndarray
    ) -> None:
        self._part = part
        self._people = int(labels.max()) + 1
        self._groups: list[tuple[bool, np.ndarray, Templates]] = []
        # A covered face stays among all of its person's, against which a misfiled one stands out.
        for both_covered, faces in ((False, ~covered), (True, np.isin(labels, labels[covered]))):
            if faces.any():
                people, numbers = np.unique(labels[faces], return_inverse=True)
                embedder = models.embedder
                gallery = Templates(vectors[faces], numbers, embedder.similarity, embedder.scale, models.device)
                self._groups.append((both_covered, people, gallery))

    def score(self, probes: np.ndarray) -> np.ndarray:
        """(probes, people)."""
        scores = np.full((len(probes), self._people), -np.inf, np.float32)
        for both_covered, people, gallery in self._groups:
            found = discounted(gallery.score(probes), self._part, both_covered)
            scores[:, people] = np.maximum(scores[:, people], found)
        return scores

    def held_out(self) -> HeldOut:
        """Of the group with more people: the clear faces, unless most people are enrolled under cover only."""
        both_covered, people, gallery = max(self._groups, key=lambda group: len(group[1]))
        measured = gallery.held_out()
        lift = _REAL_COVER_GAIN if self._part in MASKED_PARTS and not both_covered else 0.0
        scores = np.full((len(measured.labels), self._people), np.nan, np.float32)
        scores[:, people] = discounted(measured.scores + lift * (1 - measured.scores), self._part, both_covered)
        return HeldOut(scores, people[measured.labels])
