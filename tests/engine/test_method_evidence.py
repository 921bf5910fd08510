"""Each trained method's own evidence, and one face under all methods."""

import re

import numpy as np
import pytest

import facelens
from facelens.explanation.rarity import Rarity
from facelens.methods.registry import MethodChoice
from facelens.recognition.impostors import ImpostorModel
from facelens.workflows.workspace import Workspace
from tests.support.people_folders import people_folder

QUICK = {
    "pca-scg": {},
    "ensemble-cnn": {"epochs": 2, "rehearsals": 0},
    "sr-cnn": {"trees": 20, "rehearsals": 0},
    "occlusion-net": {"teacher_epochs": 1, "epochs": 1, "examples": 32, "rehearsals": 0},
}


@pytest.fixture(scope="module")
def trained(tmp_path_factory, models, orl):
    workspace = Workspace(tmp_path_factory.mktemp("library"), models)
    facelens.enroll(workspace, people_folder(orl, tmp_path_factory.mktemp("people"), range(1, 9), range(1, 5)))
    for name, settings in QUICK.items():
        facelens.train(workspace, MethodChoice(name, settings=settings))
    return workspace


def steps(workspace, orl, method):
    told = facelens.explain(workspace, orl / "s2" / "6.pgm", "s2", method)
    return told, {step.title: step for step in told.evidence.steps}


def test_a_face_is_rebuilt_better_from_more_eigenfaces(trained, orl):
    _, found = steps(trained, orl, "pca-scg")
    *rebuilt, itself = found["The face rebuilt from more and more of them"].pictures.values()
    likeness = [np.corrcoef(each.ravel(), itself.ravel())[0, 1] for each in rebuilt]
    assert likeness[-1] > likeness[0]
    assert {"The crop", "Low band 2"} < set(found["The wavelet band"].pictures)
    assert next(iter(found["The network's outputs"].shares)) == "s2"


def test_the_two_networks_votes_make_the_ensembles(trained, orl, orl_face):
    _, found = steps(trained, orl, "ensemble-cnn")
    one, other, joint = (step.shares["s2"] for step in found.values() if step.shares)
    recognizer = trained.index.recognizer("ensemble-cnn")
    votes = recognizer.model.classifier.read(recognizer.method.describe([orl_face(2, 6)])).votes[0]
    assert joint == pytest.approx((one + other) / 2)
    assert joint == pytest.approx(votes[recognizer.names.index("s2")], abs=1e-4)
    assert found["First filters"].pictures.keys() == found["Their feature maps"].pictures.keys()


def test_the_parts_of_sr_cnns_score_add_up_to_it(trained, orl):
    told, found = steps(trained, orl, "sr-cnn")
    parts = found["What makes up the score"].readings
    assert list(parts) == ["SIFT", "RITF", "CNN", "The trees"]
    assert sum(map(float, parts.values())) == pytest.approx(told.rarity.score, abs=3e-3)
    assert sum(found["What the trees asked about"].shares.values()) == pytest.approx(1)
    assert int(found["The votes of the 20 trees"].readings["s2"]) > 20 / 8
    pair = facelens.compare(trained, orl / "s2" / "6.pgm", orl / "s2" / "7.pgm", "sr-cnn", explain=True)
    assert sum(map(float, pair.explanation.evidence.steps[-1].readings.values())) == pytest.approx(pair.score, abs=3e-3)


def test_each_channel_of_the_occlusion_network_has_its_vote(trained, orl):
    told, found = steps(trained, orl, "occlusion-net")
    assert found["What each channel sees"].maps["Region channel"].shape == (7, 7)
    assert [each["title"] for each in told.as_json()["votes"]] == list(found)[1:]
    assert found["The region channel"].shares != found["The residual channel"].shares


def test_a_model_of_a_folder_is_explained_without_a_library(workspace, orl, tmp_path):
    facelens.train(workspace, "pca-scg", people_folder(orl, tmp_path / "people", (1, 2, 3), (1, 2)))
    told, found = steps(workspace, orl, "pca-scg")
    assert (told.headline, told.other, len(found)) == ("Best guess: s2", None, 4)


def test_odds_stop_at_the_strangers_that_were_tried(trained, orl):
    told, _ = steps(trained, orl, "pca-scg")
    assert told.rarity.trials <= 32
    assert all(int(odds) <= 32 for odds in re.findall(r"stranger.*? once in (\d+) times", told.rarity.words))
    impostors = ImpostorModel(0.01, 0.3, 0.02)
    assert "less than once in 1,000 times." in Rarity.of(0.9, 0.3, 0.01, impostors).words
    assert "only 60 photos" in Rarity.of(0.9, 0.3, 0.01, impostors, trials=60).words


def test_every_method_answers_as_it_does_in_identify(trained, orl):
    photo = orl / "s2" / "6.pgm"
    found = facelens.ask_all_methods(trained, photo)
    assert len(found) == 8
    for opinion in found:
        (face,) = facelens.identify(trained, photo, opinion.choice, guess=True)[0].faces
        assert (opinion.verdict.name, opinion.guess, opinion.sought) == (face.name, face.guess, "s2")
        assert (opinion.rank == 1) == (face.verdict.candidates[0].name == "s2")
        assert opinion.seconds > 0
    assert facelens.ask_all_methods(trained, photo, "s5")[0].rank > 1


def test_a_method_that_cannot_answer_says_why(workspace, orl):
    problems = {each.problem for each in facelens.ask_all_methods(workspace, orl / "s2" / "6.pgm")}
    assert problems == {"Nobody is enrolled yet.", "It has not been trained."}
