"""Each point's axes, the directions that whole faces share, and how well different people agree."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.linalg import eigh
from sklearn.utils.extmath import randomized_svd

from facelens.features.keypoints.face_points import POINTS, SHIFTS, describe_points
from facelens.features.keypoints.whitening import ALPHAS, PointModel, Whitening, along_axes
from scripts.face_network.spoiling import spoilt
from scripts.point_whitening.sources import Picture

COMPONENTS = {"sift": 64, "ritf": 32}
COMMON_DIRECTIONS = 40
# The share of the mean variance that is added to every direction, since a few thousand faces measure it roughly.
SHRINKAGE = 0.015
# Strangers are more alike in one studio, and users' photos are of both kinds.
EVERYDAY_PROBES = 600
STUDIO_PROBES = 600
STRANGERS_PER_PROBE = 40
# The loose crop shows a face at this share of the aligned crop's scale, in which the spoiling is measured.
LOOSE_SCALE = 0.75


def learn(pictures: Sequence[Picture], rng: Generator) -> PointModel:
    greys = [each.grey for each in pictures]
    spoilt_greys = [spoilt(np.dstack([grey] * 3), rng, LOOSE_SCALE)[..., 1] for grey in greys[::2]]
    described = [describe_points(grey, POINTS) for grey in (*greys, *map(np.fliplr, greys), *spoilt_greys)]
    # A profile's points are not the spots that they are on its owner's front.
    frontal = np.flatnonzero(np.tile(["profile" not in each.view for each in pictures], 2))
    people = np.unique(np.tile([each.person for each in pictures], 2)[frontal], return_inverse=True)[1]
    sift, ritf = (
        whitening(np.stack([getattr(each, kind) for each in described], axis=1), frontal, people, components)
        for kind, components in COMPONENTS.items()
    )
    model = PointModel(sift, ritf, np.empty(0), np.empty(0))
    agreements = strangers_agreements(model, pictures, rng)
    return replace(model, usual=agreements.mean(axis=0), spread=agreements.std(axis=0))


def whitening(descriptors: np.ndarray, frontal: np.ndarray, people: np.ndarray, components: int) -> Whitening:
    """`descriptors` are (points, faces, values). `people` are those of the `frontal` faces, which give the axes."""
    mean = descriptors[:, frontal].mean(axis=1, dtype=np.float64).astype(np.float32)
    axes = np.array([discriminant_axes(point[frontal], people, components) for point in descriptors], np.float32)
    vectors = along_axes(descriptors, mean, axes).swapaxes(0, 1)
    centre = vectors.mean(axis=0)
    faces = (vectors - centre).reshape(len(vectors), -1)
    _, deviations, common = randomized_svd(faces, COMMON_DIRECTIONS, random_state=0)
    return Whitening(mean, axes, centre, common, deviations / len(faces) ** 0.5)


def discriminant_axes(values: np.ndarray, people: np.ndarray, components: int) -> np.ndarray:
    """Fisher's: those along which people differ most, scaled so that one person varies alike along all."""
    values = values.astype(np.float64)
    sums = np.zeros((people.max() + 1, values.shape[1]))
    np.add.at(sums, people, values)
    within = np.cov((values - (sums / np.bincount(people)[:, None])[people]).T)
    within += SHRINKAGE * np.trace(within) / len(within) * np.eye(len(within))
    return eigh(np.cov(values.T), within)[1][:, : -components - 1 : -1]


def strangers_agreements(model: PointModel, pictures: Sequence[Picture], rng: Generator) -> np.ndarray:
    """(pairs, alphas, points), for faces of different families in one view, each point at its best shift."""
    views = np.array([each.view for each in pictures])
    families = np.array([each.family for each in pictures])
    shown = np.ones(len(POINTS), bool)
    points = np.array([model.whitened(describe_points(each.grey, POINTS[:, None]), shown)[:, 0] for each in pictures])
    everyday = rng.permutation(np.flatnonzero(views == ""))[:EVERYDAY_PROBES]
    studio = rng.choice(np.flatnonzero(["front" in view for view in views]), STUDIO_PROBES)
    found = []
    for probe in (*everyday, *studio):
        strangers = np.flatnonzero((views == views[probe]) & (families != families[probe]))
        others = points[rng.choice(strangers, STRANGERS_PER_PROBE)].transpose(1, 2, 0)
        nearby = model.whitened(describe_points(pictures[probe].grey, POINTS[:, None] + SHIFTS), shown)
        best = [((nearby * model.weights(alpha)) @ others).max(axis=1) for alpha in ALPHAS]
        found.append(np.transpose(best, (2, 0, 1)))
    return np.concatenate(found).astype(np.float64)
