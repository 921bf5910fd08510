"""The method's settings and features, which need no torch."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from facelens.features.occluders import WORN, occlude
from facelens.features.occlusion import is_covered
from facelens.methods.base import CLEAR, Features, Samples
from facelens.methods.occlusion_net.heads import COVERED, HEAD_SIDE, Pictures, as_face, head_of, view
from facelens.methods.occlusion_net.model import StretchedModel
from facelens.methods.settings import Setting, Value
from facelens.methods.trained.classifier import Classifier, TrainingLoop
from facelens.methods.trained.imports import importing_torch
from facelens.methods.trained.inquiry import Inquiry
from facelens.methods.trained.method import TrainedMethod, TrainedModel, shared_options
from facelens.progress import Insight, Progress, silent
from facelens.vision.faces import Face


class OcclusionNet(TrainedMethod):
    name = "occlusion-net"
    title = "Double-channel network"
    summary = "One channel leaves out the covered regions of a face, the other sees all of it, and both have a say."
    options = (
        Setting(
            "alpha",
            "α, the region channel's share",
            0.65,
            "At 1 only the channel that drops covered regions counts, and at 0 only the residual network.",
            (0, 1),
        ),
        Setting("teacher_epochs", "Epochs of stage 1", 44, "Both channels learn to imitate the embedder.", (1, 1000)),
        Setting("epochs", "Epochs of stage 2", 6, "The convolutions are frozen and the rest learns.", (1, 1000)),
        Setting(
            "size",
            "Size",
            "compact",
            "The full size is the paper's VGG and ResNet-101, which needs a GPU and many faces.",
            choices=("compact", "full"),
            expert=True,
        ),
        Setting(
            "whole_head",
            "Show the whole head",
            True,
            "The residual channel sees hair and ears too. Otherwise both channels see the face alone.",
            expert=True,
        ),
        Setting("examples", "Examples per epoch", 1024, "At most ten of each face.", (2, 10**6), expert=True),
        Setting("batch", "Batch size", 32, limits=(2, 512), expert=True),
        Setting("optimizer", "Optimiser", "adamw", choices=("adamw", "sgd"), expert=True),
        Setting("learning_rate", "Learning rate", 0.008, "Stage 2 takes a tenth of it.", (1e-6, 1), expert=True),
        *shared_options(cosine_weight=0.9, folds=2),
    )
    presets: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "paper": {
            "size": "full",
            "whole_head": False,
            "optimizer": "sgd",
            "learning_rate": 0.01,
            "batch": 64,
            "examples": 6400,
            "teacher_epochs": 200,
            "epochs": 100,
            "likeness": 0.0,
            "rehearsals": 0,
        }
    }
    _occluders: Sequence[Pictures] = ()

    def describe(self, faces: Sequence[Face]) -> list[Features]:
        return [{"head": head_of(face), COVERED: np.array(is_covered(face))} for face in faces]

    def augmentations(self, faces: Sequence[Features]) -> Mapping[str, Sequence[Features]]:
        rng = np.random.default_rng(self.seed)
        covered = [occlude(as_face(face["head"]), str(rng.choice(WORN)), rng).image for face in faces]
        return {CLEAR: faces, COVERED: [{"head": head} for head in covered]}

    def fit(self, samples: Samples, progress: Progress = silent) -> StretchedModel:
        return StretchedModel(**vars(super().fit(samples, progress)))

    def restore(self, arrays: Mapping[str, np.ndarray]) -> StretchedModel:
        return StretchedModel(**vars(super().restore(arrays)))

    def mixed(self, model: TrainedModel, alpha: float) -> Classifier:
        """The model's classifier with its two channels mixed by another α."""
        from facelens.methods.occlusion_net.learning import OcclusionClassifier

        assert isinstance(model.classifier, OcclusionClassifier)
        return OcclusionClassifier(model.classifier.network, self.settings | {"alpha": alpha})

    def evidence(self, model: TrainedModel, inquiry: Inquiry) -> list[Insight]:
        head = as_face(inquiry.features["head"])
        features = [inquiry.features]
        covered = model.occlusion(features)
        assert covered is not None
        pictures = {
            "Region channel": view(head, HEAD_SIDE, False),
            "Residual channel": view(head, HEAD_SIDE, bool(self.settings["whole_head"])),
        }
        note = (
            f"The decision units leave out {np.count_nonzero(covered > 0.5)} of the {covered.size} regions as covered."
        )
        found = [Insight("What each channel sees", pictures, maps={"Region channel": covered[0]}, note=note)]
        alpha = float(self.settings["alpha"])
        for title, share in (
            ("The region channel", 1),
            ("The residual channel", 0),
            (f"Both, at α = {alpha:g}", alpha),
        ):
            found += inquiry.votes(title, self.mixed(model, share).read(features).votes[0])
        return found

    def learn(self, samples: Samples, validation: Samples | None) -> TrainingLoop:
        yield from importing_torch()
        from facelens.methods.occlusion_net.learning import draw_occluders, learn

        # Drawing takes seconds, and every fold would draw the same.
        self._occluders = self._occluders or (yield from draw_occluders(self.settings, self.seed))
        return (yield from learn(samples, validation, self._occluders, self.settings, self.models, self.seed))

    def revive(self, arrays: Mapping[str, np.ndarray], people: int) -> Classifier:
        from facelens.methods.occlusion_net.learning import revive

        return revive(arrays, people, self.settings, self.models.device)
