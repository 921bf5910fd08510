"""Training the two networks, and reading faces with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from facelens.compute.parallel import batches
from facelens.methods.base import Features, Method, Samples
from facelens.methods.ensemble_cnn.networks import Ensemble, joint_loss, vote
from facelens.methods.trained import torch_loop
from facelens.methods.trained.classifier import Classifier, Reading, TrainingLoop, prefixed, stacked, under, unit
from facelens.methods.trained.face_space import FaceSpace, sample_of
from facelens.progress import Step

_MAP_WEIGHT = 4


@dataclass(frozen=True)
class Voters(Classifier):
    ensemble: Ensemble
    space: FaceSpace

    def read(self, faces: Sequence[Features]) -> Reading:
        votes, layers = _run(self.ensemble, faces)
        return Reading(votes, self.space.directions(layers))

    def arrays(self) -> dict[str, np.ndarray]:
        return prefixed("ensemble", torch_loop.weights_of(self.ensemble)) | self.space.arrays()


def teach_voters(method: Method, samples: Samples, validation: Samples | None) -> TrainingLoop:
    settings = method.settings
    ensemble = _ensemble(method, samples.people)
    adam = settings["optimizer"] == "adam"
    rate = float(settings["rate"])
    if adam:
        optimizer = torch.optim.AdamW(ensemble.parameters(), rate, weight_decay=0.05, fused=True)
    else:
        optimizer = torch.optim.SGD(ensemble.parameters(), rate, momentum=0.9)

    def judge(images: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        opinions = ensemble(images)
        return joint_loss(opinions, labels, smooth=adam), torch_loop.hit_rate(vote(opinions), labels)

    schedule = torch_loop.Schedule(
        "Training both networks", int(settings["epochs"]), int(settings["batch"]), anneal=adam
    )
    augment = float(settings["augment"])
    yield from torch_loop.train_on_pictures(
        ensemble, optimizer, judge, samples, validation, schedule, augment, method.seed
    )
    chosen = sample_of(len(samples.labels))
    layers = []
    for batch in batches([samples.features[index] for index in chosen], 64):
        layers.append(_run(ensemble, batch)[1])
        yield Step("Training")
    return Voters(ensemble, FaceSpace.fit(np.concatenate(layers), samples.labels[chosen]))


def revive_voters(method: Method, arrays: Mapping[str, np.ndarray], people: int) -> Voters:
    return Voters(
        torch_loop.with_weights(_ensemble(method, people), under("ensemble", arrays)), FaceSpace.restore(arrays)
    )


def _ensemble(method: Method, people: int) -> Ensemble:
    return torch_loop.built(lambda: Ensemble(method.settings, people), method.seed, method.models.device)


@torch_loop.inference
def _run(ensemble: Ensemble, faces: Sequence[Features]) -> tuple[np.ndarray, np.ndarray]:
    """The vote on each face and its mirror image, and what both members' layers hold, each with an equal say."""
    images = torch_loop.planes(stacked(faces, "picture"), ensemble)
    opinions = []
    layers = []
    for member in ensemble.members:
        logits, summary, maps = member(torch.cat([images, images.flip(3)]))
        opinions += logits.log_softmax(1).chunk(2)
        # The maps have a large common part, which is taken off later, and so need more weight than the summary.
        for layer, weight in ((summary, 1), (maps.sqrt().flatten(1), _MAP_WEIGHT)):
            layers.append(weight * unit(torch.add(*layer.chunk(2)).cpu().numpy()))
    return vote(torch.stack(opinions)).exp().cpu().numpy(), np.hstack(layers)
