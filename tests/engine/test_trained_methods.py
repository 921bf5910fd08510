"""What every trained method promises."""

import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

from facelens.errors import Cancelled, FaceLensError
from facelens.features.models import Models
from facelens.methods.base import Samples
from facelens.methods.recognizer import Recognizer
from facelens.methods.registry import method_class
from facelens.methods.trained.classifier import ACCURACY, ERROR, VALIDATION_ACCURACY, VALIDATION_ERROR
from tests.support.people_folders import people_folder

QUICK = {
    "pca-scg": ("pca-scg", None, {}),
    "pca-scg paper": ("pca-scg", "paper", {"iterations": 80}),
    "ensemble-cnn": ("ensemble-cnn", None, {"epochs": 8, "size": 24, "width": 8}),
    "sr-cnn": ("sr-cnn", None, {"trees": 12}),
    "sr-cnn compact": ("sr-cnn", "compact", {"trees": 12, "epochs": 5}),
}


def make(loaded, title, seed=0, **settings):
    name, preset, quick = QUICK[title]
    return method_class(name)(loaded, preset, quick | settings, seed)


def describe(method, orl_face, people, photos):
    """Features, and the number of each one's person."""
    faces = [orl_face(person, photo) for person in people for photo in photos]
    return method.describe(faces), np.repeat(list(people), len(photos))


@pytest.mark.parametrize("title", QUICK)
def test_it_learns_reports_its_curves_and_survives_saving(loaded, orl_face, title):
    method, steps = make(loaded, title), []
    features, people = describe(method, orl_face, range(1, 4), range(1, 5))
    model = method.fit(Samples(features, people - 1), steps.append)
    probes, truth = describe(method, orl_face, range(1, 4), (5, 6))
    scores = model.score(probes)
    assert (scores.argmax(axis=1) == truth - 1).mean() > 0.8

    points = [step.values for step in steps if ERROR in step.values]
    assert set(points[0]) == {ERROR, ACCURACY, VALIDATION_ERROR, VALIDATION_ACCURACY}
    assert points[-1][ERROR] < max(point[ERROR] for point in points)
    assert points[-1][ACCURACY] > 0.8

    saved = safetensors.numpy.save({key: np.asarray(each, order="C") for key, each in model.arrays().items()})
    restored = make(loaded, title).restore(safetensors.numpy.load(saved))
    assert restored.score(probes) == pytest.approx(scores, abs=1e-5)
    # Three people say too little about strangers.
    verdicts = Recognizer(method, restored, "abc").identify(features)
    assert all(verdict.name is None and verdict.candidates for verdict in verdicts)


@pytest.mark.parametrize("title", ["pca-scg", "sr-cnn", "ensemble-cnn"])
def test_ten_people_with_five_photos_get_names_and_strangers_do_not(loaded, orl_face, title):
    method = make(loaded, title)
    features, people = describe(method, orl_face, range(1, 11), range(1, 6))
    fitted = Recognizer.fit(method, features, list(map(str, people)))
    recognizer = Recognizer(method, method.restore(fitted.model.arrays()), fitted.names)
    probes, truth = describe(method, orl_face, range(1, 11), (5, 6))
    names = [verdict.name for verdict in recognizer.identify(probes)]
    assert all(name in (None, str(person)) for name, person in zip(names, truth, strict=True))
    assert sum(map(bool, names)) >= 8
    strangers = recognizer.identify(describe(method, orl_face, range(11, 41), (1, 3, 7, 9))[0])
    assert np.mean([bool(verdict.name) for verdict in strangers]) <= 0.01
    assert method.compare(orl_face(1, 1), orl_face(1, 1), recognizer.model).same
    assert not method.compare(orl_face(1, 6), orl_face(12, 1), recognizer.model).same


@pytest.mark.parametrize("title", ["pca-scg", "ensemble-cnn"])
def test_the_seed_decides_the_model_and_rehearsals_do_not(loaded, orl_face, title):
    brief = {"epochs": 2} if title == "ensemble-cnn" else {}
    features, people = describe(make(loaded, title), orl_face, range(1, 4), (1, 2))
    first, rehearsed, other = (
        make(loaded, title, seed, rehearsals=count, **brief).fit(Samples(features, people - 1)).score(features)
        for seed, count in ((1, 0), (1, 1), (2, 0))
    )
    assert first == pytest.approx(rehearsed, abs=1e-6)
    assert first != pytest.approx(other, abs=1e-6)


@pytest.mark.parametrize("title", QUICK)
def test_training_stops_when_cancelled_and_needs_two_people(loaded, orl_face, title):
    def cancel(step):
        if step.done:
            raise Cancelled

    method = make(loaded, title)
    features, people = describe(method, orl_face, (1, 2), (1, 2))
    with pytest.raises(Cancelled):
        method.fit(Samples(features, people - 1), cancel)
    with pytest.raises(FaceLensError, match="at least two"):
        method.fit(Samples(features[:2], people[:2] - 1))
    assert "at most 500 people" in method.objection(np.arange(501))


def test_training_can_be_cancelled_while_torch_is_imported():
    program = """
import sys, numpy
from facelens.features.models import Models
from facelens.methods.base import Samples
from facelens.methods.ensemble_cnn import EnsembleCnn
method = EnsembleCnn(Models.load(None))
method.fit(Samples([{}] * 2, numpy.arange(2)), lambda step: sys.exit("torch.optim" in sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", program], check=True, capture_output=True).stderr == b""


@pytest.mark.parametrize("title", ["pca-scg", "sr-cnn", "ensemble-cnn"])
def test_one_photo_each_is_enough_to_rank_with_the_built_in_models(orl_face, title):
    method = make(Models.load(None), title, rehearsals=1)
    features, people = describe(method, orl_face, (1, 2), [1])
    assert method.fit(Samples(features, people - 1)).score(features).argmax(axis=1).tolist() == [0, 1]


def test_training_that_runs_away_is_an_error(loaded, orl_face):
    method = make(loaded, "pca-scg", optimizer="descent", rate=100, decay=1, iterations=500)
    features, people = describe(method, orl_face, (1, 2), (1, 2))
    with pytest.raises(FaceLensError, match="Lower the learning rate"), np.errstate(all="ignore"):
        method.fit(Samples(features, people - 1))


def test_the_papers_ensemble_takes_a_step_in_colour(loaded, orl_face):
    method = method_class("ensemble-cnn")(loaded, "paper", {"epochs": 1, "rehearsals": 0})
    features, people = describe(method, orl_face, (1, 2), (1, 2))
    assert features[0]["picture"].shape == (64, 64, 3)
    assert method.fit(Samples(features, people - 1)).score(features).sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_fine_tuning_starts_from_the_pretrained_weights(loaded, orl, orl_face, tmp_path):
    folder = people_folder(orl, tmp_path, (21, 22), (1, 2))

    def first_layer(**settings):
        method = make(loaded, "sr-cnn compact", rehearsals=0, trees=1, layer="conv5", **settings)
        features, people = describe(method, orl_face, (1, 2), (1, 2))
        return method.fit(Samples(features, people - 1)).arrays()["classifier.cnn.0.0.weight"]

    pretraining = {"pretrain": str(folder), "pretrain-epochs": 4}
    fresh, pretrained, tuned = (
        first_layer(epochs=0),
        first_layer(epochs=0, **pretraining),
        first_layer(epochs=1, **pretraining),
    )
    assert 0 < np.abs(tuned - pretrained).mean() < np.abs(tuned - fresh).mean()


@pytest.mark.parametrize("title", ["pca-scg", "sr-cnn"])
def test_a_pairs_score_owes_nothing_to_the_answers_of_its_own_fold(loaded, orl_face, title):
    method = make(loaded, title)
    features, people = describe(method, orl_face, range(1, 7), (1, 2))
    pairs = np.array([[0, 1], [2, 3], [0, 2], [1, 3]] * 3) + np.repeat([0, 4, 8], 4)[:, None]
    same, folds = np.tile([True, True, False, False], 3), np.repeat([0, 1, 2], 4)
    honest = method.score_pairs(Samples(features, people - 1), pairs, same, folds)
    assert honest[same].mean() > honest[~same].mean()
    shuffled = np.concatenate([[0, 1, 0, 1], people[4:] - 1])
    lied_to = method.score_pairs(Samples(features, shuffled), pairs, same ^ (folds == 0), folds)
    assert lied_to[:4] == pytest.approx(honest[:4])


def test_insights_show_eigenfaces_and_the_importance_of_each_group(loaded, orl_face):
    found = {}
    for title in ("pca-scg", "sr-cnn"):
        method = make(loaded, title, rehearsals=0)
        features, people = describe(method, orl_face, range(1, 4), (1, 2))
        (found[title],) = method.fit(Samples(features, people - 1)).classifier.insights()
    assert list(found["pca-scg"].pictures)[:3] == ["Mean", "1", "2"]
    assert list(found["sr-cnn"].shares) == ["SIFT", "RITF", "CNN"]
    assert sum(found["sr-cnn"].shares.values()) == pytest.approx(1)
