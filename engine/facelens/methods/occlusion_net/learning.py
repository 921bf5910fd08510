"""The two stages of training, and the classifier that comes of them."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facelens.compute.device import Device
from facelens.compute.parallel import batches
from facelens.features.embedding import Embedder
from facelens.features.models import Models
from facelens.methods.base import CLEAR, Features, Samples
from facelens.methods.occlusion_net.examples import Views, Wardrobe, channel_pictures, cut_all, random_occluders
from facelens.methods.occlusion_net.heads import COVERED, Pictures, as_face
from facelens.methods.occlusion_net.network import SIZES, VECTOR, DoubleChannel, Outputs
from facelens.methods.settings import Value
from facelens.methods.trained.classifier import Classifier, Reading, TrainingLoop, unit
from facelens.methods.trained.torch_loop import Schedule, built, hit_rate, train_network, weights_of, with_weights
from facelens.progress import Step
from facelens.vision.faces import Face

Settings = Mapping[str, Value]

# Examples of one face in an epoch. A small set is learnt sooner, and has more folds to pay for.
_MOST_PER_FACE = 10


@dataclass(frozen=True, eq=False)
class OcclusionClassifier(Classifier):
    network: DoubleChannel
    settings: Settings

    def read(self, faces: Sequence[Features]) -> Reading:
        size, whole_head = self.network.size, bool(self.settings["whole_head"])
        cut = [channel_pictures(face, size, whole_head) for face in _faces(faces)]
        views = Views(cut, self.network.people.device)[:]
        alpha = float(self.settings["alpha"])
        with torch.no_grad():
            both = [self.network(*pictures).fused(alpha) for pictures in (views, [each.flip(3) for each in views])]
            vectors = functional.normalize(both[0] + both[1])
            return Reading(self.network.logits(vectors).softmax(1).cpu().numpy(), vectors.cpu().numpy())

    def arrays(self) -> dict[str, np.ndarray]:
        return weights_of(self.network)

    def condition(self, probe: Features) -> str:
        return COVERED if probe[COVERED] else CLEAR


def revive(arrays: Mapping[str, np.ndarray], people: int, settings: Settings, device: Device) -> OcclusionClassifier:
    return OcclusionClassifier(with_weights(_untrained(people, settings, 0, device), arrays), settings)


def draw_occluders(settings: Settings, seed: int) -> Generator[Step, None, list[Pictures]]:
    return cut_all(random_occluders(seed), SIZES[str(settings["size"])], bool(settings["whole_head"]))


def learn(
    samples: Samples,
    validation: Samples | None,
    occluders: Sequence[Pictures],
    settings: Settings,
    models: Models,
    seed: int,
) -> TrainingLoop:
    network = _untrained(samples.people, settings, seed, models.device)
    sets = [samples, validation] if validation else [samples]
    faces = _faces([features for each in sets for features in each.features])
    taught, device = len(samples.labels), network.people.device
    labels = torch.from_numpy(np.concatenate([each.labels for each in sets])).to(device)
    teacher = torch.from_numpy((yield from _teacher_vectors(faces, taught, models.embedder))).to(device)
    views = Views((yield from cut_all(faces, network.size, bool(settings["whole_head"]))), device)
    wardrobe = Wardrobe(occluders, device)
    alpha = float(settings["alpha"])
    # The softmax starts at each person's place among the teacher's vectors, to which stage one leads both channels.
    network.people.data.zero_().index_add_(0, labels[:taught], teacher[:taught])
    network.people.data = functional.normalize(network.people.data)

    def run(chosen: Tensor, training: bool, told: bool) -> tuple[Tensor, Outputs, Tensor]:
        """Which faces were taken, what came out, and the decision units' loss. Validation faces are covered too."""
        taken = torch.randint(taught, chosen.shape) if training else chosen + taught
        batch = wardrobe.dressed(views[taken])
        outputs = network(batch.faces, batch.heads, batch.covered if told else None)
        return taken, outputs, functional.binary_cross_entropy_with_logits(outputs.decisions, batch.covered.float())

    def regress(chosen: Tensor, training: bool) -> tuple[Tensor, Tensor]:
        taken, outputs, decision_loss = run(chosen, training, told=True)
        miss = sum((vectors - teacher[taken]).square().sum(1).mean() for vectors in (outputs.regions, outputs.residual))
        return miss + decision_loss, hit_rate(network.logits(outputs.fused(alpha)), labels[taken])

    def classify(chosen: Tensor, training: bool) -> tuple[Tensor, Tensor]:
        taken, outputs, decision_loss = run(chosen, training, told=False)
        logits = [network.logits(vectors) for vectors in (outputs.fused(alpha), outputs.regions, outputs.residual)]
        loss = functional.cross_entropy(torch.cat(logits), labels[taken].repeat(len(logits)))
        return loss + decision_loss, hit_rate(logits[0], labels[taken])

    examples = min(int(settings["examples"]), _MOST_PER_FACE * taught)
    sizes, batch_size = (examples, len(faces) - taught), int(settings["batch"])
    first = Schedule("Stage 1: learning from the embedder", int(settings["teacher_epochs"]), batch_size)
    yield from train_network(network, _optimizer(network, settings, 1.0), regress, sizes, first, seed)
    network.freeze_convolutions()
    second = Schedule("Stage 2: learning the people", int(settings["epochs"]), batch_size)
    yield from train_network(network, _optimizer(network, settings, 0.1), classify, sizes, second, seed + 1)
    return OcclusionClassifier(network.eval(), settings)


def _faces(features: Sequence[Features]) -> list[Face]:
    return [as_face(each["head"]) for each in features]


def _untrained(people: int, settings: Settings, seed: int, device: Device) -> DoubleChannel:
    return built(lambda: DoubleChannel(SIZES[str(settings["size"])], people), seed, device)


def _teacher_vectors(faces: Sequence[Face], taught: int, embedder: Embedder) -> Generator[Step, None, np.ndarray]:
    """The embedder's vectors, whatever their length, along the 64 main axes of the first `taught`."""
    parts = []
    for batch in batches(faces, 16):
        yield Step("Asking the embedder")
        parts.append(embedder.embed(batch))
    vectors = np.concatenate(parts)
    vectors -= vectors[:taught].mean(0)
    axes = np.linalg.svd(vectors[: taught : -(-taught // 1000)], full_matrices=False)[2][:VECTOR]
    return np.pad(unit(vectors @ axes.T), ((0, 0), (0, VECTOR - len(axes))))


def _optimizer(network: DoubleChannel, settings: Settings, pace: float) -> torch.optim.Optimizer:
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    rate = float(settings["learning_rate"]) * pace
    if settings["optimizer"] == "sgd":
        return torch.optim.SGD(weights, rate, momentum=0.9, weight_decay=5e-4)
    return torch.optim.AdamW(weights, rate, weight_decay=0.05, fused=True)
