"""How the trees voted on a face, and how much of its score came from the CNN and from SIFT and RITF."""

import numpy as np

from facelens.methods.sr_cnn.fusion import GROUP_TITLES, FusedForest
from facelens.methods.trained.inquiry import Inquiry
from facelens.methods.trained.method import TrainedModel
from facelens.progress import Insight


def forest_evidence(model: TrainedModel, inquiry: Inquiry) -> list[Insight]:
    fused = model.classifier
    assert isinstance(fused, FusedForest)
    inputs, vectors = fused.fusion([inquiry.features])
    if inquiry.person is None:
        assert inquiry.other is not None
        return [_score_parts(_by_group(fused, vectors[0] * fused.fusion([inquiry.other])[1][0]))]
    trees = len(fused.forest.roots)
    votes = fused.forest.votes(inputs, fused.people)[0]
    parts = (
        _by_group(fused, model.cosine_weight * vectors[0] * model.centres[inquiry.person])
        if model.cosine_weight
        else {}
    )
    parts["The trees"] = (1 - model.cosine_weight) * float(votes[inquiry.person])
    return [
        *inquiry.votes(f"The votes of the {trees} trees", votes, voters=trees),
        _questions(fused, inputs[0]),
        _score_parts(parts),
    ]


def _by_group(fused: FusedForest, products: np.ndarray) -> dict[str, float]:
    """A cosine is the sum of `products`, in which each group has its own stretch."""
    ends = np.cumsum([len(space.mean) for _, space in fused.fusion.groups.values()])
    parts = zip(fused.fusion.groups, np.split(products, ends[:-1]), strict=True)
    return {GROUP_TITLES[group]: float(part.sum()) for group, part in parts}


def _score_parts(parts: dict[str, float]) -> Insight:
    """The parts add up to the score. One that is negative speaks against it, and has no bar."""
    positive = sum(max(part, 0) for part in parts.values()) or 1
    return Insight(
        "What makes up the score",
        shares={title: max(part, 0) / positive for title, part in parts.items()},
        readings={title: f"{part:+.3f}" for title, part in parts.items()},
    )


def _questions(fused: FusedForest, inputs: np.ndarray) -> Insight:
    asked = fused.forest.questions(inputs)
    groups = np.searchsorted(np.cumsum(fused.fusion.widths()), asked, side="right")
    counts = np.bincount(groups, minlength=len(fused.fusion.groups)) / max(len(asked), 1)
    shares = {GROUP_TITLES[group]: float(share) for group, share in zip(fused.fusion.groups, counts, strict=True)}
    return Insight("What the trees asked about", shares=shares)
