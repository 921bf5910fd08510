"""Both channels, the decision units and their fusion."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from facelens.features.occlusion import CELLS, REGIONS

VECTOR = 64
# Cosines lie within ±1, which is too narrow for a softmax to become sure.
_SHARPNESS = 12.0


@dataclass(frozen=True)
class Size:
    """Each stage is (channels, layers). The region channel pools after a stage until its map is 8 × 8."""

    region_side: int
    region_stages: tuple[tuple[int, int], ...]
    residual_side: int
    stem: int
    residual_stages: tuple[tuple[int, int], ...]
    pooled_side: int
    """What is left of the residual channel's map. A shallow network must be told where things are."""


SIZES = {
    "compact": Size(32, ((16, 1), (32, 1), (48, 2)), 40, 24, ((16, 1), (32, 1)), 5),
    "full": Size(128, ((64, 2), (128, 2), (256, 4), (512, 4)), 128, 64, ((64, 3), (128, 4), (256, 23), (512, 3)), 1),
}


class Outputs(NamedTuple):
    """Each channel's unit vector (n, 64), and the decision units' logits that a region is covered (n, 49)."""

    regions: Tensor
    residual: Tensor
    decisions: Tensor

    def fused(self, alpha: float) -> Tensor:
        return functional.normalize(alpha * self.regions + (1 - alpha) * self.residual)


def _convolution(before: int, after: int, kernel: int, stride: int = 1) -> list[nn.Module]:
    return [nn.Conv2d(before, after, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(after)]


def _convolved(convolutions: nn.Module, images: Tensor) -> Tensor:
    """A GPU trains the convolutions in 16 bits if it can, to save time and memory."""
    halved = convolutions.training and images.is_cuda and torch.cuda.is_bf16_supported(including_emulation=False)
    with torch.autocast(images.device.type, torch.bfloat16, enabled=halved):
        return convolutions(images).float()


class _PerRegion(nn.Module):
    """A fully connected layer with its own weights for each region, on (regions, n, values)."""

    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(REGIONS**2, before, after) * before**-0.5)
        self.bias = nn.Parameter(torch.zeros(REGIONS**2, 1, after))

    def forward(self, values: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, values, self.weight)


class RegionChannel(nn.Module):
    """The paper's occlusion perceptron network: the mean of the regions that their decision units keep."""

    def __init__(self, size: Size) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        width = 3
        side = size.region_side
        for channels, depth in size.region_stages:
            for _ in range(depth):
                layers += [*_convolution(width, channels, 3), nn.ReLU(True)]
                width = channels
            if side > CELLS:
                layers.append(nn.MaxPool2d(2))
                side //= 2
        self.convolutions = nn.Sequential(*layers)
        self.decide = nn.Sequential(_PerRegion(width, 16), nn.ReLU(True), _PerRegion(16, 1))
        self.describe = _PerRegion(4 * width, VECTOR)

    def forward(self, images: Tensor, covered: Tensor | None) -> tuple[Tensor, Tensor]:
        cells = _convolved(self.convolutions, images).permute(2, 3, 0, 1)
        corners = [cells[down : down + REGIONS, across : across + REGIONS] for down in (0, 1) for across in (0, 1)]
        windows = torch.stack(corners, 3).flatten(0, 1)
        decisions = self.decide(windows.mean(2))[..., 0].T
        kept = ~(decisions > 0 if covered is None else covered)
        return functional.normalize((self.describe(windows.flatten(2)) * kept.T[..., None]).sum(0)), decisions


class _Bottleneck(nn.Module):
    def __init__(self, before: int, narrow: int, stride: int) -> None:
        super().__init__()
        after = 4 * narrow
        self.branch = nn.Sequential(
            *_convolution(before, narrow, 1),
            nn.ReLU(True),
            *_convolution(narrow, narrow, 3, stride),
            nn.ReLU(True),
            *_convolution(narrow, after, 1),
        )
        same = before == after and stride == 1
        self.shortcut = nn.Identity() if same else nn.Sequential(*_convolution(before, after, 1, stride))

    def forward(self, values: Tensor) -> Tensor:
        return functional.relu(self.branch(values) + self.shortcut(values))


class ResidualChannel(nn.Module):
    def __init__(self, size: Size) -> None:
        super().__init__()
        layers = [*_convolution(3, size.stem, 5, 2), nn.ReLU(True), nn.MaxPool2d(2)]
        width = size.stem
        for stage, (narrow, depth) in enumerate(size.residual_stages):
            for block in range(depth):
                layers.append(_Bottleneck(width, narrow, 2 if stage and not block else 1))
                width = 4 * narrow
        self.convolutions = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(size.pooled_side), nn.Flatten())
        self.describe = nn.Sequential(
            nn.Linear(width * size.pooled_side**2, 256), nn.ReLU(True), nn.Dropout(0.1), nn.Linear(256, VECTOR)
        )

    def forward(self, images: Tensor) -> Tensor:
        return functional.normalize(self.describe(_convolved(self.convolutions, images)))


class DoubleChannel(nn.Module):
    def __init__(self, size: Size, people: int) -> None:
        super().__init__()
        self.size = size
        self.regions = RegionChannel(size)
        self.residual = ResidualChannel(size)
        self.people = nn.Parameter(torch.randn(people, VECTOR) * VECTOR**-0.5)

    def forward(self, faces: Tensor, heads: Tensor, covered: Tensor | None = None) -> Outputs:
        """`covered` (n, 49) overrules the decision units, which know nothing when training starts."""
        regions, decisions = self.regions(faces - 0.5, covered)
        return Outputs(regions, self.residual(heads - 0.5), decisions)

    def logits(self, vectors: Tensor) -> Tensor:
        return _SHARPNESS * vectors @ functional.normalize(self.people).T

    def freeze_convolutions(self) -> None:
        for channel in (self.regions, self.residual):
            channel.convolutions.requires_grad_(False)

    def train(self, mode: bool = True) -> "DoubleChannel":
        """Frozen convolutions keep their batch statistics too."""
        super().train(mode)
        for channel in (self.regions, self.residual):
            channel.convolutions.train(mode and channel.convolutions[0].weight.requires_grad)
        return self
