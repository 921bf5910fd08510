"""The method and its settings. The networks, which need torch, are imported when they are first wanted."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from facelens.methods.base import Features, Samples
from facelens.methods.settings import CROP, Setting, Value
from facelens.methods.trained.classifier import Classifier, TrainingLoop
from facelens.methods.trained.imports import importing_torch
from facelens.methods.trained.inquiry import Inquiry
from facelens.methods.trained.method import TrainedMethod, TrainedModel, network_picture, shared_options
from facelens.progress import Insight
from facelens.vision.alignment import Crop
from facelens.vision.faces import Face


class EnsembleCnn(TrainedMethod):
    name = "ensemble-cnn"
    title = "Ensemble CNN"
    summary = "Two small residual networks learn your people from scratch, then vote. It needs no pre-trained weights."
    options = (
        Setting("epochs", "Epochs", 40, "Passes over the faces.", (1, 10_000)),
        Setting("activation", "Activation", "relu", choices=("relu", "sigmoid")),
        Setting("augment", "Augmentation", 1.2, "How far faces are turned, shifted and relit.", (0, 3)),
        CROP,
        Setting("size", "Picture size", 40, "The input's side, in pixels.", (16, 128), expert=True, describes=True),
        Setting("colour", "Colour", False, "Three channels in place of grey.", expert=True, describes=True),
        Setting("width", "Width", 16, "Channels of the first convolution.", (4, 64), expert=True),
        Setting("normalise", "Batch normalisation", True, "The paper has none.", expert=True),
        Setting("dropout", "Dropout", False, "At the paper's rates.", expert=True),
        Setting(
            "optimizer",
            "Optimiser",
            "adam",
            "Annealed Adam, or momentum at a constant rate.",
            choices=("adam", "momentum"),
            expert=True,
        ),
        Setting("rate", "Learning rate", 0.003, limits=(1e-6, 10), expert=True),
        Setting("batch", "Batch size", 20, limits=(2, 256), expert=True),
        *shared_options(cosine_weight=0.9, folds=1),
    )
    presets: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "paper": {
            "epochs": 120,
            "activation": "sigmoid",
            "augment": 0.0,
            "crop": Crop.FRAME,
            "size": 64,
            "colour": True,
            "normalise": False,
            "dropout": True,
            "optimizer": "momentum",
            "rate": 0.12,
            "batch": 40,
            "likeness": 0.0,
        }
    }

    def describe(self, faces: Sequence[Face]) -> list[Features]:
        size = int(self.settings["size"])
        colour = bool(self.settings["colour"])
        return [{"picture": network_picture(face, self.crop, size, colour)} for face in faces]

    def learn(self, samples: Samples, validation: Samples | None) -> TrainingLoop:
        yield from importing_torch()
        from facelens.methods.ensemble_cnn.voters import teach_voters

        return (yield from teach_voters(self, samples, validation))

    def evidence(self, model: TrainedModel, inquiry: Inquiry) -> list[Insight]:
        from facelens.methods.ensemble_cnn.evidence import ensemble_evidence
        from facelens.methods.ensemble_cnn.voters import Voters

        assert isinstance(model.classifier, Voters)
        return ensemble_evidence(model.classifier.ensemble, inquiry)

    def revive(self, arrays: Mapping[str, np.ndarray], people: int) -> Classifier:
        from facelens.methods.ensemble_cnn.voters import revive_voters

        return revive_voters(self, arrays, people)
