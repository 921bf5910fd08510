"""The paper's CNN: AlexNet with batch normalisation and no dropout, at full size or an eighth as wide."""

import math
from collections.abc import Generator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from facelens.methods.base import Features, Method, Samples
from facelens.methods.trained import torch_loop
from facelens.methods.trained.classifier import stacked
from facelens.progress import Step

# Channels of the five convolutions, the width of FC6 and FC7, and the first kernel and stride.
_SHAPES = {"full": ((96, 256, 384, 384, 256), 4096, 11, 4), "compact": ((12, 32, 48, 48, 32), 256, 7, 2)}
_LAST_CELLS = 16
_ACTIVATIONS = {"relu": nn.ReLU, "elu": nn.ELU, "tanh": nn.Tanh, "sigmoid": nn.Sigmoid, "prelu": nn.PReLU}
_LAYERS = ("conv5", "fc6", "fc7")
_BATCH = 10
# Thousands of faces are learnt in larger batches, about so many to an epoch.
_BATCHES = 100
_LARGEST_BATCH = 64
_RATE = 0.002
# The share of the learning rate at which pre-trained layers are fine-tuned.
_FINE_TUNING = 0.3


class AlexNet(nn.Sequential):
    """Three stages, whose outputs are Conv5, FC6 and FC7. Training adds the softmax layer."""

    def __init__(self, size: str, activation: str) -> None:
        (first, second, third, fourth, fifth), width, kernel, stride = _SHAPES[size]
        bend = _ACTIVATIONS[activation]

        def convolution(inputs: int, outputs: int, side: int, step: int = 1, pool: bool = False) -> list[nn.Module]:
            layer = nn.Conv2d(inputs, outputs, side, step, side // 2, bias=False)
            return [layer, *[nn.MaxPool2d(3, 2, 1)] * pool, nn.BatchNorm2d(outputs), bend()]

        def dense(inputs: int) -> nn.Module:
            return nn.Sequential(nn.Linear(inputs, width, bias=False), nn.BatchNorm1d(width), bend())

        convolutions = nn.Sequential(
            *convolution(3 if size == "full" else 1, first, kernel, stride, pool=True),
            *convolution(first, second, 5, pool=True),
            *convolution(second, third, 3),
            *convolution(third, fourth, 3),
            *convolution(fourth, fifth, 3, pool=True),
            nn.Flatten(),
        )
        super().__init__(convolutions, dense(fifth * _LAST_CELLS), dense(width))
        self.width = width

    @torch_loop.inference
    def features(self, faces: Sequence[Features], layer: str) -> np.ndarray:
        """(faces, values): the sum for each face and its mirror image."""
        images = torch_loop.planes(stacked(faces, "picture"), self)
        values = torch.cat([images, images.flip(3)])
        for stage in list(self)[: _LAYERS.index(layer) + 1]:
            values = stage(values)
        return torch.add(*values.chunk(2)).cpu().numpy()

    def arrays(self) -> dict[str, np.ndarray]:
        return torch_loop.weights_of(self)


def make_alexnet(method: Method, weights: Mapping[str, np.ndarray] | None) -> AlexNet:
    size = str(method.settings["cnn"])
    activation = str(method.settings["activation"])
    network = torch_loop.built(lambda: AlexNet(size, activation), method.seed, method.models.device)
    return torch_loop.with_weights(network, weights) if weights else network.eval()


def teach_alexnet(
    method: Method,
    samples: Samples,
    validation: Samples | None,
    stage: str,
    epochs: int,
    pretrained: Mapping[str, np.ndarray] | None,
) -> Generator[Step, None, AlexNet]:
    """Train from scratch, or fine-tune `pretrained` weights under a new softmax layer."""
    network = make_alexnet(method, pretrained)
    softmax = torch_loop.built(lambda: nn.Linear(network.width, samples.people), method.seed, method.models.device)
    nn.init.normal_(softmax.weight, std=0.01)
    if sigmoid := method.settings["loss"] == "sigmoid":
        # Each output starts at its person's share of the faces, or the first epochs would go on learning that.
        nn.init.constant_(softmax.bias, -math.log(samples.people - 1))
    whole = nn.Sequential(network, softmax)
    body = {"params": network.parameters(), "lr": _RATE * (_FINE_TUNING if pretrained else 1)}
    optimizer = torch.optim.AdamW([body, {"params": softmax.parameters()}], _RATE, fused=True)

    def judge(images: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        logits = whole(images)
        if not sigmoid:
            return functional.cross_entropy(logits, labels), torch_loop.hit_rate(logits, labels)
        wanted = functional.one_hot(labels, samples.people).float()
        loss = functional.binary_cross_entropy_with_logits(logits, wanted) * samples.people
        return loss, torch_loop.hit_rate(logits, labels)

    batch = min(max(_BATCH, len(samples.labels) // _BATCHES), _LARGEST_BATCH)
    schedule = torch_loop.Schedule(stage, epochs, batch)
    augment = float(method.settings["augment"])
    yield from torch_loop.train_on_pictures(
        whole, optimizer, judge, samples, validation, schedule, augment, method.seed
    )
    return network
