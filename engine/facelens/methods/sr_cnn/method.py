"""The method and its settings."""

from collections.abc import Generator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import cv2
import numpy as np

from facelens.features.keypoints.sift_ritf import sift_ritf
from facelens.methods.base import Features, Samples
from facelens.methods.settings import CROP, Setting, Value
from facelens.methods.sr_cnn import grid, pooling
from facelens.methods.sr_cnn.evidence import forest_evidence
from facelens.methods.sr_cnn.fusion import Extractor, FusedForest, grow_forest
from facelens.methods.sr_cnn.pairs import judge_pairs
from facelens.methods.sr_cnn.pretraining import pretraining_samples
from facelens.methods.trained.classifier import Classifier, TrainingLoop, under
from facelens.methods.trained.imports import importing_torch
from facelens.methods.trained.inquiry import Inquiry, stretched
from facelens.methods.trained.method import TrainedMethod, TrainedModel, network_picture, shared_options
from facelens.progress import Insight, Progress, Step, silent
from facelens.vision.alignment import Crop, crop_face
from facelens.vision.faces import Face

if TYPE_CHECKING:
    from facelens.methods.sr_cnn.alexnet import AlexNet

_SIDES = {"compact": 64, "full": 128}
# The CNN's share of a face's cosine. One that has seen millions of faces deserves the most. The cosines of one
# trained here spread six times as widely as the keypoints', so a small share gives it an equal say.
_PRETRAINED_SHARE = 0.85
_BUILT_IN_SHARE = 0.5
_OWN_SHARE = 0.15


class SrCnn(TrainedMethod):
    name = "sr-cnn"
    title = "SR-CNN"
    summary = "SIFT/RITF keypoints and a CNN's features are fused, and a random forest picks the person."
    options = (
        Setting(
            "cnn",
            "CNN",
            "embedder",
            "The installed face embedder, or the paper's AlexNet, trained here: compact or in full.",
            choices=("embedder", *_SIDES),
            describes=True,
        ),
        Setting(
            "features", "Features", "both", "Fuse both groups, or use one alone.", choices=("both", "sift-ritf", "cnn")
        ),
        Setting(
            "sampling",
            "SIFT/RITF taken at",
            "grid",
            "A fixed grid over the aligned face, or the keypoints, as in the paper.",
            choices=("grid", "keypoints"),
            expert=True,
        ),
        Setting("trees", "Trees", 100, limits=(1, 2000)),
        Setting("epochs", "Epochs", 20, "Of training or fine-tuning the paper's CNN.", (0, 10_000), expert=True),
        Setting(
            "pretrain",
            "Pre-train on",
            "",
            "A folder of other people, from which the paper's CNN learns first.",
            folder=True,
            expert=True,
        ),
        Setting("pretrain-epochs", "Pre-training epochs", 20, limits=(1, 10_000), expert=True),
        Setting(
            "activation",
            "Activation",
            "prelu",
            "Of the paper's CNN.",
            choices=("prelu", "relu", "elu", "tanh", "sigmoid"),
            expert=True,
        ),
        Setting(
            "loss",
            "Loss",
            "softmax",
            "Cross-entropy of a softmax, or of a sigmoid for each person.",
            choices=("softmax", "sigmoid"),
            expert=True,
        ),
        Setting("layer", "Feature layer", "fc7", "Of the paper's CNN.", choices=("conv5", "fc6", "fc7"), expert=True),
        Setting(
            "augment",
            "Augmentation",
            0.9,
            "How far faces are turned, shifted and relit for the paper's CNN.",
            (0, 3),
            expert=True,
        ),
        Setting("alpha", "Weight of SIFT", 0.6, "Against RITF, in a face's likeness.", (0, 1), expert=True),
        Setting(
            "reduce",
            "Principal components",
            True,
            "Give the forest each group's components in place of its values.",
            expert=True,
        ),
        CROP,
        *shared_options(cosine_weight=0.9, folds=2),
    )
    presets: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "paper": {
            "cnn": "full",
            "sampling": "keypoints",
            "loss": "sigmoid",
            "augment": 0.0,
            "reduce": False,
            "crop": Crop.FRAME,
            "likeness": 0.0,
            "rehearsals": 1,
        },
        "compact": {"cnn": "compact", "rehearsals": 1},
    }
    _pretrained: Mapping[str, np.ndarray] | None = None

    @property
    def feature_key(self) -> str:
        embedder = self.models.embedder.identity if self.settings["cnn"] == "embedder" else ""
        return f"{super().feature_key} {embedder}" + " grid" * (self.settings["sampling"] == "grid")

    @property
    def learning_folders(self) -> list[Path]:
        return [Path(str(self.settings["pretrain"]))] if self._trains_cnn and self.settings["pretrain"] else []

    def describe(self, faces: Sequence[Face]) -> list[Features]:
        if not faces:
            return []
        if self.settings["sampling"] == "grid":
            local = list(map(grid.grid_histograms, _greys(faces, self._grid_crop, grid.SIZE)))
        else:
            local = list(map(pooling.pooled, sift_ritf(_greys(faces, self.crop, pooling.SIZE), self.models.device)))
        if self.settings["cnn"] == "embedder":
            whole = [{"cnn": vector} for vector in self.models.embedder.embed(faces)]
        else:
            whole = [self._picture(face) for face in faces]
        return [one | other for one, other in zip(local, whole, strict=True)]

    def fit(self, samples: Samples, progress: Progress = silent) -> TrainedModel:
        self._pretrain(progress)
        return super().fit(samples, progress)

    def learn(self, samples: Samples, validation: Samples | None) -> TrainingLoop:
        cnn = (yield from self._teach_cnn(samples, validation)) if self._trains_cnn else None
        return (yield from grow_forest(self, self._extractor(cnn), samples, validation))

    def evidence(self, model: TrainedModel, inquiry: Inquiry) -> list[Insight]:
        embedded = self.settings["cnn"] == "embedder"
        seen = {"CNN": self.models.embedder.crop(inquiry.face) if embedded else inquiry.features["picture"].squeeze()}
        (grey,) = _greys([inquiry.face], self._grid_crop, grid.SIZE)
        seen |= {caption: stretched(values) for caption, values in grid.grid_pictures(grey).items()}
        note = "SIFT counts gradients by direction, and RITF counts textures."
        return [Insight("What each group of features sees", seen, note=note), *forest_evidence(model, inquiry)]

    def revive(self, arrays: Mapping[str, np.ndarray], people: int) -> Classifier:
        cnn = None
        if self._trains_cnn:
            from facelens.methods.sr_cnn.alexnet import make_alexnet

            cnn = make_alexnet(self, under("cnn", arrays))
        return FusedForest.restore(self, self._extractor(cnn), arrays, people)

    def score_pairs(
        self, samples: Samples, pairs: np.ndarray, same: np.ndarray, folds: np.ndarray, progress: Progress = silent
    ) -> np.ndarray:
        self._pretrain(progress)
        scores = np.empty(len(pairs))
        for fold in np.unique(folds):
            tested = folds == fold
            cnn = None
            if self._trains_cnn:
                cnn = self.train_one(partial(self._teach_cnn, self.unseen(samples, pairs[tested]), None), progress)
            scores[tested] = judge_pairs(self, self._extractor(cnn), samples.features, pairs, same, tested, progress)
        return scores

    @property
    def _grid_crop(self) -> Crop:
        """Hair and background change too much between everyday photos."""
        return Crop.FRAME if self.crop is Crop.FRAME else Crop.ALIGNED

    @property
    def _trains_cnn(self) -> bool:
        return self.settings["cnn"] != "embedder" and self.settings["features"] != "sift-ritf"

    def _extractor(self, cnn: "AlexNet | None") -> Extractor:
        fused = _OWN_SHARE if cnn else _BUILT_IN_SHARE if self.models.built_in else _PRETRAINED_SHARE
        share = {"both": fused, "cnn": 1, "sift-ritf": 0}[str(self.settings["features"])]
        alpha = float(self.settings["alpha"])
        shares = {"sift": (1 - share) * alpha, "ritf": (1 - share) * (1 - alpha), "cnn": share}
        return Extractor({group: each for group, each in shares.items() if each}, cnn, str(self.settings["layer"]))

    def _picture(self, face: Face) -> Features:
        size = str(self.settings["cnn"])
        return {"picture": network_picture(face, self.crop, _SIDES[size], colour=size == "full")}

    def _teach_cnn(self, samples: Samples, validation: Samples | None) -> Generator[Step, None, "AlexNet"]:
        stage = "Fine-tuning the CNN" if self._pretrained else "Training the CNN"
        return self._teach(samples, validation, stage, int(self.settings["epochs"]))

    def _pretrain(self, progress: Progress) -> None:
        """Once, however often the method is fitted."""
        if self._pretrained or not self.learning_folders:
            return
        samples = pretraining_samples(self, self.learning_folders[0], self._picture, progress)
        loop = partial(self._teach, samples, None, "Pre-training the CNN", int(self.settings["pretrain-epochs"]))
        self._pretrained = self.train_one(loop, progress).arrays()

    def _teach(
        self, samples: Samples, validation: Samples | None, stage: str, epochs: int
    ) -> Generator[Step, None, "AlexNet"]:
        yield from importing_torch()
        from facelens.methods.sr_cnn.alexnet import teach_alexnet

        return (yield from teach_alexnet(self, samples, validation, stage, epochs, self._pretrained))


def _greys(faces: Sequence[Face], crop: Crop, size: tuple[int, int]) -> np.ndarray:
    return np.array([cv2.cvtColor(crop_face(face, crop, size), cv2.COLOR_RGB2GRAY) for face in faces])
