import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import facelens
from facelens.errors import PhotoError
from facelens.methods.embedding import Embedding
from facelens.vision.photos import read_photo
from tests.support.data import SHARED, needs_shared
from tests.support.pictures import group_photo, holds, stored_with_orientation, turned


@pytest.fixture(scope="module")
def known(tmp_path_factory, models, orl):
    """s1 to s6, from three photos each."""
    workspace = facelens.Workspace(tmp_path_factory.mktemp("known"), models)
    for person in range(1, 7):
        facelens.enroll(workspace, [orl / f"s{person}" / f"{n}.pgm" for n in (1, 2, 3)], f"s{person}")
    return workspace


def faces_in(workspace, path):
    (result,) = facelens.identify(workspace, path)
    assert result.error is None
    return result.as_json()["faces"]


def test_the_enrolled_are_named_and_strangers_are_not(known, orl):
    for person in range(1, 7):
        assert faces_in(known, orl / f"s{person}" / "8.pgm")[0]["name"] == f"s{person}"
    strangers = facelens.identify(known, [orl / f"s{person}" / "1.pgm" for person in range(20, 40)])
    assert [result.faces[0].name for result in strangers] == [None] * 20


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_gives_the_name_and_a_box_on_the_face(known, orl, tmp_path, orientation):
    upright = Image.open(group_photo(tmp_path / "upright.png", [(orl / "s2" / "5.pgm", 400, 30, 1.5)]))
    (face,) = faces_in(known, stored_with_orientation(upright, orientation, tmp_path / "phone.jpg"))
    assert face["name"] == "s2"
    assert holds(face["box"], 470, 125)


@pytest.mark.parametrize(("zoom", "size"), [(17, (3000, 2400)), (0.4, (900, 600))])
def test_close_ups_and_small_faces_are_found(known, orl, tmp_path, zoom, size):
    (face,) = faces_in(known, group_photo(tmp_path / "photo.jpg", [(orl / "s4" / "5.pgm", 300, 200, zoom)], size))
    assert holds(face["box"], 300 + 46 * zoom, 200 + 62 * zoom)
    assert face["candidates"][0]["name"] == "s4"


@needs_shared
def test_a_40_px_face_is_found_in_12_megapixels(known, tmp_path):
    portrait = SHARED / "data" / "lfw" / "Abel_Pacheco" / "Abel_Pacheco_0001.jpg"
    (face,) = faces_in(known, group_photo(tmp_path / "photo.jpg", [(portrait, 3000, 2000, 0.38)], (4000, 3000)))
    assert holds(face["box"], 3037, 2037)


@needs_shared
@pytest.mark.parametrize("angle", [25, 45, 90, 135, 180, -100, -60])
def test_a_turned_face_is_named_and_its_angle_is_known(known, orl, tmp_path, angle):
    upright = read_photo(group_photo(tmp_path / "upright.png", [(orl / "s2" / "5.pgm", 80, 60, 1.5)], (300, 300)))
    Image.fromarray(turned(upright.pixels, angle)).save(tmp_path / "turned.png")
    (face,) = faces_in(known, tmp_path / "turned.png")
    assert face["name"] == "s2"
    assert abs((face["angle"] - angle + 180) % 360 - 180) < 15


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (200, 200)])
def test_no_face_means_no_score(known, orl, tmp_path, size):
    Image.new("RGB", size, "grey").save(tmp_path / "blank.png")
    assert faces_in(known, tmp_path / "blank.png") == []
    with pytest.raises(PhotoError, match="No face"):
        facelens.compare(known, tmp_path / "blank.png", orl / "s1" / "1.pgm")


def test_one_name_goes_to_the_best_of_several_faces(known, orl, tmp_path):
    placed = [(orl / "s2" / f"{n}.pgm", x, 80, 1.5) for n, x in ((6, 30), (1, 240), (9, 450))]
    faces = faces_in(known, group_photo(tmp_path / "triplets.png", placed))
    assert [face["candidates"][0]["name"] for face in faces] == ["s2"] * 3
    assert [face["score"] for face in faces if face["name"]] == [max(face["score"] for face in faces)]


def test_threads_that_share_the_networks_get_the_serial_result(known, orl):
    paths = [orl / f"s{person}" / "4.pgm" for person in range(1, 13)]
    serial = [faces_in(known, path) for path in paths]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda path: faces_in(known, path), paths)) == serial


def test_a_change_of_model_recomputes_from_the_crops(workspace, orl, tmp_path, dlib_models):
    for person in ("s1", "s2"):
        shutil.copytree(orl / person, tmp_path / "people" / person, ignore=lambda _, names: ["10.pgm", "9.pgm"])
    facelens.enroll(workspace, tmp_path / "people")
    shutil.rmtree(tmp_path / "people")
    (tmp_path / "none").mkdir()
    for models in (tmp_path / "none", dlib_models, workspace.models_folder):
        changed = facelens.Workspace(workspace.library.folder, models)
        assert faces_in(changed, orl / "s2" / "9.pgm")[0]["name"] == "s2"


def test_features_do_not_outlive_a_change_of_preprocessing(workspace, orl, monkeypatch):
    facelens.enroll(workspace, orl / "s1" / "1.pgm", "Ann")
    embedder = type(workspace.models.embedder)
    crop = embedder.crop
    monkeypatch.setattr(embedder, "crop", lambda self, face: np.ascontiguousarray(crop(self, face)[::-1]))
    monkeypatch.setattr(Embedding, "version", Embedding.version + 1)
    updated = facelens.Workspace(workspace.library.folder, workspace.models_folder)
    assert faces_in(updated, orl / "s1" / "1.pgm")[0]["score"] > 0.85


def test_a_progress_callback_cancels(known, orl):
    def stop(step):
        if step.stage == "Identifying" and step.done == 3:
            raise facelens.Cancelled

    with pytest.raises(facelens.Cancelled):
        facelens.identify(known, orl, progress=stop)
