"""The mathematics under the trained methods."""

from functools import partial
from itertools import islice

import numpy as np
import pytest

from facelens.features.pca import damping, fit_pca
from facelens.methods.base import Samples
from facelens.methods.ensemble_cnn import EnsembleCnn
from facelens.methods.pca_scg import optimizers
from facelens.methods.pca_scg.bands import face_bands
from facelens.methods.pca_scg.network import Perceptron
from facelens.methods.pca_scg.optimizers import Point, gradient_descent, scaled_conjugate_gradient
from facelens.methods.sr_cnn.forest import Forest, grow_tree
from facelens.methods.sr_cnn.pooling import pooled
from facelens.methods.trained.folds import identity_disjoint_folds
from facelens.vision.photos import read_photo


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("shape", [(12, 40), (40, 12)])
def test_pca_agrees_with_the_singular_values(random, shape):
    vectors = random.normal(size=shape) * np.linspace(3, 0.2, shape[1])
    pca = fit_pca(vectors, 0.9)
    _, singular, axes = np.linalg.svd(vectors - vectors.mean(axis=0))
    count = np.searchsorted(np.cumsum(singular**2) / (singular**2).sum(), 0.9) + 1
    assert pca.variances == pytest.approx(singular[:count] ** 2 / len(vectors))
    assert np.abs(axes[:count] @ pca.axes) == pytest.approx(np.eye(count), abs=1e-8)


def test_pca_of_identical_pictures_is_finite():
    pca = fit_pca(np.ones((4, 9), np.float32), 0.9)
    assert pca.project(np.zeros((1, 9), np.float32)).tolist() == [[0]]


def test_damping_shrinks_only_the_directions_that_vary():
    assert damping(np.array([[2.0, 0], [-2, 0]]), 3) == pytest.approx(np.diag([0.5, 1]))


@pytest.mark.parametrize("decay", [0, 0.1])
def test_the_perceptrons_gradient_equals_finite_differences(random, decay):
    network = Perceptron(4, 5, 3)
    error = partial(network.error, inputs=random.normal(size=(6, 4)), targets=np.eye(3)[[0, 1, 2] * 2], decay=decay)
    weights = network.first_weights(random, centred=True)
    measured = [
        (error(weights + step).value - error(weights - step).value) / 2e-6 for step in 1e-6 * np.eye(len(weights))
    ]
    assert error(weights).gradient == pytest.approx(measured, abs=1e-8)


def test_the_papers_first_weights_lie_in_its_ranges(random):
    network = Perceptron(30, 50, 40)
    inner, inner_bias, outer, outer_bias = network.layers(network.first_weights(random, centred=False))
    for values, top in ((inner, 0.1), (outer, 0.1), (inner_bias, 0.2), (outer_bias, 0.2)):
        assert 0 <= values.min() < 0.8 * top < values.max() <= top


def test_undamped_scg_solves_a_quadratic_in_a_step_per_dimension(random, monkeypatch):
    monkeypatch.setattr(optimizers, "_FIRST_DAMPING", 0)
    curvatures = np.geomspace(1, 100, 6)

    def bowl(at):
        return Point(at, at @ (curvatures * at) / 2, curvatures * at, at)

    assert list(islice(scaled_conjugate_gradient(bowl, random.normal(size=6)), 6))[-1].value < 1e-10


def test_scg_follows_rosenbrocks_valley_and_never_climbs():
    def valley(at):
        x, y = at
        gradient = np.array([2 * (x - 1) - 400 * x * (y - x**2), 200 * (y - x**2)])
        return Point(at, (1 - x) ** 2 + 100 * (y - x**2) ** 2, gradient, at)

    points = list(islice(scaled_conjugate_gradient(valley, np.array([-1.2, 1.0])), 300))
    assert points[-1].weights == pytest.approx([1, 1], abs=1e-4)
    assert (np.diff([point.value for point in points]) <= 0).all()


def test_scg_reaches_in_200_iterations_what_descent_does_in_10000(orl, random):
    paths = [orl / f"s{person}" / f"{photo}.pgm" for person in range(1, 7) for photo in range(1, 6)]
    bands = np.array([face_bands(read_photo(path).pixels[..., 0], 1, False, 1)["low"].ravel() for path in paths])
    inputs = fit_pca(bands, 0.9).project(bands).astype(np.float64)
    network = Perceptron(inputs.shape[1], 20, 6)
    error = partial(network.error, inputs=inputs / inputs.std(), targets=np.eye(6).repeat(5, axis=0), decay=0)
    start = network.first_weights(random, centred=False)
    (descended,) = islice(gradient_descent(error, start, 0.1), 9_999, 10_000)
    assert list(islice(scaled_conjugate_gradient(error, start), 200))[-1].value < descended.value < error(start).value


def test_bands_with_no_asymmetry_are_those_of_the_mirror_image(orl):
    grey = read_photo(orl / "s1" / "1.pgm").pixels[:96, :88, 0]
    plain, mirrored = (face_bands(np.ascontiguousarray(each), 2, True, 0) for each in (grey, grey[:, ::-1]))
    assert plain["low"] == pytest.approx(mirrored["low"], abs=1e-5)
    assert plain["edges"].astype(float) == pytest.approx(mirrored["edges"].astype(float), abs=1e-3)


def test_the_joint_loss_reaches_both_networks_with_the_right_gradient():
    import torch

    from facelens.methods.ensemble_cnn.networks import Ensemble, joint_loss, vote

    torch.manual_seed(0)
    ensemble = Ensemble(EnsembleCnn.resolve("paper", {"size": 16, "width": 4, "dropout": False}), 3).double()
    images, labels = torch.rand(3, 3, 16, 16, dtype=torch.float64), torch.arange(3)
    assert vote(ensemble(images)).exp().sum(1).tolist() == pytest.approx([1, 1, 1])
    names = [f"members.{member}.convolutions.0.0.bias" for member in (0, 1)]

    def loss(*biases):
        opinions = torch.func.functional_call(ensemble, dict(zip(names, biases, strict=True)), images)
        return joint_loss(opinions, labels, smooth=False)

    biases = [torch.full((4,), 0.1, dtype=torch.float64, requires_grad=True) for _ in names]
    assert torch.autograd.gradcheck(loss, biases, atol=1e-8)
    assert all(gradient.abs().sum() > 0 for gradient in torch.autograd.grad(loss(*biases), biases))


def test_the_full_alexnet_has_the_papers_shape():
    import torch

    from facelens.methods.sr_cnn.alexnet import AlexNet

    with torch.device("meta"):
        network = AlexNet("full", "prelu")
        assert network(torch.empty(2, 3, 128, 128)).shape == (2, 4096)
    kinds = [type(layer).__name__ for layer in network.modules()]
    assert [kinds.count(kind) for kind in ("Conv2d", "MaxPool2d", "Linear", "PReLU", "Dropout")] == [5, 3, 2, 7, 0]


def test_a_tree_as_arrays_answers_as_scikit_learn_does(random):
    from sklearn.tree import DecisionTreeClassifier

    inputs, labels = random.normal(size=(260, 9)).astype(np.float32), np.arange(60) % 5
    trees, expected = [], np.zeros((200, 5))
    for seed in range(3):
        trees.append(grow_tree(inputs[:60], labels, np.random.default_rng(seed)))
        again = np.random.default_rng(seed)
        drawn = np.bincount(again.integers(60, size=60), minlength=60)
        reference = DecisionTreeClassifier(max_features="sqrt", random_state=int(again.integers(2**31)))
        expected += reference.fit(inputs[:60], labels, drawn).predict_proba(inputs[60:]) / 3
    assert Forest.joined(trees).votes(inputs[60:], 5) == pytest.approx(expected)


def test_a_face_without_keypoints_pools_to_zeros():
    found = pooled({"frames": np.empty((0, 4)), "sift": np.empty((0, 128)), "ritf": np.empty((0, 64))})
    assert [(each.shape, each.any()) for each in found.values()] == [((12, 640), False), ((12, 320), False)]


def test_a_rehearsal_keeps_training_validation_and_strangers_apart():
    labels = np.arange(12).repeat(4)
    rehearsals = identity_disjoint_folds(Samples(list(range(48)), labels), 1, 4, seed=0)
    assert len({person for each in rehearsals for person in labels[each.strangers]}) >= 10
    for each in rehearsals:
        assert sorted([*each.training.features, *each.validation.features, *each.strangers]) == list(range(48))
        assert not set(labels[each.strangers]) & set(each.people)
        assert (each.people[each.training.labels] == labels[each.training.features]).all()
