"""Train the occlusion map that ships in the resources. About ten minutes on one core.

python -m scripts.train_occlusion_map ../shared/data --models ../shared/models
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import nn

from facelens.features.models import Models
from facelens.features.occluders import on_canvas
from facelens.features.occlusion import CELLS, MAP_INPUT_SIDE, MAP_POINTS, MAP_WEIGHTS, map_crop
from facelens.vision.faces import Detector
from facelens.vision.photos import read_photo
from facelens.vision.prominence import main_face
from facelens_resources import resource
from scripts.occlusion_map_samples import Sampler, canvas_of
from scripts.occlusion_map_split import is_held_out, spelling

BATCH = 32
# About this share of LFW wears real sunglasses, which the labels would call clear.
SUNGLASSES_SHARE = 0.03
USUAL_LANDMARKS = torch.tensor(MAP_POINTS * MAP_INPUT_SIDE, dtype=torch.float32)
LANDMARK_WEIGHT = 0.15
EYE_REGIONS = np.s_[:, 2, 1:6]


def _convolution(before: int, after: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU(True))


class MapNetwork(nn.Module):
    """From RGB (batch, 3, 64, 64), 0 to 255, to a logit for each region (batch, 7, 7) and landmarks (batch, 5, 2)."""

    def __init__(self) -> None:
        super().__init__()
        self.cells = nn.Sequential(
            _convolution(3, 16, 2),
            _convolution(16, 24, 2),
            _convolution(24, 24),
            _convolution(24, 48, 2),
            _convolution(48, 48),
        )
        # A region is judged knowing where on the face it lies, and what the rest of the face looks like.
        self.place = nn.Parameter(torch.zeros(1, 48, CELLS, CELLS))
        self.whole = nn.Sequential(_convolution(48, 48, 2), _convolution(48, 48))
        self.locate = nn.Sequential(nn.Conv2d(48, 64, CELLS // 2), nn.ReLU(True), nn.Conv2d(64, 10, 1))
        self.mix = _convolution(48, 32)
        self.decide = nn.Sequential(nn.Conv2d(32, 32, 2), nn.ReLU(True), nn.Conv2d(32, 1, 1))

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        level = pixels.mean((1, 2, 3), keepdim=True)
        cells = self.cells((pixels - level) * (2 / (level + 20))) + self.place
        whole = self.whole(cells)
        logits = self.decide(self.mix(cells + nn.functional.interpolate(whole, scale_factor=2)))[:, 0]
        return logits, self.locate(whole).reshape(-1, 5, 2) + USUAL_LANDMARKS


def _tensor(pictures: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(pictures).permute(0, 3, 1, 2).float()


def _without_sunglasses(network: MapNetwork, canvases: list[np.ndarray]) -> list[np.ndarray]:
    """A young network takes real sunglasses for synthetic ones. Left in, they would teach it the difference."""
    pictures = _tensor(np.array([map_crop(on_canvas(canvas), MAP_INPUT_SIDE) for canvas in canvases]))
    with torch.no_grad():
        darkness = torch.cat([network.eval()(part)[0][EYE_REGIONS].mean(1) for part in pictures.split(BATCH)])
    network.train()
    return [canvases[index] for index in darkness.argsort()[: round(len(canvases) * (1 - SUNGLASSES_SHARE))]]


def train(canvases: list[np.ndarray], steps: int) -> MapNetwork:
    torch.manual_seed(0)
    sampler = Sampler(canvases, np.random.default_rng(0))
    network = MapNetwork().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps, pct_start=0.1)
    losses = []
    for step in range(1, steps + 1):
        pictures, shares, landmarks = sampler.batch(BATCH)
        # A region that is nearly half covered could go either way.
        targets = torch.sigmoid((torch.from_numpy(shares) - 0.5) * 20)
        logits, found = network(_tensor(pictures))
        map_loss = nn.functional.binary_cross_entropy_with_logits(logits, targets)
        miss = nn.functional.l1_loss(found, torch.from_numpy(landmarks))
        optimiser.zero_grad()
        (map_loss + LANDMARK_WEIGHT * miss).backward()
        optimiser.step()
        schedule.step()
        losses.append((map_loss.item(), miss.item()))
        if step == min(steps // 2, 1500):
            sampler.canvases = _without_sunglasses(network, canvases)
        if step % 500 == 0:
            print(f"step {step} of {steps}: map and landmark losses {np.mean(losses[-500:], axis=0)}", flush=True)
    return network.eval()


def export(network: MapNetwork, path: Path) -> None:
    example = torch.zeros(1, 3, MAP_INPUT_SIDE, MAP_INPUT_SIDE)
    names = {"input_names": ["rgb"], "output_names": ["logits", "landmarks"]}
    torch.onnx.export(network, (example,), path, opset_version=17, dynamo=False, **names)


def training_faces(data: Path, detector: Detector) -> list[np.ndarray]:
    tested = {spelling(folder.name) for folder in (data / "mfr2").iterdir()}
    canvases = []
    for path in sorted(data.glob("lfw/*/*.jpg")):
        if not is_held_out(path.parent.name) and spelling(path.parent.name) not in tested:
            photo = read_photo(path)
            if faces := detector.find(photo):
                canvases.append(canvas_of(main_face(faces, photo.size)))
    # LFW has no profiles, children or faces in the dark, so the few that these photos show count double.
    for path in sorted(data.glob("scenes/**/*.jpg")):
        if not is_held_out(path.name):
            canvases += 2 * [canvas_of(face) for face in detector.find(read_photo(path))]
    return canvases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds lfw, scenes and mfr2")
    parser.add_argument("--models", type=Path, required=True, help="a folder with YuNet")
    parser.add_argument("--steps", type=int, default=11000)
    parser.add_argument("--output", type=Path, default=resource(MAP_WEIGHTS))
    options = parser.parse_args()
    canvases = training_faces(options.data, Models.load(options.models).detector)
    print(f"{len(canvases)} faces", flush=True)
    export(train(canvases, options.steps), options.output)


if __name__ == "__main__":
    main()
