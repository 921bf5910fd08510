"""SIFT: keypoints, the ratio test and the geometric check."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from facelens.compute.device import array_module
from facelens.features.keypoints.crop import KeypointCrop
from facelens.features.keypoints.geometry import consistent
from facelens.features.keypoints.matching import KeypointBatch, nearest_neighbours
from facelens.features.keypoints.sift import LOWE, SiftOptions, find_keypoints
from facelens.features.keypoints.sift_ritf import FACE_SIFT
from facelens.methods.base import Comparison, Features
from facelens.methods.keypoints.base import MOST_KEYPOINTS, KeypointMethod
from facelens.methods.keypoints.matches import Matches, Outcome, Pairing
from facelens.methods.settings import CROP, Setting, Value
from facelens.recognition.impostors import ImpostorModel

# A match counts e times less for each such step of distance.
_FALL_OFF = 0.15


class Sift(KeypointMethod):
    name = "sift"
    title = "SIFT"
    summary = "Matches keypoints by the gradients around them. The classic baseline, with no training."
    size = (128, 128)
    impostors = ImpostorModel(0.01, 0.1, 0.006)
    pair_threshold = 0.055
    paper_threshold = 0.04
    options: ClassVar[tuple[Setting, ...]] = (
        Setting("ratio", "Ratio", 0.8, "How near a match must be, compared with the next best.", (0.3, 1)),
        Setting(
            "tolerance",
            "Geometric check",
            3.5,
            "How many pixels a match may lie from where the others put it. 0 turns the check off.",
            (0, 20),
        ),
        Setting(
            "count",
            "Matches needed",
            0,
            "Two faces are one person from this many matches on. At 0, each match counts by how close it is.",
            (0, MOST_KEYPOINTS),
            expert=True,
        ),
        Setting(
            "keypoints",
            "Keypoints",
            "face",
            "Settings that find more keypoints on skin, or Lowe's own.",
            choices=("face", "lowe"),
            expert=True,
            describes=True,
        ),
        CROP,
    )
    presets: ClassVar[Mapping[str, Mapping[str, Value]]] = {"paper": {"crop": "frame", "keypoints": "lowe", "count": 3}}

    @property
    def sift_options(self) -> SiftOptions:
        return FACE_SIFT if self.settings["keypoints"] == "face" else LOWE

    @property
    def weights(self) -> tuple[float, float]:
        """Of SIFT's Euclidean distance and RITF's χ², in the distance between two keypoints."""
        return 1.0, 0.0

    def describe_pictures(self, pictures: np.ndarray, masks: np.ndarray) -> list[Features]:
        found = find_keypoints(pictures, self.sift_options, self.models.device, masks, packed=True)
        return [{"frames": each.frames, "sift": each.descriptors} for each in found]

    def match(self, probe: KeypointBatch, others: KeypointBatch) -> Matches:
        xp = array_module(probe.sift)
        nearest = nearest_neighbours(probe, others, *self.weights)
        accepted = distinct = nearest.mutual & (nearest.ratio < float(self.settings["ratio"]))
        if tolerance := float(self.settings["tolerance"]):
            ends = others.frames[xp.arange(len(others.frames))[:, None], nearest.partner]
            accepted = consistent(xp.broadcast_to(probe.frames, ends.shape), ends, distinct, nearest.ratio, tolerance)
        outcome = xp.zeros(accepted.shape, np.int8)
        for passed, reached in (
            (nearest.mutual, Outcome.AMBIGUOUS),
            (distinct, Outcome.MISPLACED),
            (accepted, Outcome.ACCEPTED),
        ):
            outcome[passed] = reached.value
        weight = np.float32(1) if self.settings["count"] else xp.exp(-nearest.distance / _FALL_OFF)
        return Matches(nearest.partner, nearest.distance, outcome, accepted * weight / MOST_KEYPOINTS)

    def judge(self, crops: Sequence[KeypointCrop], features: Sequence[Features], pairing: Pairing) -> Comparison:
        comparison = super().judge(crops, features, pairing)
        if count := int(self.settings["count"]):
            note = "" if len(comparison.matches) else comparison.note
            return Comparison(len(comparison.matches), count, comparison.matches, note, by_keypoints=True)
        return comparison
