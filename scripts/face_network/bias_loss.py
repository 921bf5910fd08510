"""Teaching the population bias: how high two different people of given kinds score against each other.

The loss is LINEX, whose optimum is the shift that makes an exponential tail of scores the same for every pair of kinds.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from facelens.vision.detection.network import KINDS
from scripts.face_network.impostors import Impostors

# In standard deviations of the impostor scores.
_TAIL = 0.45
_OTHERS = 1200
# Two sources that score higher are one person in two data sets.
_SAME_PERSON = 0.62

Similarity = Callable[[Tensor, Tensor], Tensor]


class BiasLoss(nn.Module):
    """The first embedder takes the bias as it is. Each other one learns its own `weights` for the kinds."""

    def __init__(self, data: Impostors, similarities: Sequence[Similarity]) -> None:
        super().__init__()
        self._similarities = similarities
        self._vectors = [torch.from_numpy(each).float() for each in data.vectors]
        self._family, self._original = torch.from_numpy(data.family), torch.from_numpy(data.original)
        firsts = torch.searchsorted(self._original, self._original.unique())
        self._unspoilt, apart = self._vectors[0][firsts, 0], self._family[firsts, None] != self._family[firsts]
        self._spread, crowding = [], []
        for vectors, similarity in zip(self._vectors, similarities, strict=True):
            scores = similarity(vectors[firsts, 0], vectors[firsts, 0])
            self._spread.append((scores[::5][apart[::5]].mean(), scores[::5][apart[::5]].std()))
            near = scores.masked_fill_(~apart, -1).topk(30, 1)[0].mean(1)
            crowding.append((near - near.mean()) / near.std())
        self.chances = (1 + 1.5 * torch.stack(crowding).amax(0).clamp(0, 2.5))[self._original]
        """People who resemble many others, such as children, are few, and so are drawn more often."""
        self._having = [torch.nonzero(~self._vectors[0][:, part, 0].isnan())[:, 0] for part in range(3)]
        # The network's latest answer for every face, so that a batch meets far more strangers than it holds.
        self._bank = torch.randn(len(self._original), 3, 1 + KINDS) * 0.2
        self.weights = nn.Parameter(torch.ones(len(similarities) - 1, 1 + KINDS))
        self.offsets = nn.Parameter(torch.ones(len(similarities)))

    def manifest_weights(self) -> list[list[float]]:
        """In units of each embedder's scores."""
        own = [torch.ones(1 + KINDS), *self.weights.detach().abs()]
        return [
            [round(w, 3) for w in (each * spread).tolist()] for each, (_, spread) in zip(own, self._spread, strict=True)
        ]

    def forward(self, faces: Tensor, bias: Tensor) -> Tensor:
        loss = torch.zeros(())
        for part, having in enumerate(self._having):
            known = ~self._vectors[0][faces, part, 0].isnan()
            ones, others = faces[known], having[torch.multinomial(self.chances[having], _OTHERS, True)]
            alike = self._unspoilt[self._original[ones]] @ self._unspoilt[self._original[others]].T
            strangers = (self._family[ones, None] != self._family[others]) & (alike < _SAME_PERSON)
            own, theirs = bias[known, part], self._bank[others, part]
            for number, weights in enumerate([torch.ones(1 + KINDS), *self.weights.abs()]):
                vectors, (mean, deviation) = self._vectors[number], self._spread[number]
                scores = (self._similarities[number](vectors[ones, part], vectors[others, part]) - mean) / deviation
                shift = (own[:, 1:] * weights[1:]) @ theirs[:, 1:].T + weights[0] * (own[:, :1] + theirs[:, 0])
                excess = (scores - shift - self.offsets[number]) / _TAIL
                # Linear far out, where wrong labels lie.
                cost = excess.clamp(max=5).exp() * (1 + (excess - 5).relu()) - excess
                loss = loss + (cost * strangers).sum() / len(faces) / _OTHERS
        self._bank[faces] = bias.detach()
        return loss
