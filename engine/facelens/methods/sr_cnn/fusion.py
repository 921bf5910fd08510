"""Standardising each group of features, joining them, and growing the forest on the result."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from facelens.compute.parallel import batches
from facelens.methods.base import Features, Method, Samples
from facelens.methods.sr_cnn.forest import Forest, grow_tree
from facelens.methods.trained.classifier import (
    Classifier,
    Reading,
    TrainingLoop,
    curve_point,
    prefixed,
    stacked,
    under,
    unit,
)
from facelens.methods.trained.face_space import FaceSpace, sample_of
from facelens.methods.trained.imports import importing_trees
from facelens.progress import Insight, Step

if TYPE_CHECKING:
    from facelens.methods.sr_cnn.alexnet import AlexNet

GROUP_TITLES = {"sift": "SIFT", "ritf": "RITF", "cnn": "CNN"}

_STAGE = "Growing the forest"
_BATCH = 32
# With `reduce`, the forest gets this many components of each group, so that the longest does not crowd out the rest.
_COMPONENTS = 60


@dataclass(frozen=True)
class Extractor:
    """`shares` are the groups in use, with their weight in a face's cosine. Without `cnn`, the embedder stands in."""

    shares: Mapping[str, float]
    cnn: "AlexNet | None"
    layer: str

    def values(self, group: str, faces: Sequence[Features]) -> np.ndarray:
        """(faces, values), at unit length."""
        found = self.cnn.features(faces, self.layer) if self.cnn and group == "cnn" else stacked(faces, group)
        return unit(found.reshape(len(faces), -1).astype(np.float32))


@dataclass(frozen=True, eq=False)
class Standard:
    """The mean and the standard deviation of each value in the training set."""

    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> "Standard":
        spread = values.std(axis=0)
        # A value that hardly varies in a few training faces would otherwise dominate every other face.
        return cls(values.mean(axis=0), np.maximum(spread, max(float(spread.mean()) / 2, 1e-6)))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return (values - self.mean) / self.spread


@dataclass(frozen=True)
class Fusion:
    extractor: Extractor
    groups: Mapping[str, tuple[Standard, FaceSpace]]
    reduce: bool

    def __call__(self, faces: Sequence[Features]) -> tuple[np.ndarray, np.ndarray]:
        """The forest's inputs, and the vectors that cosine is measured by."""
        inputs = []
        vectors = []
        for group, (standard, space) in self.groups.items():
            values = standard(self.extractor.values(group, faces))
            inputs.append(space.components(values)[:, :_COMPONENTS] if self.reduce else values)
            vectors.append(space.directions(values) * self.extractor.shares[group] ** 0.5)
        return np.hstack(inputs), np.hstack(vectors)

    def widths(self) -> list[int]:
        """How many of the forest's inputs each group gives."""
        shapes = [space.axes.shape for _, space in self.groups.values()]
        return [min(components, _COMPONENTS) if self.reduce else values for values, components in shapes]


@dataclass(frozen=True)
class FusedForest(Classifier):
    fusion: Fusion
    forest: Forest
    people: int

    @classmethod
    def restore(cls, method: Method, extractor: Extractor, arrays: Mapping[str, np.ndarray], people: int) -> Classifier:
        groups = {
            group: (Standard(**under(f"standard.{group}", arrays)), FaceSpace.restore(under(f"space.{group}", arrays)))
            for group in extractor.shares
        }
        return cls(
            Fusion(extractor, groups, bool(method.settings["reduce"])), Forest(**under("forest", arrays)), people
        )

    def read(self, faces: Sequence[Features]) -> Reading:
        inputs, vectors = self.fusion(faces)
        return Reading(self.forest.votes(inputs, self.people), vectors)

    def arrays(self) -> dict[str, np.ndarray]:
        cnn = self.fusion.extractor.cnn
        arrays = prefixed("forest", vars(self.forest)) | prefixed("cnn", cnn.arrays() if cnn else {})
        for group, (standard, space) in self.fusion.groups.items():
            arrays |= prefixed(f"standard.{group}", vars(standard)) | prefixed(f"space.{group}", space.arrays())
        return arrays

    def insights(self) -> list[Insight]:
        parts = np.split(self.forest.importance, np.cumsum(self.fusion.widths())[:-1])
        total = float(self.forest.importance.sum()) or 1.0
        titles = [GROUP_TITLES[group] for group in self.fusion.groups]
        shares = {title: float(part.sum()) / total for title, part in zip(titles, parts, strict=True)}
        return [Insight("Feature importance in the forest", shares=shares)]


def grow_forest(method: Method, extractor: Extractor, samples: Samples, validation: Samples | None) -> TrainingLoop:
    chosen = sample_of(len(samples.labels))
    groups = {}
    for group in extractor.shares:
        parts = []
        for batch in batches([samples.features[index] for index in chosen], _BATCH):
            parts.append(extractor.values(group, batch))
            yield Step(_STAGE)
        values = np.concatenate(parts)
        standard = Standard.of(values)
        groups[group] = standard, FaceSpace.fit(standard(values), samples.labels[chosen], device=method.models.device)
    fusion = Fusion(extractor, groups, bool(method.settings["reduce"]))

    yield from importing_trees()
    sets = []
    for each in filter(None, (samples, validation)):
        inputs = yield from _inputs(fusion, each.features)
        sets.append((inputs, each.labels, np.zeros((len(inputs), samples.people))))
    random = np.random.default_rng(method.seed)
    count = int(method.settings["trees"])
    trees = []
    for grown in range(1, count + 1):
        trees.append(grow_tree(sets[0][0], samples.labels, random))
        for inputs, _, votes in sets:
            votes += trees[-1].votes(inputs, samples.people)
        point = curve_point(*[(votes / grown, labels) for _, labels, votes in sets])
        yield Step(_STAGE, grown, count, point, unit="Tree")
    return FusedForest(fusion, Forest.joined(trees), samples.people)


def _inputs(fusion: Fusion, faces: Sequence[Features]) -> Generator[Step, None, np.ndarray]:
    parts = []
    for batch in batches(faces, _BATCH):
        parts.append(fusion(batch)[0])
        yield Step(_STAGE)
    return np.concatenate(parts)
