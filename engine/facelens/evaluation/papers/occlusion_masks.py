"""The occlusion network on MFR2's real masks. It learns from other people, and never meets a real mask."""

import csv
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facelens.errors import FaceLensError
from facelens.evaluation.dataset import Dataset, Item
from facelens.evaluation.papers.results import percent
from facelens.methods.base import Samples
from facelens.methods.occlusion_net import OcclusionNet
from facelens.methods.settings import Value
from facelens.methods.trained.classifier import unit
from facelens.methods.trained.method import MAX_PEOPLE, read_all
from facelens.progress import Progress

MFR2_LABELS = "mfr2_labels.txt"
# Hundreds of people take more examples than a library's few, and hair says little about someone who was never learnt.
MASK_SETTINGS: Mapping[str, Value] = {"rehearsals": 0, "whole_head": False, "examples": 6400, "batch": 64}

_MOST_PHOTOS_EACH = 20
# The nine regions round the mouth, in the 7 × 7 occlusion map.
_MOUTH = np.s_[:, 4:, 2:5]


@dataclass(frozen=True)
class MaskFigures:
    """Percentages. `rank1` is of the masked photos, for each α. The others are photos whose mouth was found covered."""

    rank1: Mapping[float, float]
    masked_found_covered: float
    unmasked_found_covered: float


def read_mfr2(folder: Path) -> tuple[list[Item], np.ndarray]:
    """MFR2's photos, and which of them show a mask."""
    labels = folder / MFR2_LABELS
    try:
        rows = [row for row in csv.reader(labels.read_text("utf-8-sig").splitlines(), skipinitialspace=True) if row]
        items = [Item(folder / name / f"{name}_{int(number):04}.png", name) for name, number, _ in rows]
    except (OSError, ValueError) as error:
        raise FaceLensError(f"{labels} is not MFR2's list, whose lines are “name, number, mask”.") from error
    return items, np.array([mask.strip() != "no-mask" for _, _, mask in rows])


def other_people(lfw: list[Item], mfr2: list[Item]) -> list[Item]:
    """Photos of LFW's most photographed people, without anybody who shares a surname with one of MFR2's."""
    names = {item.name.lower() for item in mfr2}
    counts = Counter(item.name for item in lfw)
    free = [name for name, _ in counts.most_common() if not any(n.endswith(_surname(name)) for n in names)]
    photos: dict[str, list[Item]] = {name: [] for name in free[:MAX_PEOPLE]}
    for item in lfw:
        if item.name in photos:
            photos[item.name].append(item)
    return [item for own in photos.values() for item in own[:_MOST_PHOTOS_EACH]]


def on_real_masks(
    method: OcclusionNet,
    others: Dataset,
    mfr2: Dataset,
    masked: np.ndarray,
    alphas: tuple[float, ...],
    progress: Progress,
) -> MaskFigures:
    """Train on `others`. A masked photo then goes to the person whose unmasked photos are nearest on average."""
    others.describe([method], progress=progress)
    mfr2.describe([method], progress=progress)
    taught = others.found(method, range(len(others.items)))
    labels = np.unique([others.items[index].name for index in taught], return_inverse=True)[1]
    model = method.fit(Samples(list(taught.values()), labels), progress)

    found = mfr2.found(method, range(len(mfr2.items)))
    faces = list(found.values())
    wears_mask = masked[list(found)]
    people, person = np.unique([mfr2.items[index].name for index in found], return_inverse=True)
    enrolled = (person == np.arange(len(people))[:, None]) & ~wears_mask
    rank1 = {}
    for alpha in alphas:
        vectors = read_all(method.mixed(model, alpha), faces, progress).vectors
        nearest = (vectors @ unit(enrolled @ vectors).T).argmax(axis=1)
        rank1[alpha] = percent((nearest == person)[wears_mask].sum() / masked.sum())
    maps = model.occlusion(faces)
    assert maps is not None
    covered = (maps[_MOUTH] > 0.5).mean(axis=(1, 2)) > 0.5
    return MaskFigures(rank1, percent(covered[wears_mask].mean()), percent(covered[~wears_mask].mean()))


def _surname(name: str) -> str:
    return name.rpartition("_")[2].lower()
