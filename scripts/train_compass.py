"""Make resources/facelens_resources/compass.onnx, the network that tells which way up a face is.

    python -m scripts.train_compass LFW_FOLDER MODELS_FOLDER

It learns from the LFW photos (Huang, Ramesh, Berg and Learned-Miller) of people whose names start with A to L, turned
by known angles, so that the others are left for measuring. "Upright" is model-labelled, by YuNet's landmarks.
"""

import math
import sys
import warnings
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from facelens.compute.device import CPU
from facelens.compute.model_files import choose_models
from facelens.features.occluders import OCCLUDERS, occlude
from facelens.vision.detection.roll import DIRECTIONS, FILL, SIDE, centred_crop
from facelens.vision.detection.search import YuNetDetector
from facelens.vision.faces import cut_face
from facelens.vision.photo_files import find_photos
from facelens.vision.photos import read_photo
from facelens_resources import resource

STEPS, BATCH = 3000, 128
# The pictures kept for training are twice as wide as the network's, to leave room for turning and shifting.
WIDE = 2 * SIDE


def upright_faces(lfw: Path, models: Path) -> torch.Tensor:
    """(faces, 1, WIDE, WIDE): each face as it is, and once more with something over it."""
    weights = choose_models(models).detector
    assert weights is not None, "The models folder needs YuNet."
    detector, rng, pictures = YuNetDetector(weights, CPU), np.random.default_rng(0), []
    for path in find_photos(sorted(lfw.glob("[A-L]*"))):
        photo = read_photo(path)
        for found in detector.detect(photo.pixels):
            face = detector.refine(detector.refine(cut_face(photo, found)))
            if face.detection.confidence < 0.8:
                continue
            for view in (face, occlude(face, str(rng.choice(list(OCCLUDERS))), rng)):
                large, _ = centred_crop(view, 2 * WIDE, FILL / 2, face.detection.angle)
                grey = cv2.cvtColor(large, cv2.COLOR_RGB2GRAY)
                pictures.append(cv2.resize(grey, (WIDE, WIDE), interpolation=cv2.INTER_AREA))
    return torch.from_numpy(np.array(pictures))[:, None]


def turned(pictures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The pictures as a sloppy detection in a poor photo would frame them, and their angles."""
    count = len(pictures)

    def between(low: float, high: float, *shape: int) -> torch.Tensor:
        return torch.empty(count, *shape).uniform_(low, high)

    # Most real faces are upright, and the network should lean that way when in doubt.
    angle = torch.where(between(0, 1) < 0.3, between(-0.4, 0.4), between(-math.pi, math.pi))
    zoom, mirror = between(-0.35, 0.3).exp() / 2, between(-1, 1).sign() * between(0.9, 1.25)
    cos, sin = zoom * angle.cos(), zoom * angle.sin()
    matrix = torch.stack([mirror * cos, mirror * sin, between(-0.1, 0.1), -sin, cos, between(-0.1, 0.1)], 1)
    grid = functional.affine_grid(matrix.view(-1, 2, 3), [count, 1, SIDE, SIDE], align_corners=False)
    batch = (
        functional.grid_sample(pictures.float() / 255, grid, align_corners=False) ** between(-0.6, 0.6, 1, 1, 1).exp()
    )
    batch = torch.lerp(batch, functional.avg_pool2d(batch, 3, 1, 1), between(-0.5, 1.5, 1, 1, 1).clamp(0, 1))
    # The edge of the photo, beyond which all is black.
    off_centre = torch.linspace(-1, 1, SIDE)
    reach = between(0.5, 2.5, 1, 1, 1)
    for line in (off_centre, off_centre[:, None]):
        batch = batch * ((line - between(-0.3, 0.3, 1, 1, 1)).abs() < reach)
    return 255 * (batch + torch.randn_like(batch) * between(0, 0.03, 1, 1, 1)), angle


def network() -> nn.Module:
    layers: list[nn.Module] = [nn.InstanceNorm2d(1, eps=1.0)]
    for before, after, side, stride in ((1, 16, 5, 2), (16, 32, 3, 2), (32, 32, 3, 1), (32, 48, 3, 2)):
        layers += [nn.Conv2d(before, after, side, stride, side // 2, bias=False), nn.BatchNorm2d(after), nn.ReLU()]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(48 * 16, 64), nn.ReLU(), nn.Linear(64, len(DIRECTIONS)))


def main(lfw: Path, models: Path) -> None:
    torch.manual_seed(0)
    pictures, net = upright_faces(lfw, models), network()
    directions = torch.from_numpy(np.radians(DIRECTIONS)).float()
    optimizer = torch.optim.AdamW(net.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=STEPS)
    for step in range(STEPS):
        batch, angle = turned(pictures[torch.randint(len(pictures), (BATCH,))])
        loss = functional.cross_entropy(net(batch), (40 * (angle[:, None] - directions).cos()).softmax(1))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step % 500 == 0:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            net.eval(),
            (batch[:1],),
            resource("compass.onnx"),
            input_names=["faces"],
            dynamic_axes={"faces": {0: "batch"}},
            opset_version=17,
            dynamo=False,
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
