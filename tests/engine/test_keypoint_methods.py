from dataclasses import replace

import cv2
import numpy as np
import pytest

from facelens.explanation.keypoints.details import COLUMNS, match_rows
from facelens.explanation.keypoints.pair import FacePair
from facelens.features.models import Models
from facelens.features.occlusion import covered_points
from facelens.methods.keypoints import Sift, SiftRitf
from facelens.methods.keypoints.matches import Outcome
from facelens.methods.msift import Msift
from facelens.methods.recognizer import Recognizer
from facelens.vision.faces import whole_frame
from facelens.vision.photos import Photo, read_photo
from facelens.vision.prominence import main_face

EVERY_METHOD = pytest.mark.parametrize("kind", [Sift, SiftRitf, Msift])


def named(method, face, enrolled, probes):
    features = method.describe([face(*each) for each in enrolled])
    recognizer = Recognizer.fit(method, features, [str(person) for person, _ in enrolled])
    return [verdict.name for verdict in recognizer.identify(method.describe([face(*each) for each in probes]))]


def turned_copy(face, degrees):
    matrix = cv2.getRotationMatrix2D(face.detection.centre, degrees, 1)
    matrix[:, 2] += 100 - face.detection.centre
    image = cv2.warpAffine(face.image, matrix, (200, 200))
    return replace(face, image=image, detection=face.detection.mapped(matrix), zoom=1.0, origin=(0.0, 0.0)), matrix


@EVERY_METHOD
def test_it_names_the_enrolled_and_no_stranger(loaded, orl_face, kind):
    enrolled = [(person, number) for person in range(21, 27) for number in range(1, 6)]
    names = named(kind(loaded), orl_face, enrolled, [(person, 6) for person in range(21, 33)])
    assert all(name in (None, str(person)) for person, name in enumerate(names[:6], 21))
    assert sum(name is not None for name in names[:6]) >= 3
    assert names[6:] == [None] * 6


def test_it_works_with_the_built_in_detector(orl):
    built_in = Models.load(None)

    def face(person, number):
        photo = read_photo(orl / f"s{person}" / f"{number}.pgm")
        return main_face(built_in.detector.find(photo), photo.size)

    assert named(SiftRitf(built_in), face, [(2, 1), (2, 2), (2, 3), (2, 4)], [(2, 5), (5, 1)]) == ["2", None]


def test_a_large_gallery_still_finds_the_person(loaded, orl_face):
    method = SiftRitf(loaded)
    probe, own, *others = method.describe([orl_face(22, 1), orl_face(22, 2), *(orl_face(n, 4) for n in range(27, 33))])
    scores = Recognizer.fit(method, [*others * 30, own], list(map(str, range(181)))).scores([probe])[0]
    assert scores.argmax() == 180
    assert scores[180] == pytest.approx(method.compare(orl_face(22, 1), orl_face(22, 2)).score, abs=1e-4)


def test_changed_settings_give_a_small_library_no_names(loaded, orl_face):
    assert named(SiftRitf(loaded), orl_face, [(21, 1)], [(21, 1)]) == ["21"]
    assert named(SiftRitf(loaded, None, {"tolerance": 0}), orl_face, [(21, 1)], [(21, 1)]) == [None]
    assert "assumes the defaults" in Sift(loaded, None, {"ratio": 1}).compare(*[orl_face(21, 1)] * 2).note


@EVERY_METHOD
def test_a_turned_copy_matches_in_the_photos_own_pixels(loaded, orl_face, kind):
    face = orl_face(21, 1)
    copy, matrix = turned_copy(face, 70)
    result = kind(loaded).compare(face, copy)
    expected = (result.matches[:, :2] - face.origin) / face.zoom @ matrix[:, :2].T + matrix[:, 2]
    assert result.same
    assert len(result.matches) > 30
    assert np.median(np.hypot(*(expected - result.matches[:, 2:]).T)) < 1


@EVERY_METHOD
@pytest.mark.parametrize("preset", [None, "paper"])
def test_each_preset_tells_one_person_from_two(loaded, orl_face, kind, preset):
    method = kind(loaded, preset)
    assert method.compare(orl_face(22, 1), orl_face(22, 2)).same
    assert not method.compare(orl_face(22, 1), orl_face(30, 1)).same


def test_ritf_adds_correct_matches_on_turned_faces(loaded, orl_face):
    def correct(method):
        pairs = [FacePair(orl_face(person, 1), orl_face(person, 2)) for person in range(21, 27)]
        found = [pair.match(method, turn) for pair, turn in zip(pairs, range(30, 181, 30), strict=True)]
        return np.concatenate([each.correct(each.keypoints(Outcome.ACCEPTED)) for each in found])

    plain, textured = correct(Sift(loaded)), correct(SiftRitf(loaded))
    assert textured.sum() > 1.1 * plain.sum()
    assert textured.mean() > 0.9
    assert np.array_equal(correct(SiftRitf(loaded, None, {"alpha": 1})), plain)


@EVERY_METHOD
@pytest.mark.parametrize("preset", [None, "paper"])
@pytest.mark.parametrize("side", [1, 100])
def test_a_blank_or_tiny_picture_has_too_few_keypoints(loaded, orl_face, kind, preset, side):
    method, face = kind(loaded, preset), orl_face(21, 1)
    blank = whole_frame(Photo.from_pixels(np.full((side, side, 3), 90, np.uint8)))
    for pair, which in (((blank, face), "the first face"), ((face, blank), "the second face"), ((blank,) * 2, "both")):
        result = method.compare(*pair)
        assert result.note.startswith(f"Too few keypoints in {which}")
        assert not result.same
        assert result.matches.shape == (0, 4)
    features = method.describe([blank, face])
    assert Recognizer.fit(method, features, ["blank", "face"]).identify(features)[0].name is None


def test_covered_keypoints_are_left_out(loaded, orl_face):
    face = orl_face(21, 1)
    clear = replace(face, reading=None)
    masked = replace(face, reading=replace(face.reading, occlusion=np.repeat([0.0, 1.0], [28, 21]).reshape(7, 7)))
    under_mask = [
        covered_points(masked, (SiftRitf(loaded).compare(face, face).matches[:, :2] - face.origin) / face.zoom)
        for face in (clear, masked)
    ]
    assert under_mask[0].sum() > 10
    assert len(under_mask[1]) > 10
    assert not under_mask[1].any()


@EVERY_METHOD
def test_a_shared_background_does_not_make_two_people_one(loaded, orl_face, kind):
    wall = cv2.resize(np.random.default_rng(0).integers(256, size=(40, 40, 3), dtype=np.uint8), (200, 200))
    faces = [turned_copy(orl_face(person, 1), 0)[0] for person in (21, 22)]
    head = cv2.ellipse(np.zeros((200, 200), np.uint8), ((100, 100), (76, 104), 0), 1, cv2.FILLED)[..., None]
    assert not kind(loaded).compare(*(replace(face, image=np.where(head, face.image, wall)) for face in faces)).same


def test_the_table_lists_accepted_matches_first_in_the_photos_terms(loaded, orl_face):
    face = orl_face(21, 1)
    found = FacePair(face, turned_copy(face, 90)[0]).match(Sift(loaded))
    rows = [dict(zip(COLUMNS, row, strict=True)) for row in match_rows(found)][: len(found.comparison.matches)]
    assert {row["outcome"] for row in rows} == {"accepted"}
    assert sorted(row["x_b"] for row in rows) == pytest.approx(sorted(found.comparison.matches[:, 2]), abs=1e-3)
    assert np.median([(row["direction_a"] - row["direction_b"]) % 360 for row in rows]) == pytest.approx(90, abs=2)


def test_the_papers_rule_counts_matches(loaded, orl_face):
    method = SiftRitf(loaded, settings={"count": 12})
    same, different = (method.compare(orl_face(1, 1), other) for other in (orl_face(1, 3), orl_face(12, 1)))
    assert (same.score, same.threshold, same.same) == (len(same.matches), 12, True)
    assert (different.score, different.same) == (len(different.matches), False)
