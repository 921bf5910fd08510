"""How well MSIFT's matches correlate, which is what decides its score."""

import numpy as np

from facelens.explanation.keypoints.pair import PairMatches
from facelens.methods.keypoints.matches import Outcome

EDGES = np.linspace(0, 1, 11)
STRANGERS = np.array([3.0, 5.8, 9.0, 14.2, 14.8, 10.2, 7.4, 4.2, 1.1, 0.2])
"""The mean of `correlation_counts` for two different people of ORL, under the default settings."""


def correlation_counts(matches: PairMatches) -> np.ndarray:
    """How many of the matches that lie in the right place have a correlation between each two `EDGES`."""
    correlations = 1 - matches.distance[matches.having(Outcome.ACCEPTED, Outcome.WEAK)]
    return np.histogram(correlations.clip(0, 1), EDGES)[0]
