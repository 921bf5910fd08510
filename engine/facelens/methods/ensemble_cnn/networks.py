"""The paper's two networks and their joint loss."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from facelens.methods.settings import Value

_CHANNELS = 96
_NARROW = 64
_DENSE = 128
# The paper's rates after the convolutions, after the average pooling and before the softmax.
_DROPOUTS = (0.5, 0.2, 0.5)
_SMOOTHING = 0.1
# A sigmoid's slope is a quarter and its output a half, so its weights must be larger than ReLU's, and sum to zero.
_SIGMOID_GAIN = 8


class _Dropout(nn.Dropout):
    """A dropped unit goes to its value at `rest`. For a sigmoid, 0 would be a stronger signal than any face gives."""

    def __init__(self, rate: float, rest: float) -> None:
        super().__init__(rate)
        self.rest = rest

    def forward(self, values: Tensor) -> Tensor:
        return super().forward(values - self.rest) + self.rest if self.training and self.p else values


class Member(nn.Module):
    """Three pooled convolutions and a residual unit, ending in a fully connected layer or in average pooling."""

    def __init__(self, settings: Mapping[str, Value], people: int, pooled: bool) -> None:
        super().__init__()
        width = int(settings["width"])
        normalise = bool(settings["normalise"])
        activation = nn.ReLU if settings["activation"] == "relu" else nn.Sigmoid
        rest = 0.5 * (activation is nn.Sigmoid)
        dropouts = (_Dropout(rate * bool(settings["dropout"]), rest) for rate in _DROPOUTS)
        after_convolutions, after_pooling, before_softmax = dropouts

        def convolution(inputs: int, outputs: int, size: int, *between: nn.Module) -> nn.Module:
            layer = nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=not normalise)
            return nn.Sequential(layer, *between, *([nn.BatchNorm2d(outputs)] if normalise else []))

        # Pooling first gives the same result as after a rising activation, for a quarter of the work.
        self.convolutions = nn.Sequential(
            *(convolution(3 if settings["colour"] else 1, width, 5, nn.MaxPool2d(2)), activation()),
            *(convolution(width, 2 * width, 5, nn.MaxPool2d(2)), activation()),
            *(convolution(2 * width, _CHANNELS, 3, nn.MaxPool2d(2)), activation()),
            after_convolutions,
        )
        self.residual = nn.Sequential(
            *(convolution(_CHANNELS, _NARROW, 1), activation()),
            *(convolution(_NARROW, _NARROW, 3), activation()),
            convolution(_NARROW, _CHANNELS, 1),
        )
        self.activation = activation()
        if pooled:
            self.summary = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), after_pooling)
        else:
            cells = (int(settings["size"]) // 8) ** 2
            self.summary = nn.Sequential(nn.Flatten(), nn.Linear(_CHANNELS * cells, _DENSE))
        values = _CHANNELS if pooled else _DENSE
        self.summary.append(nn.BatchNorm1d(values) if normalise else nn.Identity() if pooled else activation())
        self.softmax = nn.Sequential(before_softmax, nn.Linear(values, people))

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits, the layer before them, and the convolutions' maps."""
        maps = self.convolutions(images)
        summary = self.summary(self.activation(maps + self.residual(maps)))
        return self.softmax(summary), summary, maps


class Ensemble(nn.Module):
    def __init__(self, settings: Mapping[str, Value], people: int) -> None:
        super().__init__()
        self.members = nn.ModuleList(Member(settings, people, pooled) for pooled in (False, True))
        sigmoid = settings["activation"] == "sigmoid"
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None and not settings["normalise"]:
                nn.init.zeros_(layer.bias)
                gain = _SIGMOID_GAIN if sigmoid else math.sqrt(2)
                nn.init.normal_(layer.weight, std=gain / math.sqrt(layer.weight[0].numel()))
                if sigmoid:
                    layer.weight.data.copy_(_centred(layer.weight.data))
                    layer.weight.register_hook(_centred)

    def forward(self, images: Tensor) -> Tensor:
        """(members, images, people): each member's log-probabilities."""
        return torch.stack([member(images)[0].log_softmax(1) for member in self.members])


def _centred(filters: Tensor) -> Tensor:
    return filters - filters.mean(tuple(range(1, filters.dim())), keepdim=True)


def vote(opinions: Tensor) -> Tensor:
    """The log of the members' mean probabilities, since two hard votes would tie."""
    return opinions.logsumexp(0) - math.log(len(opinions))


def joint_loss(opinions: Tensor, labels: Tensor, smooth: bool) -> Tensor:
    """The mean cross-entropy of each member and of their vote, through which each feels the other."""
    every = torch.cat([*opinions, vote(opinions)])
    return functional.cross_entropy(every, labels.repeat(len(opinions) + 1), label_smoothing=_SMOOTHING * smooth)
