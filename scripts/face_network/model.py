"""The network's layers, and its form as an ONNX file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from facelens.features.occlusion import CELLS, MAP_CORNER, MAP_SIDE
from facelens.vision.alignment import ARCFACE_POINTS
from facelens.vision.detection.network import KINDS, ROLLS, SIDE, Readings

_USUAL_PLACES = torch.tensor([*(ARCFACE_POINTS * SIDE).ravel(), *np.array([56, 65, 82, 107]) * SIDE / 112]).float()


class Outputs(NamedTuple):
    """As `Readings`, but with logits for each roll and for each region."""

    face: Tensor
    roll: Tensor
    landmarks: Tensor
    box: Tensor
    occlusion: Tensor
    bias: Tensor
    quality: Tensor


def _convolution(before: int, after: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU(True))


def _onto_cells(corner: int) -> Tensor:
    """(cells, 8): interpolates an axis of the crop's 8 × 8 features onto the occlusion map's cells."""
    places = (corner + (torch.arange(CELLS) + 0.5) * MAP_SIDE / CELLS) * 8 / 112 - 0.5
    return (1 - (places.clamp(0, 7)[:, None] - torch.arange(8)).abs()).clamp_min(0)


class FaceNetwork(nn.Module):
    def __init__(self, bfloat16: bool = False) -> None:
        super().__init__()
        self._bfloat16 = bfloat16
        self.cells = nn.Sequential(
            _convolution(3, 16, 2),
            _convolution(16, 32, 2),
            _convolution(32, 32),
            _convolution(32, 64, 2),
            _convolution(64, 64),
        )
        self.whole = nn.Sequential(_convolution(64, 96, 2), _convolution(96, 96))
        self.locate = nn.Sequential(nn.Flatten(), nn.Linear(1536, 96), nn.ReLU(True), nn.Linear(96, 14))
        self.sizes = [1, len(ROLLS), 3 * (1 + KINDS), 1]
        self.judge = nn.Sequential(
            nn.Flatten(), nn.Linear(1536, 128), nn.ReLU(True), nn.Dropout(0.1), nn.Linear(128, sum(self.sizes))
        )
        # A region is judged knowing where on the face it lies, and what the rest of the face looks like.
        self.place = nn.Parameter(torch.zeros(1, 32, 8, 8))
        self.near, self.far = nn.Conv2d(64, 32, 1), nn.Conv2d(96, 32, 1)
        self.decide = nn.Sequential(nn.ReLU(), _convolution(32, 32), nn.Conv2d(32, 8, 1))
        self.regions = nn.Sequential(nn.Conv2d(8, 16, 2), nn.ReLU(True), nn.Conv2d(16, 1, 1))
        self.across, self.down = map(_onto_cells, MAP_CORNER)

    def forward(self, pictures: Tensor) -> Outputs:
        """From (batch, side, side, RGB), as bytes."""
        pixels = pictures.permute(0, 3, 1, 2).float()
        level = pixels.mean((1, 2, 3), keepdim=True)
        gain = 2 / (level + 20)
        with torch.autocast("cpu", torch.bfloat16, enabled=self._bfloat16 and self.training):
            cells = self.cells(pixels * gain + level * (1 / 255 - gain))
            whole = self.whole(cells)
        cells, whole = cells.float(), whole.float()
        places = 2 * self.locate(whole) + _USUAL_PLACES
        face, roll, bias, quality = self.judge(whole).split(self.sizes, 1)
        mixed = self.decide(self.near(cells) + self.place + nn.functional.interpolate(self.far(whole), scale_factor=2))
        occlusion = self.regions(self.down @ mixed @ self.across.T)[:, 0]
        landmarks = places[:, :10].reshape(-1, 5, 2)
        return Outputs(
            face[:, 0],
            roll,
            landmarks,
            places[:, 10:],
            occlusion,
            bias.reshape(-1, 3, 1 + KINDS),
            quality[:, 0] / 4 + 1,
        )


class _Shipped(nn.Module):
    def __init__(self, network: FaceNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, pictures: Tensor) -> tuple[Tensor, ...]:
        found, rolls = self.network(pictures), torch.tensor(np.radians(ROLLS)).float()
        # Squared likelihoods, so that a second guess does not pull the first aside.
        weights = (2 * found.roll).softmax(1)
        sine, cosine = weights @ rolls.sin(), weights @ rolls.cos()
        roll = torch.atan(sine / (torch.sqrt(sine**2 + cosine**2) + cosine + 1e-9)) * (360 / np.pi)
        return tuple(found._replace(roll=roll, occlusion=found.occlusion.sigmoid()))


def export(network: FaceNetwork, path: Path) -> None:
    names = list(Readings.__annotations__)
    torch.onnx.export(
        _Shipped(network).eval(),
        (torch.zeros(2, SIDE, SIDE, 3, dtype=torch.uint8),),
        path,
        input_names=["rgb"],
        output_names=names,
        dynamic_axes={name: {0: "batch"} for name in ["rgb", *names]},
        opset_version=17,
        dynamo=False,
    )
