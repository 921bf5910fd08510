"""Trained models in the library."""

import numpy as np
import pytest
from PIL import Image

from facelens.errors import Cancelled, LibraryError, ModelError
from facelens.library.trained_models import load_samples, model_id
from facelens.methods.pca_scg import PcaScg
from facelens.methods.registry import MethodChoice
from facelens.workflows import people
from facelens.workflows.compare import compare
from facelens.workflows.enroll import enroll
from facelens.workflows.erase import forget, plan_erasure
from facelens.workflows.identify import identify
from facelens.workflows.train import delete_model, saved_models, train
from facelens.workflows.workspace import Workspace
from tests.support.people_folders import people_folder

QUICK = MethodChoice("pca-scg", settings={"iterations": 15, "rehearsals": 0})


@pytest.fixture
def trained(workspace, orl, tmp_path):
    enroll(workspace, people_folder(orl, tmp_path / "people", (1, 2, 3), (1, 2)))
    train(workspace, QUICK)
    return workspace


def nearest(workspace, path):
    return identify(workspace, path, "pca-scg")[0].faces[0].verdict.candidates[0].name


def test_a_model_follows_renames_and_goes_out_of_date_with_new_faces(trained, orl, models):
    people.rename(trained, "s2", "Ben")
    assert nearest(Workspace(trained.library.folder, models), orl / "s2" / "3.pgm") == "Ben"
    assert saved_models(trained)[0].outdated is None
    enroll(trained, orl / "s4" / "1.pgm", "Dan")
    (model,) = saved_models(trained)
    assert "changed" in model.outdated
    assert len(trained.index.recognizer("pca-scg").names) == 3
    train(trained, model.choice, model.folder)
    assert saved_models(trained)[0].outdated is None
    assert nearest(trained, orl / "s4" / "1.pgm") == "Dan"


def test_a_merge_keeps_the_model_and_its_undo_brings_it_up_to_date(trained, orl):
    people.merge(trained, ["s1"], "s2")
    assert nearest(trained, orl / "s1" / "1.pgm") == "s2"
    assert saved_models(trained)[0].outdated
    people.undo(trained)
    assert (nearest(trained, orl / "s1" / "1.pgm"), saved_models(trained)[0].outdated) == ("s1", None)


def test_erasing_a_person_deletes_only_the_models_that_learnt_from_them(trained, orl):
    enroll(trained, orl / "s4" / "1.pgm", "Dan")
    assert [plan_erasure(trained, name).methods for name in ("Dan", "s1")] == [[], ["pca-scg"]]
    forget(trained, "Dan")
    assert trained.index.recognizer("pca-scg").names == ("s1", "s2", "s3")
    forget(trained, "s1")
    with pytest.raises(ModelError, match="no trained model"):
        trained.index.recognizer("pca-scg")
    assert b"classifier.axes" not in trained.library.path.read_bytes()


def test_erasure_follows_a_face_that_was_moved_and_a_folders_names(trained, tmp_path):
    people.name_faces(trained, [people.faces_of(trained, "s1")[0].id], "Eve")
    forget(trained, "Eve")
    assert not saved_models(trained)
    train(trained, QUICK, tmp_path / "people")
    forget(trained, "s3")
    assert not saved_models(trained)


def test_a_person_erased_during_training_is_not_saved_with_it(trained):
    with pytest.raises(LibraryError, match="during training"):
        train(trained, QUICK, progress=lambda step: step.stage == "Saving" and forget(trained, "s1"))
    assert not saved_models(trained)


def test_cancelling_keeps_the_earlier_model_until_it_is_deleted(trained):
    def cancel(step):
        if step.values:
            raise Cancelled

    before = saved_models(trained)
    with pytest.raises(Cancelled):
        train(trained, "pca-scg", progress=cancel)
    assert saved_models(trained) == before
    delete_model(trained, "pca-scg")
    assert not saved_models(trained)


def test_a_model_with_a_setting_of_another_version_is_listed_as_outdated(trained, monkeypatch):
    monkeypatch.setattr(PcaScg, "options", tuple(option for option in PcaScg.options if option.key != "decay"))
    assert "another version" in saved_models(trained)[0].outdated
    with pytest.raises(ModelError, match="another version"):
        trained.index.recognizer("pca-scg")


def test_comparing_looks_at_the_face_as_training_did_even_with_the_papers_crop(trained, orl, tmp_path):
    train(trained, MethodChoice("pca-scg", "paper", QUICK.settings))
    paths = [tmp_path / f"{shade}.png" for shade in ("black", "white")]
    for path in paths:
        wall = Image.new("L", (900, 600), path.stem)
        wall.paste("grey", (250, 100, 650, 500))
        wall.paste(Image.open(orl / "s1" / "1.pgm"), (400, 240))
        wall.save(path)
    assert compare(trained, *paths, "pca-scg:paper").score > 0.9


def test_a_presets_model_is_kept_beside_the_default_one(trained):
    def used(choice):
        return trained.index.recognizer(choice).method.settings["start"]

    with pytest.raises(ModelError, match="train pca-scg --preset paper"):
        used(MethodChoice("pca-scg", "paper"))
    train(trained, MethodChoice("pca-scg", "paper", QUICK.settings | {"iterations": 200}))
    assert [model.choice.key for model in saved_models(trained)] == ["pca-scg", "pca-scg:paper"]
    assert (used("pca-scg"), used(MethodChoice("pca-scg", "paper"))) == ("centred", "positive")
    delete_model(trained, "pca-scg", "default")
    assert used("pca-scg") == "positive"
    forget(trained, "s1")
    assert not saved_models(trained)


def test_training_says_what_share_of_new_photos_it_would_name(workspace, orl, tmp_path):
    people = range(1, 21)
    # ORL's later photos are often from another day, and the estimate is for photos like those that were given.
    outlook = train(workspace, "pca-scg", people_folder(orl, tmp_path / "known", people, (1, 3, 5, 7, 9))).outlook
    photos = identify(workspace, people_folder(orl, tmp_path / "new", people, (2, 4, 6)), "pca-scg")
    named = np.mean([photo.faces[0].name == photo.path.parent.name for photo in photos])
    assert outlook.named == pytest.approx(named, abs=0.15)
    assert outlook.named <= outlook.first
    assert saved_models(workspace)[0].outlook == outlook
    assert train(workspace, QUICK, tmp_path / "known").outlook is None


def test_a_classifiers_vote_alone_guesses_but_names_nobody(workspace, orl, tmp_path):
    folder = people_folder(orl, tmp_path / "known", range(1, 9), range(1, 5))
    training = train(workspace, MethodChoice("pca-scg", "paper", {"iterations": 200}), folder)
    (face,) = identify(workspace, orl / "s2" / "6.pgm", "pca-scg")[0].faces
    assert (face.name, face.guess, training.outlook.named) == (None, "s2", 0)
    assert "gives no names" in training.notes[-1]
    with workspace.library.write() as db:
        db.execute("UPDATE models SET recipe = json_remove(recipe, '$.outlook')")
    assert "many strangers" in saved_models(workspace)[0].outdated


def test_a_model_keeps_the_templates_of_its_pretraining_folder(trained, orl, tmp_path):
    others = people_folder(orl, tmp_path / "others", (5, 6), (1, 2))
    settings = {"pretrain": str(others), "pretrain-epochs": 1, "epochs": 1, "trees": 2, "rehearsals": 0}
    train(trained, MethodChoice("sr-cnn", "compact", settings))
    with trained.library.read() as db:
        assert len(load_samples(db, model_id(db, "sr-cnn"), trained.method().feature_key)) == 4


def test_other_settings_other_weights_and_damage_are_refused_in_plain_words(trained, tmp_path):
    with pytest.raises(ModelError, match="trained with hidden=50"):
        trained.index.recognizer(MethodChoice("pca-scg", settings={"hidden": 9}))
    train(trained, MethodChoice("sr-cnn", settings={"trees": 2, "rehearsals": 0}))
    (tmp_path / "none").mkdir()
    with pytest.raises(ModelError, match="another detector or embedder"):
        Workspace(trained.library.folder, tmp_path / "none").index.recognizer("sr-cnn")
    with trained.library.write() as db:
        db.execute("UPDATE models SET safetensors = x'00'")
    with pytest.raises(LibraryError, match="damaged"):
        trained.index.recognizer("sr-cnn")
