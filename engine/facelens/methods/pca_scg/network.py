"""One hidden layer of sigmoid units and sigmoid outputs, with its weights in one vector."""

from dataclasses import dataclass

import numpy as np

from facelens.methods.pca_scg.optimizers import Point


@dataclass(frozen=True)
class Perceptron:
    inputs: int
    hidden: int
    outputs: int

    def first_weights(self, random: np.random.Generator, centred: bool) -> np.ndarray:
        """The paper's are all positive. `centred` ones start each output at its person's share of the faces."""
        weights = np.empty((self.inputs + 1) * self.hidden + (self.hidden + 1) * self.outputs)
        inner, inner_bias, outer, outer_bias = self.layers(weights)
        for matrix in (inner, outer):
            spread = len(matrix) ** -0.5
            matrix[:] = random.normal(0, spread, matrix.shape) if centred else random.uniform(0, 0.1, matrix.shape)
        inner_bias[:] = 0 if centred else random.uniform(0, 0.2, self.hidden)
        prior = -np.log(self.outputs - 1) - outer.sum(axis=0) / 2
        outer_bias[:] = prior if centred else random.uniform(0, 0.2, self.outputs)
        return weights

    def layers(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Views of `weights`: the hidden layer's matrix and bias, then the output layer's."""
        split = (self.inputs + 1) * self.hidden
        first = weights[:split].reshape(-1, self.hidden)
        second = weights[split:].reshape(-1, self.outputs)
        return first[:-1], first[-1], second[:-1], second[-1]

    def forward(self, weights: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The hidden units and the outputs."""
        inner, inner_bias, outer, outer_bias = self.layers(weights)
        hidden = _sigmoid(inputs @ inner + inner_bias)
        return hidden, _sigmoid(hidden @ outer + outer_bias)

    def error(self, weights: np.ndarray, inputs: np.ndarray, targets: np.ndarray, decay: float) -> Point:
        """Half the squared error per face, plus half of `decay` times the squared weights, by back-propagation."""
        inner, _, outer, _ = self.layers(weights)
        hidden, outputs = self.forward(weights, inputs)
        misses = outputs - targets
        at_outputs = misses * outputs * (1 - outputs) / len(inputs)
        at_hidden = at_outputs @ outer.T * hidden * (1 - hidden)
        parts = [inputs.T @ at_hidden + decay * inner, at_hidden.sum(axis=0)]
        parts += [hidden.T @ at_outputs + decay * outer, at_outputs.sum(axis=0)]
        value = np.vdot(misses, misses) / len(inputs) + decay * (np.vdot(inner, inner) + np.vdot(outer, outer))
        return Point(weights, float(value) / 2, np.concatenate([part.ravel() for part in parts]), outputs)


def _sigmoid(values: np.ndarray) -> np.ndarray:
    # The limit keeps products clear of subnormal numbers, which are a hundred times slower.
    return 1 / (1 + np.exp(-np.clip(values, -60, 60)))
