from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import facelens
from facelens.ages import Age
from facelens.errors import LibraryError, UsageError
from facelens.explanation.conditions import conditions, raised_bar
from facelens.explanation.parts import compare_parts
from facelens.explanation.rarity import Rarity
from facelens.features.occluders import occlude
from facelens.recognition.impostors import ImpostorModel
from facelens.vision.detection.refinement import with_reading
from facelens.workflows.workspace import Workspace
from tests.support.parts import MAIN_PARTS, with_part_of
from tests.support.pictures import group_photo

IMPOSTORS = ImpostorModel(1e-4, 0.4, 0.027, 640, -0.07)


@pytest.fixture(scope="module")
def known(tmp_path_factory, models, orl):
    workspace = Workspace(tmp_path_factory.mktemp("library"), models)
    for name, person, photos in (("Ann", 22, 5), ("Bob", 2, 3), ("Eve", 7, 1)):
        facelens.enroll(workspace, [orl / f"s{person}" / f"{n}.pgm" for n in range(1, photos + 1)], name)
    return workspace


def agreements(loaded, first, second):
    return {part.name: part.agreement for part in compare_parts(loaded.embedder.embed, first, second)}


def test_parts_agree_more_for_one_person_than_for_two(loaded, orl_face):
    one, two = (
        np.mean(
            [
                [agreements(loaded, orl_face(p, 1), orl_face(p + step, 2))[name] for name in MAIN_PARTS]
                for p in (2, 22, 30)
            ],
            0,
        )
        for step in (0, 3)
    )
    assert (one > 0.6).all()
    assert (two < 0.5).all()


def test_a_part_of_somebody_else_agrees_least(loaded, orl_face):
    least = []
    for person in (2, 22, 30):
        for name in MAIN_PARTS:
            found = agreements(loaded, orl_face(person, 1), with_part_of(orl_face(person, 2), orl_face(35, 1), name))
            least.append(min(MAIN_PARTS, key=found.get) == name)
    assert sum(least) >= 8


def test_a_face_agrees_with_itself_and_the_order_does_not_matter(loaded, orl_face):
    first, second = orl_face(22, 1), orl_face(22, 2)
    assert min(agreements(loaded, first, first)[name] for name in MAIN_PARTS) > 0.9
    assert agreements(loaded, first, second) == pytest.approx(agreements(loaded, second, first), abs=1e-3)


def test_covered_parts_are_not_compared(loaded, orl_face):
    masked = with_reading(occlude(orl_face(22, 2), "mask", np.random.default_rng(0)))
    found = agreements(loaded, orl_face(22, 1), masked)
    assert found["mouth"] is None
    assert found["left eye"] is not None


def test_blur_and_darkness_are_named_as_raising_the_bar(known, orl_face):
    method, clear = known.method(), (orl_face(22, 1), orl_face(2, 1))
    blurred = tuple(with_reading(replace(face, image=cv2.GaussianBlur(face.image, (0, 0), 4))) for face in clear)
    assert "both faces are blurred" in raised_bar(method.scorer, blurred, method.describe(blurred))
    children = (Age(3, 3), Age(4, 5))
    assert "both faces are young and blurred" in raised_bar(method.scorer, blurred, method.describe(blurred), children)
    assert conditions(clear[0]) == []
    assert "dark" in conditions(replace(clear[0], image=clear[0].image // 6))


def test_a_name_is_explained_by_the_score_that_gave_it(known, orl):
    photo = orl / "s22" / "7.pgm"
    (face,), told = facelens.identify(known, photo)[0].faces, facelens.explain(known, photo)
    assert (told.headline, told.rarity.score) == ("This is Ann", pytest.approx(face.verdict.score, abs=1e-5))
    assert told.rarity.threshold == face.verdict.candidates[0].threshold
    assert [each.name for each in told.nearest] == ["Ann"] * 4
    assert told.runner_up.name == face.verdict.candidates[1].name
    assert len(told.rarity.own) == 5
    assert facelens.explain(known, photo, "Bob").headline == "This is Ann, not Bob"


def test_unknown_is_explained_too(known, orl):
    told = facelens.explain(known, orl / "s35" / "1.pgm")
    assert told.headline.startswith("Not named")
    assert told.rarity.score < told.rarity.threshold
    assert told.rarity.chance > known.risk


def test_an_enrolled_face_is_never_compared_with_itself(known, orl):
    told = facelens.explain(known, orl / "s2" / "1.pgm")
    assert sorted(each.path.name for each in told.nearest) == ["2.pgm", "3.pgm"]
    assert told.rarity.score < 0.95
    assert "This very face is enrolled as Bob" in " ".join(told.sentences)
    alone = facelens.explain(known, orl / "s7" / "1.pgm")
    assert (alone.headline, alone.other, alone.as_json()["score"]) == ("You named it Eve", None, None)


def test_a_name_that_a_better_face_took_is_explained(known, orl, tmp_path):
    photo = group_photo(tmp_path / "two.png", [(orl / "s22" / f"{n}.pgm", x, 80, 1.5) for n, x in ((7, 30), (8, 250))])
    told = sorted((facelens.explain(known, photo, face=number) for number in (1, 2)), key=lambda each: each.headline)
    assert [each.headline for each in told] == ["Not named Ann", "This is Ann"]
    assert "Another face in this photo is more like Ann." in told[0].sentences


def test_a_keypoint_method_is_explained_by_its_own_matches(known, orl):
    told = facelens.explain(known, orl / "s22" / "7.pgm", method="sift-ritf")
    assert (told.name, told.parts, told.evidence.matches.method.name) == ("Ann", [], "sift-ritf")


def test_a_trained_method_is_explained_by_its_own_vectors(workspace, orl):
    for person in range(1, 9):
        facelens.enroll(workspace, [orl / f"s{person}" / f"{n}.pgm" for n in range(1, 5)], f"s{person}")
    facelens.train(workspace, "pca-scg")
    own, default = (facelens.explain(workspace, orl / "s2" / "6.pgm", "s2", name) for name in ("pca-scg", "embedding"))
    assert own.rarity.score == pytest.approx(
        facelens.identify(workspace, orl / "s2/6.pgm", "pca-scg")[0].faces[0].verdict.score
    )
    assert len(own.parts) == len(default.parts)
    assert own.parts != default.parts


def test_what_cannot_be_explained_says_why(known, workspace, orl):
    photo = orl / "s2" / "6.pgm"
    with pytest.raises(LibraryError, match="Nobody is enrolled"):
        facelens.explain(workspace, photo)
    with pytest.raises(LibraryError, match="nobody called"):
        facelens.explain(known, photo, "Zed")
    with pytest.raises(UsageError, match="no face 2"):
        facelens.explain(known, photo, face=2)


@given(st.floats(-1, 1), st.sampled_from([0.1, 0.01, 1e-4]))
def test_the_chance_is_under_the_risk_exactly_when_a_name_is_given(score, risk):
    rarity = Rarity.of(score, IMPOSTORS.threshold(20, risk), risk, IMPOSTORS)
    assert (rarity.chance <= risk) == (score >= rarity.threshold)
    assert np.quantile(rarity.strangers, 0.2) == pytest.approx(IMPOSTORS.bulk, abs=0.002)
