import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelens.features.keypoints.geometry import consistent
from facelens.features.keypoints.matching import (
    KeypointBatch,
    chi_square,
    euclidean,
    nearest_neighbours,
    pack,
    standardised,
    unpack,
)
from facelens.methods.keypoints import Sift, SiftRitf
from facelens.methods.keypoints.matches import Outcome
from facelens.methods.msift import Msift


def keypoints(seed, count):
    """At spots of their own, with random descriptors of unit length."""
    random = np.random.default_rng(seed)
    spots = np.column_stack(np.divmod(np.arange(count), 8)) * 12 + 20
    frames = np.column_stack([spots, np.full(count, 2), np.zeros(count)]).astype(np.float32)
    values = {"sift": random.random((count, 128)) ** 3, "ritf": random.random((count, 64)) + 0.5}
    return {"frames": frames, "central": np.ones(count, bool)} | {
        key: pack(v / np.linalg.norm(v, axis=1, keepdims=True)) for key, v in values.items()
    }


def test_equation_20():
    assert euclidean(np.array([1.0, 2, 3]), np.array([4.0, 6, 3])) == 5


def test_equation_21_skips_empty_bins():
    assert chi_square(np.array([1.0, 0, 3, 0]), np.array([3.0, 2, 3, 0])) == pytest.approx((4 / 4 + 4 / 2) / 2)


def test_pearsons_correlation():
    # Less their means these are (-1, 0, 1) and (-1, 1, 0).
    assert standardised(np.array([1.0, 2, 3])) @ standardised(np.array([11.0, 13, 12])) == pytest.approx(0.5)


def test_equation_14_weighs_the_two_distances(loaded):
    first, second = keypoints(0, 1), keypoints(1, 1)
    sift, ritf = ([unpack(face[key][0]).tolist() for face in (first, second)] for key in ("sift", "ritf"))
    texture = sum((a - b) ** 2 / (a + b) for a, b in zip(*ritf, strict=True)) / 2
    found = SiftRitf(loaded, "paper").match_faces(first, [second])
    assert found.distance.item() == pytest.approx(0.6 * math.dist(*sift) + 0.4 * texture, abs=1e-4)


def test_msift_scores_the_mean_best_correlation_both_ways(loaded):
    faces = keypoints(0, 4), keypoints(1, 6)
    first, second = (unpack(face["sift"]) - unpack(face["sift"]).mean(axis=0) for face in faces)
    correlations = np.corrcoef(first, second)[:4, 4:]
    evidence = Msift(loaded, "paper").match_faces(faces[0], [faces[1]]).evidence
    assert evidence.sum() == pytest.approx((correlations.max(0).mean() + correlations.max(1).mean()) / 2, abs=1e-5)


def test_the_quick_search_agrees_with_measuring_every_pair():
    first, second = keypoints(2, 60), keypoints(3, 50)
    distances = sum(
        weight * measure(unpack(first[key])[:, None], unpack(second[key]))
        for weight, measure, key in ((0.6, euclidean, "sift"), (1.6, chi_square, "ritf"))
    )
    found = nearest_neighbours(KeypointBatch.of([first]), KeypointBatch.of([second]), 0.6, 1.6)
    mutual = found.mutual[0]
    nearest, runner_up = np.sort(distances[mutual])[:, :2].T
    assert mutual.sum() > 15
    assert found.distance[0, mutual] == pytest.approx(nearest, abs=2e-3)
    assert found.ratio[0, mutual] == pytest.approx(nearest / runner_up, abs=2e-3)


@pytest.mark.parametrize("kind", [Sift, SiftRitf, Msift])
def test_padding_changes_nothing(loaded, kind):
    method, probe = kind(loaded), keypoints(4, 30)
    others = [{key: values[:count] for key, values in probe.items()} for count in (30, 0, 1, 12)]
    together = method.match_faces(probe, others)
    assert (together.outcome == Outcome.ACCEPTED).sum(axis=1)[[0, 1, 3]].tolist() == [30, 0, 12]
    for row, other in enumerate(others):
        assert together.evidence[row] == pytest.approx(method.match_faces(probe, [other]).evidence[0], abs=1e-4)


@given(st.integers(0, 999), st.floats(-math.pi, math.pi), st.floats(0.85, 1.2))
def test_the_geometric_check_keeps_what_moved_together_at_any_angle(seed, turn, scale):
    random = np.random.default_rng(seed)
    start = random.uniform(20, 100, (30, 2)) @ (1, 1j)
    end = start * scale * np.exp(1j * turn) + 9
    angles = random.uniform(0, 2 * math.pi, 30)
    first = np.column_stack([start.real, start.imag, np.full(30, 2), angles])
    second = np.column_stack([end.real, end.imag, np.full(30, 2), angles + turn + random.normal(0, 0.05, 30)])
    second[20:26, :2] += random.choice([-1, 1], (6, 2)) * random.uniform(30, 60, (6, 2))
    second[26:28, 3] += math.pi / 2
    second[28:, 2] *= 3
    kept = consistent(first[None], second[None], np.ones((1, 30), bool), random.random((1, 30)), 3.5)
    assert kept[0].tolist() == [True] * 20 + [False] * 10


def test_two_matches_are_no_agreement():
    frames = keypoints(0, 5)["frames"][None]
    assert not consistent(frames, frames, np.arange(5)[None] < 2, np.zeros((1, 5)), 3.5).any()
