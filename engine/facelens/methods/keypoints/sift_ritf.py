"""SIFT with the SR-CNN paper's texture feature, at SIFT's keypoints and at fixed points of the face."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.features.keypoints.crop import KeypointCrop
from facelens.features.keypoints.ritf import RitfOptions
from facelens.features.keypoints.sift_ritf import FACE_RITF, literal_ritf, sift_ritf
from facelens.features.models import Models
from facelens.methods.base import Features, Model, Samples
from facelens.methods.keypoints.gallery import PointGallery
from facelens.methods.keypoints.matches import Pairing
from facelens.methods.keypoints.points import match_points, mean_points, point_features
from facelens.methods.keypoints.sift import Sift
from facelens.methods.settings import Setting, Value
from facelens.progress import Progress, silent
from facelens.recognition.impostors import ImpostorModel

# Without the face points.
_KEYPOINT_IMPOSTORS = ImpostorModel(0.01, 0.082, 0.006)
_KEYPOINT_PAIR_THRESHOLD = 0.05


class SiftRitf(Sift):
    name = "sift-ritf"
    title = "SIFT/RITF"
    summary = "Adds texture to SIFT, at its keypoints and at 60 fixed points of the face. No training."
    version = 2
    impostors = ImpostorModel(0.01, 0.31, 0.008)
    typical: ImpostorModel | None = ImpostorModel(0.01, 0.09, 0.02, bulk=-0.034)
    pair_threshold = 0.06
    paper_threshold = 0.03
    options = (
        Setting("alpha", "α", 0.6, "The weight of SIFT against RITF. 1 is SIFT alone, and 0 is RITF alone.", (0, 1)),
        Setting(
            "face_points",
            "Points on the face",
            True,
            "Also compare fixed points of the aligned face, which suits everyday photos. The paper has keypoints only.",
            describes=True,
        ),
        *Sift.options,
        Setting(
            "texture",
            "Texture",
            "pooled",
            "Codes counted and pooled over a wide grid, or read as the paper has it.",
            choices=("pooled", "literal"),
            expert=True,
            describes=True,
        ),
        Setting("balance", "Balance", 4.0, "What χ² is multiplied by before α weighs it.", (0.1, 20), expert=True),
    )
    presets: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "paper": {**Sift.presets["paper"], "face_points": False, "texture": "literal", "balance": 1.0}
    }

    def __init__(
        self, models: Models, preset: str | None = None, settings: Mapping[str, Value] | None = None, seed: int = 0
    ) -> None:
        super().__init__(models, preset, settings, seed)
        self.has_points = bool(self.settings["face_points"])
        if not self.has_points:
            self.impostors = _KEYPOINT_IMPOSTORS
            self.typical = None
            self.pair_threshold = _KEYPOINT_PAIR_THRESHOLD

    @property
    def ritf_options(self) -> RitfOptions:
        return FACE_RITF if self.settings["texture"] == "pooled" else literal_ritf(self.size)

    @property
    def weights(self) -> tuple[float, float]:
        """Eq. 14."""
        alpha = float(self.settings["alpha"])
        return alpha, (1 - alpha) * float(self.settings["balance"])

    def describe_pictures(self, pictures: np.ndarray, masks: np.ndarray) -> list[Features]:
        return sift_ritf(pictures, self.models.device, self.sift_options, self.ritf_options, masks, packed=True)

    def describe_crops(self, crops: Sequence[KeypointCrop]) -> list[Features]:
        described = super().describe_crops(crops)
        if not self.has_points:
            return described
        points = parallel_map(point_features, [crop.face for crop in crops])
        return [keypoints | own for keypoints, own in zip(described, points, strict=True)]

    def has_settings_of(self, preset: str | None) -> bool:
        return self.settings == self.resolve(preset, {} if preset == "paper" else {"face_points": self.has_points})

    def fit(self, samples: Samples, progress: Progress = silent) -> Model:
        return PointGallery(self, samples, progress) if self.has_points else super().fit(samples, progress)

    def match_pair(self, first: Features, second: Features) -> Pairing:
        pairing = super().match_pair(first, second)
        if not self.has_points:
            return pairing
        return replace(pairing, points=match_points(first, mean_points([second])[None], float(self.settings["alpha"])))
