"""The promise about strangers, on made-up vectors whose truth is known."""

import copy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelens.methods.base import HeldOut
from facelens.recognition.calibration import calibrate
from facelens.recognition.scoring import Scorer
from facelens.recognition.templates import Templates, calibrated
from tests.support.vectors import COSINE, as_features, as_templates

SCALE = COSINE.impostors


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


class Population:
    """Two strangers' cosine is about `alike`, and two photos of one person's about 0.75."""

    def __init__(self, alike=0.0, seed=0):
        self.rng = np.random.default_rng(seed)
        self.common = self.noise(1) * np.sqrt(alike / (0.75 - alike))

    def noise(self, count):
        return unit(self.rng.normal(size=(count, 128)))

    def people(self, count):
        return unit(self.noise(count) + self.common)

    def photos(self, people):
        return unit(people + 0.58 * self.noise(len(people)))


def gallery_of(vectors, labels, **more):
    return Templates(COSINE, as_templates(vectors), np.asarray(labels), **more)


def thresholds_of(gallery, people, prior=SCALE, risk=0.01):
    return calibrate(people, prior, gallery.held_out, risk).people


def names(gallery, thresholds, probes):
    scores = gallery.score(as_templates(probes))
    best = scores.argmax(axis=1)
    return np.where(scores.max(axis=1) >= thresholds[best], best, -1)


@pytest.mark.parametrize("prior", [SCALE, None])
@pytest.mark.parametrize("alike", [0.0, 0.25])
@pytest.mark.parametrize(("count", "photos"), [(10, 5), (100, 1), (100, 8), (1000, 1)])
def test_the_risk_holds_at_every_size_and_on_alike_faces(count, photos, alike, prior):
    population = Population(alike)
    people, labels = population.people(count), np.repeat(np.arange(count), photos)
    gallery = gallery_of(population.photos(people[labels]), labels)
    thresholds = thresholds_of(gallery, count, prior)
    assert (names(gallery, thresholds, population.photos(population.people(4000))) >= 0).mean() <= 0.01
    assert (names(gallery, thresholds, population.photos(people)) == np.arange(count)).mean() >= 0.9


@pytest.mark.parametrize("photos", [1, 5])
@pytest.mark.parametrize("count", [2, 3, 5])
def test_the_risk_holds_for_a_few_people_among_their_like(count, photos):
    strangers, own = [], []
    for seed in range(20):
        population = Population(0.3, seed)
        people, labels = population.people(count), np.repeat(np.arange(count), photos)
        gallery = gallery_of(population.photos(people[labels]), labels)
        thresholds = thresholds_of(gallery, count)
        strangers += (names(gallery, thresholds, population.photos(population.people(200))) >= 0).tolist()
        own += (names(gallery, thresholds, population.photos(people)) == np.arange(count)).tolist()
    assert np.mean(strangers) <= 0.01
    assert np.mean(own) >= 0.9


@pytest.mark.parametrize("photos", [1, 5])
def test_one_person_alone_is_told_from_their_like_by_the_population_bias(photos):
    """The library shows no strangers' scores here. With a weight of 0.1, this kind makes strangers 0.1 more alike."""

    def of_one_kind(vectors):
        return as_templates(vectors, np.tile(np.eye(9)[1], (len(vectors), 1)))

    strangers, own = [], []
    for seed in range(20):
        population, labels = Population(0.3, seed), np.zeros(photos, int)
        person = population.people(1)
        gallery = Templates(COSINE, of_one_kind(population.photos(person[labels])), labels)
        (threshold,) = thresholds_of(gallery, 1)
        strangers += list(gallery.score(of_one_kind(population.photos(population.people(200)))) >= threshold)
        own += list(gallery.score(of_one_kind(population.photos(person))) >= threshold)
    assert np.mean(strangers) <= 0.01
    assert np.mean(own) >= 0.9


def test_a_lower_risk_raises_the_threshold():
    gallery = gallery_of(Population().people(50), np.arange(50))
    assert (thresholds_of(gallery, 50, risk=0.0001) > thresholds_of(gallery, 50)).all()


def test_without_a_prior_a_tiny_library_names_nobody():
    scores = np.array([[np.nan, 0.1], [0.1, np.nan]])
    assert np.isinf(calibrate(2, None, HeldOut(scores, np.arange(2)), 0.01).people).all()
    assert np.isfinite(calibrate(1, SCALE, None, 0.01).people).all()


@pytest.mark.parametrize("count", [2, 3, 6, 50])
def test_one_person_entered_twice_affects_only_those_two(count):
    population = Population()
    people, labels = population.people(count), np.repeat(np.arange(count), 4)
    usual = thresholds_of(gallery_of(population.photos(people[labels]), labels), count)
    people[1] = people[0]
    gallery = gallery_of(population.photos(people[labels]), labels)
    thresholds = thresholds_of(gallery, count)
    assert (thresholds[:2] > usual[:2]).all()
    assert (thresholds[2:] < usual[2:] + 0.03).all()
    assert names(gallery, thresholds, population.photos(people[:1]))[0] in (0, 1)


def test_a_misfiled_face_gives_no_wrong_name():
    population = Population()
    people, labels = population.people(20), np.repeat(np.arange(20), 6)
    vectors = population.photos(people[labels])
    labels[0] = 1
    gallery = gallery_of(vectors, labels)
    assert names(gallery, thresholds_of(gallery, 20), vectors[:1]).tolist() == [0]


def test_a_rate_and_a_score_are_each_others_inverse():
    assert SCALE.margin(SCALE.score_at(3e-6), SCALE.score_at(3e-4)) == pytest.approx(np.log(100))


def test_a_face_that_the_user_vouched_for_pays_no_penalty():
    population = Population()
    ada, old = population.people(2)[:, None]
    vectors, probe = population.photos(np.concatenate([ada] * 4 + [old])), as_templates(population.photos(old))
    doubted, kept = (
        gallery_of(vectors, [0] * 5, vouched=np.full(5, word)).score(probe)[0, 0] for word in (False, True)
    )
    assert kept > 0.65 > doubted + 0.05


def test_a_face_that_is_too_poor_names_nobody():
    population = Population()
    vectors = population.photos(population.people(2))
    gallery = gallery_of(vectors, [0, 1], usable=np.array([True, False]))
    assert names(gallery, thresholds_of(gallery, 2), vectors).tolist() == [0, -1]


def test_the_bias_is_symmetric_and_falls_on_faces_of_one_kind_alone():
    kinds = np.zeros((4, 9))
    kinds[[0, 1], 1], kinds[2, 2] = 1.5, 1.5
    faces = as_templates(Population().people(4), kinds)
    bias = COSINE.bias(faces, faces)
    assert bias == pytest.approx(bias.T)
    assert bias[0] == pytest.approx([0.225, 0.225, 0, 0])


@given(st.integers(0, 1000), st.integers(1, 40))
def test_more_photos_never_lower_what_the_first_one_scores(seed, more):
    population = Population(seed=seed)
    photos = population.photos(population.people(1)[[0] * (more + 2)])
    probe, first = photos[:1], photos[1:2]
    assert gallery_of(photos[1:], [0] * (more + 1)).score(as_templates(probe))[0, 0] >= (probe @ first.T)[0, 0] - 1e-6


def described_as(shift):
    """The made-up embedder, with a description that is off by so much."""
    embedder = copy.copy(COSINE.embedder)
    figures = embedder.impostors
    embedder.impostors = replace(figures, score=figures.score + shift, bulk=figures.bulk + shift)
    return Scorer(embedder)


def library_threshold(shift, count, companions=(), alike=0.0):
    population = Population(alike)
    labels = np.repeat(np.arange(count), 2)
    faces = COSINE.face_set(as_features(population.photos(population.people(count)[labels])))
    scorer = calibrated(described_as(shift), faces, labels, np.array(companions))
    return np.median(thresholds_of(Templates(scorer, faces.templates, labels), count, scorer.impostors))


def test_many_people_take_over_from_the_description_in_both_directions():
    found = [library_threshold(shift, 100) for shift in (-0.25, 0, 0.3, 0.6)]
    assert np.ptp(found) < 0.005
    assert 0.4 < found[0] < 0.5


def test_five_people_hardly_lower_a_threshold_but_raise_one_that_is_far_too_low():
    assert library_threshold(0.3, 5) > SCALE.threshold(5, 0.01) + 0.2
    assert library_threshold(0, 5, alike=0.5) > 0.7


def test_companions_who_are_relatives_are_not_allowed_for_twice():
    rng = np.random.default_rng(0)
    usual = library_threshold(0, 3)
    assert library_threshold(0, 3, rng.normal(0.07, 0.11, 500)) == pytest.approx(usual, abs=0.005)
    assert library_threshold(0, 3, rng.normal(0.3, 0.11, 500)) > 0.58 > usual


def test_only_a_poor_face_against_a_clear_one_is_spared_the_allowance_for_relatives():
    vectors = Population().people(2)
    clear, poor = (COSINE.templates(as_features(vectors, quality=quality)) for quality in (1, 0.62))
    plain = vectors[0] @ vectors[1]

    def gain(probe, enrolled, covered=False):
        return Templates(COSINE, enrolled[:1], np.zeros(1, int)).score(probe[1:], covered)[0, 0] - plain

    assert gain(poor, clear) == pytest.approx(gain(clear, poor), abs=1e-5)
    assert gain(poor, clear) > 0.05
    assert [gain(clear, clear), gain(poor, poor), gain(poor, clear, True)] == pytest.approx([0, 0, 0], abs=1e-5)
