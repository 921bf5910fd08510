"""Modified SIFT: keypoints of the wavelet low band, less their mean descriptor, compared by Pearson's correlation."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import cv2
import numpy as np

from facelens.compute.device import array_module
from facelens.features.keypoints.matching import KeypointBatch, squared_distances, standardised
from facelens.features.keypoints.sift import LOWE, SiftOptions, find_keypoints
from facelens.features.wavelets import low_band
from facelens.methods.base import Features
from facelens.methods.keypoints.base import KeypointMethod
from facelens.methods.keypoints.matches import Matches, Outcome
from facelens.methods.settings import CROP, Setting, Value
from facelens.recognition.impostors import ImpostorModel

# The low band is small and smooth, so it is enlarged to about this width and searched for faint keypoints.
_ENLARGED_TO = 140
_FACE_SIFT = SiftOptions(contrast=0.002, edge=40, layers=5)
# A face with fewer keypoints is scored as if the rest had found no match, since a mean of few is often high by chance.
_FULL_COUNT = 140
# Both faces are upright, so a match's two directions lie within 37° of each other.
_LEAST_COSINE = 0.8
STRONG = 0.8
"""Nearly every keypoint finds some partner near it, in anybody's face. Two people's seldom correlate this well."""


class Msift(KeypointMethod):
    name = "msift"
    title = "MSIFT"
    summary = "Correlates keypoints of a smoothed face, which expressions disturb little. No training."
    size = (180, 200)
    # With the ears and the outline of the hair, which no expression moves.
    head = (0.38, 0.48)
    impostors = ImpostorModel(0.01, 0.41, 0.016)
    pair_threshold = 0.34
    paper_threshold = 0.77
    rejections = (Outcome.MISPLACED, Outcome.WEAK)
    options = (
        Setting("levels", "Wavelet levels", 1, "0 leaves out the wavelet step.", (0, 3), describes=True),
        Setting(
            "tolerance",
            "Geometric check",
            20.0,
            "How many pixels a match may move between the two faces. 0 turns the check off.",
            (0, 60),
        ),
        Setting(
            "measure",
            "Measure",
            "correlation",
            "How two descriptors are compared.",
            choices=("correlation", "euclidean"),
            expert=True,
        ),
        Setting(
            "subtract",
            "Subtract",
            "picture",
            "The picture's mean descriptor, or each descriptor's own mean.",
            choices=("picture", "own"),
            expert=True,
        ),
        Setting("power", "Power", 5.0, "Higher lets good matches outweigh poor ones.", (1, 10), expert=True),
        Setting(
            "keypoints",
            "Keypoints",
            "face",
            "Settings that find more keypoints in the low band, or Lowe's own.",
            choices=("face", "lowe"),
            expert=True,
            describes=True,
        ),
        Setting("clip", "Clip", True, "Cap large values of a descriptor, as SIFT does.", expert=True, describes=True),
        CROP,
    )
    presets: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "paper": {"crop": "frame", "levels": 2, "keypoints": "lowe", "clip": False, "tolerance": 0.0, "power": 1.0}
    }

    def describe_pictures(self, pictures: np.ndarray, masks: np.ndarray) -> list[Features]:
        levels = int(self.settings["levels"])
        dense = self.settings["keypoints"] == "face"
        bands = low_band(np.array([self.smoothed(picture) for picture in pictures]), levels)
        zoom = max(1, round(_ENLARGED_TO / bands.shape[2])) if dense else 1
        size = bands.shape[2] * zoom, bands.shape[1] * zoom
        bands = np.array([cv2.resize(band, size, interpolation=cv2.INTER_CUBIC) for band in bands])
        masks = np.array([cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST) for mask in masks])
        options = replace(_FACE_SIFT if dense else LOWE, clip=bool(self.settings["clip"]))
        bands = np.rint(bands.clip(0, 255)).astype(np.uint8)
        found = find_keypoints(bands, options, self.models.device, masks, packed=True)
        step = 2**levels / zoom
        gain, shift = np.array([[step, step, step, 1], [(step - 1) / 2, (step - 1) / 2, 0, 0]], np.float32)
        return [{"frames": each.frames * gain + shift, "sift": each.descriptors} for each in found]

    @staticmethod
    def smoothed(picture: np.ndarray) -> np.ndarray:
        """The paper's Gaussian filter, which comes before the wavelet step."""
        return cv2.GaussianBlur(picture, (0, 0), 1)

    def match(self, probe: KeypointBatch, others: KeypointBatch) -> Matches:
        xp = array_module(probe.sift)
        present = probe.present[:, :, None] & others.present[:, None]
        correlation = xp.maximum(self._correlation(self._modified(probe)[0], self._modified(others)), 0) * present
        faces = xp.arange(len(correlation))[:, None]
        rows = xp.arange(correlation.shape[1])
        anywhere = correlation.argmax(axis=2)
        wanted = _mutual(correlation)
        if tolerance := float(self.settings["tolerance"]):
            near = correlation * (squared_distances(probe.frames[0, :, :2], others.frames[..., :2]) < tolerance**2)
            near *= xp.cos(probe.frames[:, :, 3:] - others.frames[:, None, :, 3]) > _LEAST_COSINE
        else:
            near = correlation
        accepted = _mutual(near)
        partner = xp.where(accepted, near.argmax(axis=2), anywhere)
        reached = correlation[faces, rows, partner]
        outcome = xp.where(accepted, Outcome.ACCEPTED.value, wanted * Outcome.MISPLACED.value).astype(np.int8)
        outcome[reached < STRONG] = Outcome.UNMATCHED.value
        outcome[accepted & (reached < STRONG)] = Outcome.WEAK.value

        # The mean best correlation, taken in both directions.
        power = float(self.settings["power"])
        full = _FULL_COUNT if self.settings["keypoints"] == "face" else 1
        ours, theirs = (xp.maximum(each.present.sum(axis=1, keepdims=True), 1) for each in (probe, others))
        forward = near.max(axis=2) ** power / xp.maximum(ours, full)
        backward = (near.max(axis=1) ** power).sum(axis=1, keepdims=True) / xp.maximum(theirs, full)
        evidence = (forward + backward * probe.present / ours) / 2
        return Matches(partner, 1 - reached, outcome, evidence)

    def measure(self, distance: float) -> str:
        return (
            f"Correlation {1 - distance:.2f}"
            if self.settings["measure"] == "correlation"
            else super().measure(distance)
        )

    def _modified(self, batch: KeypointBatch) -> Any:
        """The descriptors with the average subtracted."""
        if self.settings["subtract"] == "own":
            return batch.sift - batch.sift.mean(axis=2, keepdims=True)
        counts = array_module(batch.sift).maximum(batch.present.sum(axis=1), 1).astype(np.float32)
        return batch.sift - batch.sift.sum(axis=1, keepdims=True) / counts[:, None, None]

    def _correlation(self, probe: Any, others: Any) -> Any:
        """(b, n, m), 1 between equal descriptors."""
        if self.settings["measure"] == "correlation":
            return standardised(probe) @ standardised(others).swapaxes(1, 2)
        return 1 - squared_distances(probe, others)


def _mutual(correlation: Any) -> Any:
    """(b, n): whether each keypoint of the probe is also the favourite of its own favourite."""
    xp = array_module(correlation)
    best = correlation.max(axis=2)
    return (best > 0) & (
        best >= correlation.max(axis=1)[xp.arange(len(correlation))[:, None], correlation.argmax(axis=2)]
    )
