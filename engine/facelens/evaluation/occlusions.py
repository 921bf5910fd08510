"""Synthetic cover for the probes of an evaluation."""

import re
from collections.abc import Iterable

import numpy as np

from facelens.errors import UsageError
from facelens.evaluation.dataset import Alteration
from facelens.features.occluders import OCCLUDERS, draw_occluder
from facelens.vision.faces import Face

BLOCK_PERCENTS = (10, 20, 30, 40, 50)


def occlusions(kinds: Iterable[str]) -> list[Alteration]:
    """An alteration for each of `OCCLUDERS` named. "block" gives several sizes, and "block:30" one of 30%."""
    found = []
    for kind in kinds:
        if sized := re.fullmatch(r"block:(100|[0-9]{1,2})%?", kind):
            found.append(_occlusion("block", int(sized[1])))
        elif kind == "block":
            found += [_occlusion(kind, percent) for percent in BLOCK_PERCENTS]
        elif kind in OCCLUDERS:
            found.append(_occlusion(kind))
        else:
            raise UsageError(f"There is no occlusion “{kind}”. Choose from {', '.join(OCCLUDERS)} or block:PERCENT.")
    return list({each.name: each for each in found}.values())


def _occlusion(kind: str, percent: int | None = None) -> Alteration:
    def apply(face: Face, random: np.random.Generator) -> tuple[Face, float]:
        occluder = draw_occluder(kind, random, (percent or 0) / 100)
        return occluder.put_on(face), occluder.share

    return Alteration(kind if percent is None else f"{kind} {percent}%", apply, kind)
