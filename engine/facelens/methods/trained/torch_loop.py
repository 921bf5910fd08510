"""Training and running torch networks. Import it only when a network is needed, since torch takes a second to load."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from facelens.compute.device import Device, is_out_of_memory
from facelens.errors import FaceLensError
from facelens.methods.base import Samples
from facelens.methods.trained.classifier import (
    ACCURACY,
    ERROR,
    RAN_AWAY,
    TRAINING,
    VALIDATION_ACCURACY,
    VALIDATION_ERROR,
    stacked,
)
from facelens.progress import Step

T = TypeVar("T")
N = TypeVar("N", bound=nn.Module)

Judge = Callable[[Tensor, bool], tuple[Tensor, Tensor | None]]
"""Given indices and whether they are of the training set or else the validation set: the mean loss and accuracy."""


@dataclass(frozen=True)
class Schedule:
    """With `anneal`, the learning rate climbs to the optimizer's and then falls to nothing."""

    stage: str
    epochs: int
    batch: int
    anneal: bool = True


def torch_device(device: Device) -> torch.device:
    if device.offloads(TRAINING) and not torch.cuda.is_available():
        device.give_up(TRAINING, "this build of torch cannot use the GPU")
    return torch.device("cuda" if device.offloads(TRAINING) else "cpu")


def built(build: Callable[[], N], seed: int, device: Device) -> N:
    """A network with seeded weights, on the device, in the memory layout in which convolutions are fastest."""

    def placed() -> N:
        torch.manual_seed(seed % 2**63)
        return build().to(torch_device(device), memory_format=torch.channels_last)

    return device.spilling(TRAINING, placed)


def inference(run: Callable[..., T]) -> Callable[..., T]:
    """For a function of a network: no gradients, and the network leaves the GPU for good if its memory runs out."""

    @wraps(run)
    def guarded(network: nn.Module, *arguments: object) -> T:
        with torch.no_grad():
            try:
                return run(network, *arguments)
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
            return run(network.to("cpu"), *arguments)

    return guarded


def train_network(
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    judge: Judge,
    sizes: tuple[int, int],
    schedule: Schedule,
    seed: int,
) -> Iterator[Step]:
    """Epochs over `sizes` (training, validation) examples. Yields after each batch, and the curves each epoch."""
    training, validation = sizes
    batches = max(1, min(math.ceil(training / schedule.batch), training // 2))
    steps = schedule.epochs * batches
    pace = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: _one_cycle(step, steps) if schedule.anneal else 1)
    for epoch in range(schedule.epochs):
        # Seeded anew, since other networks train between this one's epochs.
        torch.manual_seed(hash((seed, epoch)))
        waiting = Step(schedule.stage, epoch, schedule.epochs)
        measured = []
        network.train()
        for chosen in torch.randperm(training).tensor_split(batches):
            loss, accuracy = judge(chosen, True)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            pace.step()
            measured.append((loss.detach(), accuracy))
            yield waiting
        network.eval()
        values = _means(measured, ERROR, ACCURACY)
        if not math.isfinite(values[ERROR]):
            raise FaceLensError(RAN_AWAY)
        if validation:
            measured = []
            for chosen in torch.arange(validation).tensor_split(math.ceil(validation / schedule.batch)):
                with torch.no_grad():
                    measured.append(judge(chosen, False))
                yield waiting
            values |= _means(measured, VALIDATION_ERROR, VALIDATION_ACCURACY)
        yield Step(schedule.stage, epoch + 1, schedule.epochs, values, unit="Epoch")
    optimizer.zero_grad()


def train_on_pictures(
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    judge: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]],
    samples: Samples,
    validation: Samples | None,
    schedule: Schedule,
    augment: float,
    seed: int,
) -> Iterator[Step]:
    """`train_network` on each face's "picture". Given images and labels, `judge` returns the loss and the accuracy."""
    sets = {True: samples, False: validation or samples}
    pictures = {training: stacked(each.features, "picture") for training, each in sets.items()}

    def judge_chosen(chosen: Tensor, training: bool) -> tuple[Tensor, Tensor]:
        images = planes(pictures[training][chosen.numpy()], network)
        labels = torch.from_numpy(sets[training].labels[chosen.numpy()]).to(images.device)
        return judge(jittered(images, augment) if training and augment else images, labels)

    sizes = len(samples.labels), len(validation.labels) if validation else 0
    return train_network(network, optimizer, judge_chosen, sizes, schedule, seed)


def planes(pictures: np.ndarray, network: nn.Module) -> Tensor:
    """`pictures` (n, rows, columns, channels; uint8) as the network's input: min-max scaled, channels first."""
    values = torch.from_numpy(pictures).to(next(network.parameters()).device).permute(0, 3, 1, 2).float()
    low = values.amin((1, 2, 3), keepdim=True)
    high = values.amax((1, 2, 3), keepdim=True)
    return (values - low) / (high - low).clamp_min(1)


def jittered(images: Tensor, strength: float) -> Tensor:
    """Each image mirrored or not, and turned, scaled, shifted and relit by chance."""
    count = len(images)
    turn, zoom, stretch, across, down, gamma, tilt, mirror = torch.rand(8, count, device=images.device) * 2 - 1
    scale = torch.exp(0.1 * strength * zoom)
    angle = 0.15 * strength * turn
    width = scale * torch.exp(0.06 * strength * stretch) * mirror.sign()
    rows = [width * angle.cos(), -scale * angle.sin(), 0.1 * strength * across]
    rows += [width * angle.sin(), scale * angle.cos(), 0.08 * strength * down]
    grid = functional.affine_grid(torch.stack(rows, 1).view(count, 2, 3), list(images.shape), align_corners=False)
    moved = functional.grid_sample(images, grid, padding_mode="border", align_corners=False)
    light = 1 + 0.3 * strength * tilt.view(-1, 1, 1, 1) * grid[:, None, :, :, 0]
    relit = moved.clamp_min(1e-4) ** torch.exp(0.3 * strength * gamma).view(-1, 1, 1, 1) * light
    return relit.contiguous(memory_format=torch.channels_last)


def hit_rate(outputs: Tensor, labels: Tensor) -> Tensor:
    return (outputs.argmax(1) == labels).float().mean()


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    return {key: value.cpu().contiguous().numpy() for key, value in network.state_dict().items()}


def with_weights(network: N, weights: Mapping[str, np.ndarray]) -> N:
    """The network, ready to run with what `weights_of` gave."""
    network.load_state_dict({key: torch.tensor(value) for key, value in weights.items()})
    return network.eval()


def _one_cycle(step: int, steps: int) -> float:
    rise = max(1, steps // 6)
    return (step + 1) / rise if step < rise else max(0.0, (steps - step) / max(1, steps - rise))


def _means(measured: list[tuple[Tensor, Tensor | None]], error: str, accuracy: str) -> dict[str, float]:
    values = {error: float(torch.stack([loss for loss, _ in measured]).mean())}
    if hits := [each for _, each in measured if each is not None]:
        values[accuracy] = float(torch.stack(hits).mean())
    return values
