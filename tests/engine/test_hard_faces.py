"""Faces that are too poor to judge, and scores that are neither a name nor a stranger."""

import numpy as np
import pytest
from PIL import Image, ImageFilter

import facelens
from facelens.compute.folders import cache_folder
from facelens.features.ruins import ruin_vectors
from facelens.methods.base import Comparison
from facelens.recognition.calibration import Thresholds
from facelens.recognition.decision import decide, one_face_per_name
from facelens.recognition.scoring import can_be_suggested
from facelens.vision.photos import Photo, read_photo
from facelens.workflows import people
from facelens.workflows.doctor import doctor
from facelens.workflows.enroll import enroll_faces
from facelens.workflows.portraits import face_at
from facelens.workflows.records import Kind
from facelens.workflows.review import piles, refresh_suggestions
from tests.support.covered import face_in
from tests.support.data import SHARED, needs_shared
from tests.support.library import add_unnamed, query, side_by_side
from tests.support.vectors import COSINE

IMPOSTORS = COSINE.impostors


def blurred(workspace, path, radius):
    """The photo, and its face where it was before the blur."""
    (face,) = workspace.models.detector.find(read_photo(path))
    with Image.open(path) as sharp:
        pixels = np.asarray(sharp.convert("RGB").filter(ImageFilter.GaussianBlur(radius)))
    photo = Photo.from_pixels(pixels)
    return photo, face_at(photo, face.in_photo)


def verdict_at(score):
    return decide(["Ada"], np.array([score]), Thresholds(np.array([0.45]), IMPOSTORS))


def test_between_a_name_and_unknown_lies_a_maybe():
    found = [verdict_at(score) for score in (0.46, 0.44, 0.3)]
    assert [(verdict.name, verdict.maybe) for verdict in found] == [("Ada", None), (None, "Ada"), (None, None)]
    assert [verdict.maybe for verdict in one_face_per_name([found[1], found[0]])] == [None, None]


def test_a_comparison_follows_the_risk_and_has_a_borderline():
    def verdicts(risk):
        pairs = (Comparison(score, 0, impostors=IMPOSTORS, borderline=0.3) for score in (0.2, 0.35, 0.5))
        return [pair.at_risk(risk).verdict for pair in pairs]

    assert verdicts(0.01) == ["different", "borderline", "same"]
    assert verdicts(0.0001) == ["different", "borderline", "borderline"]


def test_blur_raises_the_bias_and_lowers_the_quality(workspace, orl):
    method = workspace.index.default_method()

    def read(radius):
        features = method.describe([blurred(workspace, orl / f"s{n}" / "1.pgm", radius)[1] for n in (1, 2, 5)])
        templates = method.scorer.templates(features)
        return method.scorer.bias(templates, templates).mean(), np.mean([each["quality"] for each in features])

    (sharp_bias, sharp_quality), (bias, quality) = read(0), read(5)
    assert bias > sharp_bias + 0.03
    assert quality < sharp_quality - 0.2


def test_faces_too_poor_to_judge_form_no_group_can_be_named_and_name_nobody(workspace, orl):
    poor = [blurred(workspace, orl / f"s{person}" / "1.pgm", 9)[1] for person in (1, 1, 2, 5, 6)]
    faces = add_unnamed(workspace, workspace.index.pack(poor))
    refresh_suggestions(workspace)
    assert [(pile.kind, pile.faces) for pile in piles(workspace)] == [(Kind.UNCLEAR, faces)]

    people.name_faces(workspace, faces[:1], "Ada")
    refresh_suggestions(workspace)
    assert [(pile.kind, pile.faces) for pile in piles(workspace)] == [(Kind.UNCLEAR, faces[1:])]
    recognizer = workspace.index.recognizer()
    verdicts = recognizer.identify(recognizer.method.describe(poor))
    assert {(verdict.name, verdict.maybe) for verdict in verdicts} == {(None, None)}


def test_a_portrait_is_the_best_face_and_not_the_first(workspace, orl):
    for number, radius in ((1, 3), (2, 0), (3, 2)):
        enroll_faces(workspace, "Ada", [blurred(workspace, orl / "s2" / f"{number}.pgm", radius)])
    assert [(facelens.people(workspace)[0].portrait,)] == query(workspace, "SELECT id FROM faces ORDER BY id")[1:2]


def test_faces_that_share_a_photo_are_the_librarys_strangers(workspace, orl, tmp_path):
    for number in (1, 2, 3):
        side_by_side(orl, (1, number), (2, number), (5, number)).save(tmp_path / f"{number}.png")
    facelens.scan(workspace, list(tmp_path.glob("*.png")))
    assert "6 pairs of faces that share a photo" in doctor(workspace)[-1].detail


def test_strangers_who_are_alike_raise_the_threshold_and_others_never_lower_it():
    rng, usual = np.random.default_rng(0), IMPOSTORS.threshold(10, 0.01)
    assert IMPOSTORS.among(rng.normal(0.25, 0.09, 500)).threshold(10, 0.01) > usual + 0.06
    assert IMPOSTORS.among(rng.normal(-0.2, 0.09, 500)).threshold(10, 0.01) == usual


@needs_shared
@pytest.mark.parametrize("case", ["blurred-strangers-one-group", "dark-strangers-grouped"])
def test_blurred_or_dark_strangers_form_no_group(workspace, case):
    results = facelens.scan(workspace, SHARED / "cases" / case / "photos")
    assert sum(result.faces for result in results) > 25
    assert not [pile for pile in piles(workspace) if pile.one_person]


def test_ruined_faces_are_kept_on_disk_and_made_again_if_that_is_damaged(loaded):
    make = ruin_vectors.__wrapped__
    first = make(loaded.embedder)
    (kept,) = cache_folder().glob(f"ruins-*{loaded.embedder.identity}.npy")
    kept.write_bytes(kept.read_bytes()[:200])
    assert make(loaded.embedder) == pytest.approx(first, abs=1e-3)
    assert np.load(kept).shape == first.shape


@needs_shared
def test_a_second_look_brings_sharp_profiles_nearer_to_their_person(workspace):
    method = workspace.index.default_method()
    gains = []
    for folder in sorted(SHARED.glob("data/london/*/"))[:8]:
        faces = [face_in(method.models, folder / f"neutral_{view}.jpg") for view in ("front", "left_profile")]
        front, profile = method.describe(faces)
        assert "profile" not in front
        assert can_be_suggested(profile)
        gains.append(front["vector"] @ (profile["vector"] - method.vectors(faces)[1]))
    assert np.mean(gains) > 0.03
