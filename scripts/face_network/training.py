"""The training loop."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset

from facelens.vision.detection.network import ROLLS
from scripts.face_network.bias_loss import BiasLoss
from scripts.face_network.impostors import Impostors
from scripts.face_network.model import FaceNetwork, Outputs
from scripts.face_network.samples import Sample, Sampler, jittered
from scripts.face_network.sources import Source

_PROPOSALS, _IMPOSTORS = 80, 32
_WEIGHTS = {"face": 2, "roll": 0.5, "landmarks": 2, "box": 0.25, "occlusion": 5, "bias": 0.3, "quality": 4}
_EYES = np.s_[:, 2, 1:6]
# About this share wears real sunglasses, which the labels call clear.
_SUNGLASSES_SHARE = 0.04
_WARM_STEPS = 2500


class _Batches(IterableDataset):
    def __init__(self, faces: Sequence[Source], non_faces: Sequence[Source], data: Impostors, chances: Tensor) -> None:
        self._faces, self._non_faces, self._data, self._chances = faces, non_faces, data, chances

    def __iter__(self) -> Iterator[tuple[Sample, Tensor, np.ndarray]]:
        rng = np.random.default_rng(0)
        sampler = Sampler(self._faces, self._non_faces, rng)
        while True:
            chosen = torch.multinomial(self._chances, _IMPOSTORS, True)
            yield (
                sampler.batch(_PROPOSALS),
                chosen,
                np.array([jittered(self._data.crops[i], rng) for i in chosen.tolist()]),
            )


def train(
    faces: Sequence[Source],
    non_faces: Sequence[Source],
    data: Impostors,
    bias_loss: BiasLoss,
    steps: int,
    bfloat16: bool,
) -> FaceNetwork:
    torch.manual_seed(0)
    network = FaceNetwork(bfloat16).to(memory_format=torch.channels_last)
    groups = [{"params": network.parameters()}, {"params": bias_loss.parameters(), "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.05)
    quality = torch.from_numpy(
        data.lengths / np.nanmedian(data.lengths[:: len(data.lengths) // len(set(data.original))])
    ).float()
    sunglasses, history = torch.zeros(len(faces), dtype=torch.bool), []
    batches = DataLoader(_Batches(faces, non_faces, data, bias_loss.chances), None, num_workers=1, prefetch_factor=8)
    for step, (truth, chosen, crops) in zip(range(1, steps + 1), batches, strict=False):
        found = network(torch.cat([truth.picture, crops]))
        losses = _losses(Outputs(*(each[:_PROPOSALS] for each in found)), truth, sunglasses[truth.source])
        losses["bias"] = bias_loss(chosen, found.bias[_PROPOSALS:])
        losses["quality"] = _where_known(functional.l1_loss, found.quality[_PROPOSALS:], quality[chosen])
        optimiser.zero_grad()
        sum(_WEIGHTS[name] * loss for name, loss in losses.items()).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()
        schedule.step()
        history.append([loss.item() for loss in losses.values()])
        if step == _WARM_STEPS:
            sunglasses = _in_sunglasses(network, faces)
        if step % 1000 == 0:
            print(step, dict(zip(losses, np.mean(history[-1000:], axis=0).round(4).tolist(), strict=True)), flush=True)
    return network.eval()


def _losses(found: Outputs, truth: Sample, sunglasses: Tensor) -> dict[str, Tensor]:
    logistic = functional.binary_cross_entropy_with_logits
    off = torch.deg2rad(truth.roll[:, None].float() - torch.from_numpy(ROLLS))
    # A region that is nearly half covered could go either way.
    covered = torch.sigmoid((truth.occlusion.float() - 0.5) * 20).masked_fill(sunglasses[:, None, None], torch.nan)
    return {
        "face": logistic(found.face, truth.face.float()),
        "roll": _where_known(functional.cross_entropy, found.roll, (40 * off.cos()).softmax(1)),
        "landmarks": _where_known(functional.l1_loss, found.landmarks, truth.landmarks.float()),
        "box": _where_known(functional.l1_loss, found.box, truth.box.float()),
        "occlusion": _where_known(logistic, found.occlusion, covered),
    }


def _where_known(loss, found: Tensor, truth: Tensor) -> Tensor:
    known = ~truth.reshape(len(truth), -1).isnan().any(1)
    return loss(found[known], truth[known]) if known.any() else found.sum() * 0


def _in_sunglasses(network: FaceNetwork, faces: Sequence[Source]) -> Tensor:
    """A young network takes real sunglasses for synthetic ones. Left in, they would teach it the difference."""
    rng = np.random.default_rng(0)
    pictures = torch.from_numpy(np.array([jittered(face.canvas[40:-40, 40:-40], rng) for face in faces]))
    with torch.no_grad():
        darkness = torch.cat([network.eval()(part).occlusion[_EYES].mean(1) for part in pictures.split(128)])
    network.train()
    return darkness > darkness.quantile(1 - _SUNGLASSES_SHARE)
