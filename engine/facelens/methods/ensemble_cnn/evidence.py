"""What each of the two networks looks for, what it finds in a face, and how it votes."""

import numpy as np
import torch
from torch import nn

from facelens.methods.base import Features
from facelens.methods.ensemble_cnn.networks import Ensemble, Member
from facelens.methods.trained import torch_loop
from facelens.methods.trained.inquiry import Inquiry, stretched
from facelens.progress import Insight

_MEMBERS = {"A": "Dense network A", "B": "Pooling network B"}
_SHOWN_OF_EACH = 4
_FILTER_ZOOM = 16


def ensemble_evidence(ensemble: Ensemble, inquiry: Inquiry) -> list[Insight]:
    filters = {}
    early = {}
    late: dict[str, np.ndarray] = {}
    opinions = []
    for letter, member in zip(_MEMBERS, ensemble.members, strict=True):
        weights, first, last, opinion = _look(member, inquiry.features)
        for channel in _liveliest(first):
            filters[f"{letter} {channel + 1}"] = _filter_picture(weights[channel])
            early[f"{letter} {channel + 1}"] = stretched(first[channel])
        late |= {f"{letter} {channel + 1}": stretched(last[channel]) for channel in _liveliest(last)}
        opinions.append(opinion)
    votes = dict(zip(_MEMBERS.values(), opinions, strict=True)) | {"Their joint vote": np.mean(opinions, axis=0)}
    return [
        Insight("First filters", filters, note="Those of networks A and B that respond most to this face."),
        Insight("Their feature maps", early, note="Bright is where a filter finds its pattern."),
        Insight("Feature maps of the third convolution", late, note="Each pixel now stands for a part of the face."),
        *(insight for title, own in votes.items() for insight in inquiry.votes(title, own)),
    ]


@torch_loop.inference
def _look(member: Member, face: Features) -> tuple[np.ndarray, ...]:
    """The first filters, their maps, the last convolution's maps, and the vote on the face and its mirror image."""
    images = torch_loop.planes(face["picture"][None], member)
    logits, _, last = member(torch.cat([images, images.flip(3)]))
    convolution = next(layer for layer in member.modules() if isinstance(layer, nn.Conv2d))
    found = convolution.weight, member.convolutions[:2](images)[0], last[0], logits.softmax(1).mean(0)
    return tuple(values.detach().cpu().numpy() for values in found)


def _liveliest(maps: np.ndarray) -> list[int]:
    return sorted(np.argsort(-maps.std(axis=(1, 2)))[:_SHOWN_OF_EACH].tolist())


def _filter_picture(weights: np.ndarray) -> np.ndarray:
    """Enlarged without smoothing, so that each weight is a square."""
    return stretched(weights.transpose(1, 2, 0)).repeat(_FILTER_ZOOM, axis=0).repeat(_FILTER_ZOOM, axis=1)
