"""Erasure leaves nothing that recognises the person, and takes nothing from anybody else."""

import shutil

import pytest
from PIL import Image

from facelens.errors import LibraryError
from facelens.library.crops import load_crops
from facelens.library.database import Library
from facelens.methods.registry import MethodChoice
from facelens.vision.photos import read_photo
from facelens.workflows import people
from facelens.workflows.enroll import enroll, enroll_faces
from facelens.workflows.erase import forget
from facelens.workflows.find import find
from facelens.workflows.records import Outcome
from facelens.workflows.review import piles, refresh_suggestions
from facelens.workflows.scan import scan
from facelens.workflows.train import saved_models, train
from tests.support.data import needs_shared
from tests.support.library import copy_photos, counts, every_byte, query, side_by_side
from tests.support.people_folders import people_folder
from tests.support.pictures import group_photo
from tests.support.xmp import described

QUICK = MethodChoice("pca-scg", settings={"iterations": 5, "rehearsals": 0})


@pytest.fixture
def known(workspace, orl):
    """ORL's second person is Zenobia Quill."""
    enroll(workspace, [orl / f"s2/{number}.pgm" for number in (1, 2, 3)], "Zenobia Quill")
    return workspace


def detail_left_of(workspace, name):
    """How much there is to see beside the person's own face, in their crop."""
    with workspace.library.read() as db:
        (crop,) = load_crops(db, [people.faces_of(workspace, name)[0].id]).values()
    face = crop.unpack()
    middle = round(face.detection.centre[1])
    return face.image[middle - 15 : middle + 15, 2:20].std()


@pytest.mark.parametrize("samples", ["kept", "in the folder", "lost"])
def test_a_model_is_known_by_the_faces_that_it_learnt(known, orl, tmp_path, samples):
    enroll(known, orl / "s7/1.pgm", "Dan")
    train(known, QUICK, people_folder(orl, tmp_path / "people", (2, 5, 6), (4, 5)))
    if samples != "kept":
        with known.library.write() as db:
            db.execute("DELETE FROM model_samples")
    if samples != "in the folder":
        shutil.rmtree(tmp_path / "people/s2")
    forget(known, "Dan")
    assert bool(saved_models(known)) == (samples != "lost")
    forget(known, "Zenobia Quill")
    assert not saved_models(known)


@pytest.mark.parametrize("neighbour", ["scanned", "enrolled afterwards", pytest.param("enrolled", marks=needs_shared)])
def test_neighbours_crops_lose_the_face(known, orl, tmp_path, neighbour):
    # The person stands behind, small enough to fit in the other's crop.
    placed = [(orl / "s5/1.pgm", 200, 40, 2), (orl / "s2/4.pgm", 105, 110, 0.95)]
    path = group_photo(tmp_path / "two.png", placed)
    photo = read_photo(path)
    front = max(known.models.detector.find(photo), key=lambda face: face.in_photo.side)
    if neighbour != "enrolled":
        scan(known, path)
    if neighbour == "enrolled afterwards":
        with known.library.write() as db:
            db.execute("DELETE FROM faces WHERE x > 190")
        forget(known, "Zenobia Quill")
    enroll_faces(known, "Bob", [(photo, front)], path)
    if neighbour != "enrolled afterwards":
        assert detail_left_of(known, "Bob") > 10
        forget(known, "Zenobia Quill")
    assert detail_left_of(known, "Bob") < 2
    assert counts(known) == {"Bob": 1}


@pytest.mark.parametrize("suggested_first", [True, False])
def test_an_ignored_face_of_theirs_goes_and_a_strangers_stays(workspace, orl, tmp_path, suggested_first):
    scan(workspace, copy_photos(orl, tmp_path / "pile", (2, 5), [4]))
    if not suggested_first:
        people.ignore_faces(workspace, [1, 2])
    enroll(workspace, [orl / f"s2/{number}.pgm" for number in (1, 2, 3)], "Ada")
    refresh_suggestions(workspace)
    people.ignore_faces(workspace, [1, 2])
    scan(workspace, orl / "s6/1.pgm")
    forget(workspace, "Ada")
    assert query(workspace, "SELECT id FROM faces_with_answers WHERE status = 'ignored'") == [(2,)]


@pytest.mark.parametrize("change", ["rename", "merge", "move"])
def test_an_earlier_name_leaves_the_paths_and_the_others_keep_their_files(known, orl, tmp_path, change):
    (folder := tmp_path / "photos/Xanthe_Vole and Bob").mkdir(parents=True)
    side_by_side(orl, (2, 4), (5, 4)).save(path := folder / "vole, xanthe.png")
    scan(known, tmp_path / "photos")
    theirs, bobs = sorted(
        (pile.faces for pile in piles(known)), key=lambda f: query(known, f"SELECT x FROM faces WHERE id = {f[0]}")
    )
    people.name_faces(known, bobs, "Bob")
    if change == "rename":
        people.name_faces(known, theirs, "Zenobia Quill")
        people.rename(known, "Zenobia Quill", "Xanthe Vole")
        people.rename(known, "Xanthe Vole", "Zenobia Quill")
    else:
        people.name_faces(known, theirs, "Xanthe Vole")
        people.merge(known, "Xanthe Vole", "Zenobia Quill") if change == "merge" else people.name_faces(
            known, theirs, "Zenobia Quill"
        )
    forget(known, "Zenobia Quill")
    assert [result.outcome for result in scan(known)] == [Outcome.UNCHANGED]
    assert b"xanthe" not in every_byte(known.library.folder).lower()
    assert find(known, "Bob")[0].present_paths() == [path]


def test_erasing_may_loses_nothing_in_the_folder_may(workspace, orl, tmp_path):
    folder = copy_photos(orl, tmp_path / "2019/May", [5], [1, 2])
    scan(workspace, folder)
    people.name_faces(workspace, [1, 2], "Bob")
    enroll(workspace, orl / "s2/1.pgm", "May")
    forget(workspace, "May")
    assert [photo.present_paths() for photo in find(workspace, "Bob")] == [[path] for path in sorted(folder.iterdir())]
    copy_photos(orl, folder, [5], [3])
    assert [result.outcome for result in scan(workspace)] == [Outcome.UNCHANGED] * 2 + [Outcome.READ]
    assert b"/May" not in every_byte(workspace.library.folder)


@pytest.mark.parametrize("fingerprinted", [True, False])
def test_a_retagged_or_resized_photo_does_not_bring_the_face_back(known, orl, tmp_path, fingerprinted):
    path, picture = tmp_path / "a.jpg", side_by_side(orl, (2, 4))
    picture.save(path, quality=95)
    scan(known, path)
    forget(known, "Zenobia Quill")
    if not fingerprinted:
        with known.library.write() as db:
            db.execute("UPDATE erased_boxes SET fingerprint = NULL")
        scan(known, path)
    picture.save(path, quality=95, comment="Five stars")
    picture.resize((258, 288), Image.Resampling.LANCZOS).save(tmp_path / "b.jpg", quality=90)
    side_by_side(orl, (5, 4)).save(tmp_path / "c.jpg", quality=95)
    assert [result.faces for result in scan(known, sorted(tmp_path.glob("*.jpg")))] == [0, 0, 1]


def test_the_sidecars_are_listed_even_without_room_to_compact(workspace, cli, orl, tmp_path, monkeypatch):
    def full_disk(library):
        raise LibraryError("The disk is full.")

    enroll(workspace, copy_photos(orl, tmp_path / "photos", [2], [1]), "Ada")
    (tmp_path / "photos/s2-1.pgm.xmp").write_bytes(described("<dc:title>Ada at home</dc:title>"))
    monkeypatch.setattr(Library, "compact", full_disk)
    result = cli("forget", "Ada", "--yes", "--json")
    assert (result.status, result.lines[0]["still_in"]) == (1, [str(tmp_path / "photos/s2-1.pgm.xmp")])
    assert "facelens compact" in result.err
