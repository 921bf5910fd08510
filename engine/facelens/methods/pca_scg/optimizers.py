"""Minimising a smooth function of one float64 vector."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np


class Point(NamedTuple):
    """The function at `weights`. `outputs` are whatever else it worked out on the way."""

    weights: np.ndarray
    value: float
    gradient: np.ndarray
    outputs: np.ndarray


Objective = Callable[[np.ndarray], Point]

# Møller's sigma and first lambda.
_PROBE = 5e-5
_FIRST_DAMPING = 5e-7


def gradient_descent(objective: Objective, weights: np.ndarray, rate: float) -> Iterator[Point]:
    """The point after each iteration, without end."""
    point = objective(weights)
    while True:
        point = objective(point.weights - rate * point.gradient)
        yield point


def scaled_conjugate_gradient(objective: Objective, weights: np.ndarray) -> Iterator[Point]:
    """The point after each iteration of Møller's algorithm (1993), until it can get no further.

    The curvature along each conjugate direction is measured by a finite difference, which replaces the line search.
    Damping keeps that curvature positive, and grows whenever the quadratic model predicts the fall badly.
    """
    point = objective(weights)
    direction = -point.gradient
    damping = _FIRST_DAMPING
    curvature = 0.0
    moved = True
    for iteration in itertools.count(1):
        length = math.sqrt(float(direction @ direction))
        if length == 0 or damping > 1e100:
            return
        along = direction / length
        if moved:
            curvature = float((objective(point.weights + _PROBE * along).gradient - point.gradient) @ along) / _PROBE
        if curvature + damping <= 0:
            damping = max(-2 * curvature, 1e-300)
        slope = -float(point.gradient @ along)
        step = slope / (curvature + damping)
        trial = objective(point.weights + step * along)
        agreement = 2 * (point.value - trial.value) / (step * slope) if step * slope > 0 else 0.0

        if moved := trial.value <= point.value:
            carried = float(trial.gradient @ (trial.gradient - point.gradient)) / (slope * length or math.inf)
            direction = (carried if iteration % len(weights) else 0) * direction - trial.gradient
            point = trial
        if agreement >= 0.75:
            damping /= 4
        elif agreement < 0.25:
            damping += (curvature + damping) * (1 - agreement)
        yield point
