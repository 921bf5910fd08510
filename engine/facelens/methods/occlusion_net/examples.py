"""Faces as the network takes them: as they are, or moved, relit and covered by chance."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from facelens.features.occluders import WORN, draw_occluder, on_canvas
from facelens.features.occlusion import region_shares
from facelens.methods.occlusion_net.heads import Pictures, view
from facelens.methods.occlusion_net.network import Size
from facelens.methods.trained.torch_loop import jittered
from facelens.progress import Step
from facelens.vision.faces import Face

_OCCLUDERS = 800
_COVERED_SHARE = 0.85
_JITTER = 0.8


class Batch(NamedTuple):
    """The two channels' pictures, and which regions are truly covered (n, 49)."""

    faces: Tensor
    heads: Tensor
    covered: Tensor


def channel_pictures(face: Face, size: Size, whole_head: bool) -> Pictures:
    return view(face, size.region_side, False), view(face, size.residual_side, whole_head)


def cut_all(faces: Iterable[Face], size: Size, whole_head: bool) -> Generator[Step, None, list[Pictures]]:
    """`channel_pictures` of each face, in steps that can be cancelled."""
    pictures = []
    for face in faces:
        pictures.append(channel_pictures(face, size, whole_head))
        yield Step("Training")
    return pictures


def random_occluders(seed: int) -> Iterator[Face]:
    """Each as a face whose picture has the opacity as its fourth channel."""
    # A stream of its own, so that no test that is seeded alike meets the occluders of training.
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(2**31,)))
    for index in range(_OCCLUDERS):
        occluder = draw_occluder(WORN[index % len(WORN)], rng)
        yield on_canvas(np.dstack([occluder.picture, occluder.opacity]))


class Views:
    """Both channels' pictures of some faces, kept as bytes on the network's device."""

    def __init__(self, pictures: Sequence[Pictures], device: torch.device) -> None:
        self._pictures = [torch.from_numpy(np.array(channel)).to(device) for channel in zip(*pictures, strict=True)]

    def __getitem__(self, chosen: Tensor | slice) -> list[Tensor]:
        """(n, channels, side, side) from 0 to 1, for each channel of the network."""
        return [pictures[chosen].permute(0, 3, 1, 2) / 255 for pictures in self._pictures]


class Wardrobe:
    """The pictures of `random_occluders`, to put on training faces."""

    def __init__(self, occluders: Sequence[Pictures], device: torch.device) -> None:
        self._layers = Views(occluders, device)
        opacities = self._layers[:][0][:, 3].cpu().contiguous().numpy()
        shares = np.array([region_shares(opacity) for opacity in opacities])
        self._covered = torch.from_numpy(shares > 0.5).flatten(1).to(device)

    def dressed(self, views: list[Tensor]) -> Batch:
        count = len(views[0])
        device = views[0].device
        chosen = torch.randint(len(self._covered), (count,), device=device)
        worn = torch.rand(count, 1, 1, 1, device=device) < _COVERED_SHARE
        grey = (views[0][:, :1] - views[0][:, 2:]).abs().amax((2, 3), keepdim=True) < 0.01
        light, dye = torch.randn(2, count, 1, 1, 1, device=device)
        pictures = []
        for images, layer in zip(views, self._layers[chosen], strict=True):
            colours = torch.where(grey, layer[:, :3].mean(1, keepdim=True), layer[:, :3])
            occlusion = (colours * torch.exp(0.35 * dye)).clamp_max(1)
            pictures.append(
                torch.lerp(jittered(images, _JITTER) * torch.exp(0.1 * light), occlusion, layer[:, 3:] * worn)
            )
        return Batch(pictures[0], pictures[1], self._covered[chosen] & worn.view(-1, 1))
