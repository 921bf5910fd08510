"""The two stages of training, and the classifier that comes of them."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facelens.compute.device import Device
from facelens.compute.parallel import batches
from facelens.features.embedding import Embedder
from facelens.features.models import Models
from facelens.features.occluders import WORN, occlude
from facelens.features.occlusion import REGIONS
from facelens.methods.base import CLEAR, Features, Samples
from facelens.methods.occlusion_net.examples import Views, Wardrobe, channel_pictures, cut_all, random_occluders
from facelens.methods.occlusion_net.heads import COVERED, Pictures, as_face, view
from facelens.methods.occlusion_net.network import SIZES, VECTOR, DoubleChannel, Outputs
from facelens.methods.settings import Value
from facelens.methods.trained.classifier import Classifier, Reading, TrainingLoop, unit
from facelens.methods.trained.torch_loop import (
    Schedule,
    built,
    hit_rate,
    inference,
    train_network,
    weights_of,
    with_weights,
)
from facelens.progress import Insight, Step
from facelens.vision.faces import Face

Settings = Mapping[str, Value]

# Examples of one face in an epoch. A small set is learnt sooner, and has more folds to pay for.
_MOST_PER_FACE = 10
_SHOWN_SIDE = 128


@dataclass(frozen=True, eq=False)
class OcclusionClassifier(Classifier):
    network: DoubleChannel
    settings: Settings

    def read(self, faces: Sequence[Features]) -> Reading:
        return _read(self.network, self._pictures(faces), float(self.settings["alpha"]))

    def arrays(self) -> dict[str, np.ndarray]:
        return weights_of(self.network)

    def condition(self, probe: Features) -> str:
        return COVERED if probe[COVERED] else CLEAR

    def occlusion(self, faces: Sequence[Features]) -> np.ndarray:
        return _decisions(self.network, Views(self._pictures(faces), torch.device("cpu"))[:][0])

    def _pictures(self, faces: Sequence[Features]) -> list[Any]:
        return [channel_pictures(face, self.network.size, bool(self.settings["whole_head"])) for face in _faces(faces)]


@inference
def _read(network: DoubleChannel, pictures: list[Any], alpha: float) -> Reading:
    views = Views(pictures, network.people.device)[:]
    both = [network(*own).fused(alpha) for own in (views, [each.flip(3) for each in views])]
    vectors = functional.normalize(both[0] + both[1])
    return Reading(network.logits(vectors).softmax(1).cpu().numpy(), vectors.cpu().numpy())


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
    taught = len(samples.labels)
    device = network.people.device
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
    sizes = (examples, len(faces) - taught)
    batch_size = int(settings["batch"])
    first = Schedule("Stage 1: learning from the embedder", int(settings["teacher_epochs"]), batch_size)
    shown = [] if validation else _shown_faces(faces, seed)
    yield from _watched(
        train_network(network, _optimizer(network, settings, 1.0), regress, sizes, first, seed), network, shown
    )
    network.freeze_convolutions()
    second = Schedule("Stage 2: learning the people", int(settings["epochs"]), batch_size)
    steps = train_network(network, _optimizer(network, settings, 0.1), classify, sizes, second, seed + 1)
    yield from _watched(steps, network, shown)
    return OcclusionClassifier(network.eval(), settings)


def _shown_faces(faces: Sequence[Face], seed: int) -> list[tuple[str, Face]]:
    """Under cover that training never draws again."""
    rng = np.random.default_rng(seed)
    chosen = [faces[number * len(faces) // (len(WORN) + 1)] for number in range(len(WORN) + 1)]
    covered = [(kind.capitalize(), occlude(face, kind, rng)) for kind, face in zip(WORN, chosen[1:], strict=True)]
    return [("Clear", chosen[0]), *covered]


def _watched(steps: Iterator[Step], network: DoubleChannel, shown: Sequence[tuple[str, Face]]) -> Iterator[Step]:
    """Each point of the curves comes with what the decision units make of the `shown` faces by then."""
    if not shown:
        yield from steps
        return
    pictures = {caption: view(face, _SHOWN_SIDE, False) for caption, face in shown}
    images = Views([channel_pictures(face, network.size, False) for _, face in shown], network.people.device)[:][0]
    for step in steps:
        if step.values:
            maps = dict(zip(pictures, _decisions(network, images), strict=True))
            step = replace(step, insight=Insight("The regions that the decision units leave out", pictures, maps=maps))
        yield step


@inference
def _decisions(network: DoubleChannel, faces: Tensor) -> np.ndarray:
    return (
        network.regions(faces.to(network.people.device) - 0.5, None)[1]
        .sigmoid()
        .reshape(-1, REGIONS, REGIONS)
        .cpu()
        .numpy()
    )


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
