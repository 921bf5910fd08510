"""A random forest kept as plain arrays, which needs no pickle to save and no scikit-learn to run."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees start at `roots`. A node goes to the first of its `children` if its feature is at most its threshold.

    A leaf is its own child, and gives its label. `importance` is each feature's share of the splits' gain.
    """

    roots: np.ndarray
    features: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    labels: np.ndarray
    importance: np.ndarray

    @classmethod
    def joined(cls, forests: Sequence["Forest"]) -> "Forest":
        starts = np.cumsum([0, *(len(each.labels) for each in forests)])
        return cls(
            np.concatenate([each.roots + start for each, start in zip(forests, starts, strict=False)]),
            np.concatenate([each.features for each in forests]),
            np.concatenate([each.thresholds for each in forests]),
            np.concatenate([each.children + start for each, start in zip(forests, starts, strict=False)]),
            np.concatenate([each.labels for each in forests]),
            np.mean([each.importance for each in forests], axis=0),
        )

    def votes(self, inputs: np.ndarray, people: int) -> np.ndarray:
        """(inputs, people): the share of the trees that choose each person."""
        rows = np.arange(len(inputs))[:, None]
        nodes = np.broadcast_to(self.roots, (len(inputs), len(self.roots)))
        while True:
            sides = inputs[rows, self.features[nodes]] > self.thresholds[nodes]
            nodes, before = self.children[nodes, sides.astype(np.intp)], nodes
            if np.array_equal(nodes, before):
                counts = np.bincount((rows * people + self.labels[nodes]).ravel(), minlength=len(inputs) * people)
                return counts.reshape(len(inputs), people) / len(self.roots)

    def questions(self, values: np.ndarray) -> np.ndarray:
        """The feature that each split asks about, on all trees' ways to their votes on one input."""
        asked = []
        nodes = self.roots
        while len(nodes := nodes[self.children[nodes, 0] != nodes]):
            asked.append(self.features[nodes])
            nodes = self.children[nodes, (values[asked[-1]] > self.thresholds[nodes]).astype(np.intp)]
        return np.concatenate([np.empty(0, np.intp), *asked])


def grow_tree(inputs: np.ndarray, labels: np.ndarray, random: np.random.Generator) -> Forest:
    """One of Breiman's trees: grown in full on a bootstrap sample, each split chosen among a few random features.

    Trees are grown singly, since scikit-learn's own forest keeps a count per person in every node of every tree.
    """
    from sklearn.tree import DecisionTreeClassifier

    drawn = np.bincount(random.integers(len(labels), size=len(labels)), minlength=len(labels))
    learner = DecisionTreeClassifier(max_features="sqrt", random_state=int(random.integers(2**31)))
    tree = learner.fit(np.asarray(inputs, np.float32), labels, drawn, check_input=False).tree_
    children = np.column_stack([tree.children_left, tree.children_right])
    return Forest(
        np.zeros(1, np.int64),
        np.maximum(tree.feature, 0),
        tree.threshold.copy(),
        np.where(children < 0, np.arange(tree.node_count)[:, None], children),
        learner.classes_[tree.value[:, 0].argmax(axis=1)],
        tree.compute_feature_importances(),
    )
