from dataclasses import replace

import cv2
import numpy as np
import pytest

from facelens.evaluation.metrics import judged_rightly
from facelens.evaluation.pairs_file import read_pairs
from facelens.explanation.keypoints.pair import FacePair
from facelens.features.keypoints.face_points import POINTS, SHIFTS
from facelens.methods.keypoints import SiftRitf
from facelens.methods.keypoints.matches import Outcome
from facelens.methods.keypoints.points import (
    ACCEPTED_CHANCE,
    MOST_POINT_SCORE,
    match_points,
    mean_points,
    point_features,
)
from facelens.methods.recognizer import Recognizer
from facelens.recognition.impostors import DEFAULT_RISK
from scripts.point_whitening.learning import learn
from scripts.point_whitening.sources import Picture
from tests.support.covered import DATA, face_in
from tests.support.data import needs_shared


def matched(first, second):
    return match_points(point_features(first), mean_points([point_features(second)])[None], 0.6)


def test_one_person_gets_many_times_the_lines_of_two(orl_face):
    one, two = (
        sum(matched(orl_face(person, 1), orl_face(person + step, 2)).accepted.sum() for person in range(21, 31))
        for step in (0, 7)
    )
    assert one > 4 * two


def test_a_point_finds_its_counterpart_nearby(orl_face):
    face = orl_face(22, 1)
    features = point_features(face)
    moved = features | {"grey": np.roll(features["grey"], (2, -4), axis=(0, 1))}
    found = match_points(moved, mean_points([features])[None], 0.6)
    assert np.median(SHIFTS[found.shift[0]], axis=0).tolist() == [-4, 2]


def test_lying_in_the_same_place_earns_no_line(orl_face):
    face = orl_face(22, 1)
    noise = cv2.resize(
        np.random.default_rng(0).integers(256, size=(30, 30, 3), dtype=np.uint8), face.image.shape[1::-1]
    )
    assert matched(face, replace(face, image=noise)).accepted.mean() <= 2 * ACCEPTED_CHANCE
    blank = replace(face, image=np.full_like(face.image, 99))
    assert not matched(blank, blank).compared.any()


def test_points_alone_never_give_a_name(loaded):
    assert SiftRitf(loaded).impostors.threshold(1, DEFAULT_RISK) > MOST_POINT_SCORE


def test_points_turn_with_the_face(loaded, orl_face):
    found = FacePair(orl_face(22, 1), orl_face(22, 2)).match(SiftRitf(loaded), 120)
    assert len(found.points) > 0.9 * len(POINTS)
    assert found.correct(found.points).all()
    assert len(found.having(Outcome.ACCEPTED)) == len(found.comparison.matches)


@pytest.mark.parametrize(("preset", "settings"), [("paper", {}), (None, {"face_points": False})])
def test_the_papers_keypoints_remain_a_choice(loaded, orl_face, preset, settings):
    found = FacePair(orl_face(22, 1), orl_face(22, 2)).match(SiftRitf(loaded, preset, settings))
    assert not found.points.size
    assert found.comparison.same
    assert not found.comparison.note


def test_everybody_in_a_large_gallery_gets_a_score(loaded, orl_face):
    method = SiftRitf(loaded)
    probe, *others = method.describe([orl_face(person, 1) for person in range(21, 31)])
    scores = Recognizer.fit(method, others * 10, list(map(str, range(90)))).scores([probe])
    assert np.count_nonzero(scores) == 90


def test_the_script_learns_a_whitening_that_tells_other_people_apart(orl_face, monkeypatch):
    for constant in ("EVERYDAY_PROBES", "STUDIO_PROBES"):
        monkeypatch.setattr(f"scripts.point_whitening.learning.{constant}", 10)
    pictures = [
        Picture(point_features(orl_face(person, number))["grey"], str(person), str(person), "front" * (person % 2))
        for person in range(1, 9)
        for number in range(1, 5)
    ]
    model = learn(pictures, np.random.default_rng(0))
    monkeypatch.setattr("facelens.methods.keypoints.points.point_model", lambda: model)
    assert matched(orl_face(22, 1), orl_face(22, 2)).score > matched(orl_face(22, 1), orl_face(30, 1)).score + 0.05


@needs_shared
def test_everyday_photos_of_one_person_get_lines(loaded):
    lfw, method = read_pairs(DATA / "lfw" / "pairs.txt", DATA / "lfw"), SiftRitf(loaded)
    same = lfw.same[::30]
    found = [method.compare(*(face_in(loaded, lfw.items[end].path) for end in pair)) for pair in lfw.indices[::30]]
    lines = np.array([len(each.matches) for each in found])
    assert (lines[same] > 0).mean() >= 0.9
    assert lines[same].mean() >= 4 * lines[~same].mean()
    assert judged_rightly(np.array([each.score for each in found]), same, lfw.folds[::30]).mean() >= 0.78
