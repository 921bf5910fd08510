"""The method: its settings, and training from bands to outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import cv2
import numpy as np

from facelens.errors import FaceLensError
from facelens.methods.base import Features, Samples
from facelens.methods.pca_scg.bands import face_bands
from facelens.methods.pca_scg.evidence import components, eigenfaces, wavelet_steps
from facelens.methods.pca_scg.network import Perceptron
from facelens.methods.pca_scg.optimizers import gradient_descent, scaled_conjugate_gradient
from facelens.methods.settings import CROP, Setting, Value
from facelens.methods.trained.classifier import ERROR, RAN_AWAY, Classifier, Reading, TrainingLoop, curve_point
from facelens.methods.trained.face_space import FaceSpace
from facelens.methods.trained.inquiry import Inquiry
from facelens.methods.trained.method import TrainedMethod, TrainedModel, shared_options
from facelens.progress import Insight, Step
from facelens.vision.alignment import Crop, crop_face
from facelens.vision.faces import Face

_SIZE = (72, 96)
_ORL_SIZE = (92, 112)
_EIGENFACES = 10


@dataclass(frozen=True, eq=False)
class PcaClassifier(Classifier):
    """The network takes the components times `gain`. `shape` is that of the band of brightness."""

    space: FaceSpace
    gain: float
    network: Perceptron
    weights: np.ndarray
    shape: tuple[int, ...]

    def read(self, faces: Sequence[Features]) -> Reading:
        bands = _joined(faces)
        _, outputs = self.network.forward(self.weights, self.space.components(bands) * self.gain)
        return Reading(outputs, self.space.directions(bands))

    def arrays(self) -> dict[str, np.ndarray]:
        own = {"gain": np.array([self.gain]), "weights": self.weights, "shape": np.array(self.shape)}
        return own | self.space.arrays()

    def insights(self) -> list[Insight]:
        pictures = eigenfaces(self.space, self.shape, _EIGENFACES)
        return [Insight(f"The mean face, and {len(pictures) - 1} of the {self.network.inputs} eigenfaces", pictures)]


class PcaScg(TrainedMethod):
    name = "pca-scg"
    title = "PCA and SCG network"
    summary = (
        "Eigenfaces of the wavelet low band feed a small network. It trains in seconds, with no pre-trained weights."
    )
    stranger_groups = 5
    options = (
        Setting(
            "optimizer", "Optimiser", "scg", "Scaled conjugate gradient, or plain descent.", choices=("scg", "descent")
        ),
        Setting("hidden", "Hidden units", 50, "The width of the one hidden layer.", (2, 1000)),
        Setting("iterations", "Iterations", 60, "Training stops here at the latest.", (1, 100_000)),
        Setting("variance", "Variance kept", 0.98, "The share that the principal components hold.", (0.1, 1)),
        CROP,
        Setting("levels", "Wavelet levels", 2, "Each halves the picture.", (1, 4), expert=True, describes=True),
        Setting(
            "edges", "Edge bands", True, "Add the low bands of edges in eight directions.", expert=True, describes=True
        ),
        Setting(
            "asymmetry",
            "Asymmetry kept",
            0.25,
            "At 0, a face is averaged with its mirror image.",
            (0, 1),
            expert=True,
            describes=True,
        ),
        Setting("whiten", "Whiten within people", True, "Damp the components in which one person varies.", expert=True),
        Setting(
            "start",
            "First weights",
            "centred",
            "Around zero, or all positive.",
            choices=("centred", "positive"),
            expert=True,
        ),
        Setting("decay", "Weight decay", 0.0001, "Keeps the weights small.", (0, 1), expert=True),
        Setting("rate", "Learning rate", 0.1, "For plain descent only.", (1e-6, 100), expert=True),
        Setting(
            "goal",
            "Stop at 10 to the",
            -15,
            "Training stops once the error or its gradient is this small.",
            (-30, 0),
            expert=True,
        ),
        *shared_options(cosine_weight=0.8, folds=3),
    )
    presets: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "paper": {
            "iterations": 10_000,
            "variance": 0.9,
            "crop": Crop.FRAME,
            "levels": 1,
            "edges": False,
            "asymmetry": 1.0,
            "whiten": False,
            "start": "positive",
            "decay": 0.0,
            "likeness": 0.0,
        }
    }

    def describe(self, faces: Sequence[Face]) -> list[Features]:
        chosen = int(self.settings["levels"]), bool(self.settings["edges"]), float(self.settings["asymmetry"])
        return [face_bands(self._grey(face), *chosen) for face in faces]

    def evidence(self, model: TrainedModel, inquiry: Inquiry) -> list[Insight]:
        classifier = model.classifier
        assert isinstance(classifier, PcaClassifier)
        outputs = classifier.read([inquiry.features]).votes[0]
        return [
            wavelet_steps(self._grey(inquiry.face), int(self.settings["levels"]), inquiry.features),
            *components(classifier.space, classifier.shape, _joined([inquiry.features])[0]),
            *inquiry.votes("The network's outputs", outputs),
        ]

    def learn(self, samples: Samples, validation: Samples | None) -> TrainingLoop:
        device = self.models.device
        settings = self.settings
        yield Step("Training the network")
        bands = _joined(samples.features)
        space = FaceSpace.fit(bands, samples.labels, float(settings["variance"]), bool(settings["whiten"]), device)
        gain = 1 / max(float(space.components(bands).std()), 1e-12)
        inputs = space.components(bands).astype(np.float64) * gain
        targets = np.eye(samples.people)[samples.labels]
        checks = [(space.components(_joined(validation.features)) * gain, validation.labels)] if validation else []
        network = Perceptron(inputs.shape[1], int(settings["hidden"]), samples.people)
        weights = network.first_weights(np.random.default_rng(self.seed), settings["start"] == "centred")
        objective = partial(network.error, inputs=inputs, targets=targets, decay=float(settings["decay"]))
        if settings["optimizer"] == "scg":
            points = scaled_conjugate_gradient(objective, weights)
        else:
            points = gradient_descent(objective, weights, float(settings["rate"]))
        most = int(settings["iterations"])
        goal = 10.0 ** int(settings["goal"])
        for iteration, point in zip(range(1, most + 1), points, strict=False):
            if not np.isfinite(point.value):
                raise FaceLensError(RAN_AWAY)
            weights = point.weights
            checked = [(network.forward(weights, faces)[1], labels) for faces, labels in checks]
            values = curve_point((point.outputs, samples.labels), *checked)
            yield Step("Training the network", iteration, most, values, unit="Iteration")
            if min(values[ERROR], float(np.linalg.norm(point.gradient))) <= goal:
                break
        return PcaClassifier(space, gain, network, weights, samples.features[0]["low"].shape)

    def revive(self, arrays: Mapping[str, np.ndarray], people: int) -> Classifier:
        network = Perceptron(arrays["axes"].shape[1], int(self.settings["hidden"]), people)
        gain = float(arrays["gain"][0])
        shape = tuple(arrays["shape"])
        return PcaClassifier(FaceSpace.restore(arrays), gain, network, arrays["weights"], shape)

    def _grey(self, face: Face) -> np.ndarray:
        size = _ORL_SIZE if self.crop is Crop.FRAME else _SIZE
        return cv2.cvtColor(crop_face(face, self.crop, size), cv2.COLOR_RGB2GRAY)


def _joined(faces: Sequence[Features]) -> np.ndarray:
    """(faces, values), with the band of brightness first."""
    return np.array([np.append(face["low"], face.get("edges", face["low"][:0])) for face in faces], np.float32)
