"""The default method on covered faces."""

from functools import cache

import numpy as np
import pytest

from facelens.features.masked import OccludedPart, occluded_in_either, occluded_part
from facelens.features.models import Models
from facelens.features.occluders import occlude
from facelens.methods.base import Samples, describing
from facelens.methods.embedding import Embedding
from facelens.methods.recognizer import Recognizer
from facelens.vision.detection.refinement import with_reading
from facelens.workflows.enroll import enroll
from tests.support.data import SHARED

KNOWN, STRANGERS = range(1, 9), range(9, 15)


@pytest.fixture(scope="module")
def method(loaded):
    return Embedding(loaded)


@pytest.fixture(scope="module")
def face(loaded, orl_face):
    """Everyone wears the very same mask, which makes them as alike as they get."""

    @cache
    def wearing(person, number, *kinds):
        found = orl_face(person, number)
        for kind in kinds:
            found = occlude(found, kind, np.random.default_rng(1))
        return with_reading(found)

    return wearing


@pytest.fixture(scope="module")
def enrolled(method, face):
    return cache(lambda *which: method.describe([face(*which)])[0])


@pytest.fixture(scope="module")
def recognizer_of(method, face, enrolled):
    def fit(photos):
        features, names = [enrolled(*photo) for photo in photos], [str(photo[0]) for photo in photos]
        return Recognizer.fit(method, features, names, describe_more=describing(lambda index: face(*photos[index])))

    return fit


def test_each_kind_of_cover_is_told_apart(face):
    faces = [face(1, 1, *kinds) for kinds in ((), ("mask",), ("sunglasses",), ("mask", "sunglasses"))]
    parts = [OccludedPart.NOTHING, OccludedPart.MOUTH, OccludedPart.EYES, OccludedPart.MOST]
    assert [occluded_part(each) for each in faces] == parts
    assert occluded_in_either(OccludedPart.MOUTH, OccludedPart.EYES) is OccludedPart.MOST
    assert occluded_in_either(OccludedPart.PATCH, OccludedPart.MOUTH) is OccludedPart.MOUTH


def test_masked_embeddings_are_computed_when_a_covered_face_first_needs_them(workspace, orl, face, monkeypatch):
    embedder, passes = workspace.models.embedder, []
    embed = embedder.embed_crops
    monkeypatch.setattr(embedder, "embed_crops", lambda crops: passes.extend(crops) or embed(crops))

    def passes_for(probe):
        passes.clear()
        workspace.index.clear()
        recognizer = workspace.index.recognizer()
        assert recognizer.identify(recognizer.method.describe([probe]))[0].candidates[0].name == "Ada"
        return len(passes)

    enroll(workspace, [orl / "s1/1.pgm", orl / "s1/2.pgm", orl / "s1/4.pgm"], "Ada")
    assert len(passes) == 3
    assert [passes_for(face(1, 3, *worn)) for worn in ((), ["mask"], ["mask"])] == [1, 5, 2]


@pytest.mark.parametrize("kind", ["mask", "sunglasses"])
def test_covered_people_are_recognised_from_one_clear_photo(recognizer_of, enrolled, kind):
    recognizer = recognizer_of([(person, 1) for person in KNOWN])
    if not SHARED.is_dir():
        recognizer.risk = 0.1  # At the default, dlib's weights name hardly any covered face.
    verdicts = dict(zip(map(str, KNOWN), recognizer.identify([enrolled(p, 3, kind) for p in KNOWN]), strict=True))
    assert sum(verdict.candidates[0].name == name for name, verdict in verdicts.items()) >= 7
    assert sum(verdict.name == name for name, verdict in verdicts.items()) >= 2
    assert all(verdict.name in (name, None) for name, verdict in verdicts.items())


@pytest.mark.parametrize("kinds", [("mask",), ("sunglasses",), ("block",), ("mask", "sunglasses")])
@pytest.mark.parametrize("people", [1, 3, 8])
def test_strangers_under_the_same_cover_as_the_enrolled_stay_unknown(recognizer_of, enrolled, kinds, people):
    probes = [enrolled(person, 1, *worn) for person in STRANGERS for worn in (kinds, ())]
    for photos in ([(p, 1) for p in KNOWN[:people]], [(p, 3, *kinds) for p in KNOWN[:people]]):
        assert not any(verdict.name for verdict in recognizer_of(photos).identify(probes))


def test_a_masked_photo_is_recognised_and_lowers_no_score(recognizer_of, enrolled):
    clear, probe = [(person, 1) for person in KNOWN], [enrolled(1, 3, "mask")]
    before, after = (recognizer_of(clear + more) for more in ([], [(1, 3, "mask")]))
    assert (after.scores(probe) >= before.scores(probe) - 1e-6).all()
    assert after.identify(probe)[0].name == "1"


def test_a_batch_of_mixed_probes_scores_as_each_alone(recognizer_of, enrolled):
    recognizer = recognizer_of([(1, 1), (2, 3, "mask"), (3, 1), (3, 3, "sunglasses")])
    probes = [enrolled(4, 3, "mask"), enrolled(4, 1), enrolled(5, 3, "sunglasses"), enrolled(5, 3, "mask")]
    alone = np.concatenate([recognizer.scores([probe]) for probe in probes])
    assert np.isfinite(alone).all()
    assert recognizer.scores(probes) == pytest.approx(alone, abs=1e-4)


def test_faces_enrolled_without_their_pictures_can_still_be_searched(method, face, enrolled):
    recognizer = Recognizer.fit(method, method.describe([face(1, 3), face(2, 3)]), ["1", "2"])
    assert recognizer.identify([enrolled(2, 3, "mask")])[0].candidates[0].name == "2"


@pytest.mark.parametrize("built_in", [False, True])
def test_comparing_is_symmetric_and_agrees_with_evaluation(loaded, face, built_in):
    method = Embedding(Models.load(None) if built_in else loaded)
    clear, masked, stranger = face(2, 3), face(2, 3, "mask"), face(9, 1, "mask")
    result = method.compare(clear, masked)
    assert result.same
    assert "upper faces" in result.note
    assert method.compare(masked, clear).score == pytest.approx(result.score, abs=1e-3)
    assert not method.compare(masked, stranger).same
    samples = Samples.of_faces(method, [clear, masked], np.zeros(2, int))
    assert method.score_pairs(samples, np.array([[0, 1]]), np.ones(1), np.zeros(1)) == pytest.approx([result.score])
