"""The archive's cases in ../shared/cases."""

import shutil
from datetime import date

import pytest

from facelens.workflows import people
from facelens.workflows.export import write_sidecars
from facelens.workflows.find import faces_shown, find
from facelens.workflows.records import Kind
from facelens.workflows.review import piles
from facelens.workflows.scan import scan
from tests.support.data import SHARED, needs_shared
from tests.support.xmp import names_in

pytestmark = needs_shared
CASES = SHARED / "cases"


@pytest.mark.parametrize(
    "case",
    [
        "picasa-turned-raw/3",
        "picasa-turned-raw/6",
        "picasa-contacts-elsewhere",
        "dng-embedded-names",
        "raw-plus-jpeg-names",
    ],
)
def test_other_programs_names_land_on_their_faces(workspace, case):
    assert [each.note for each in scan(workspace, CASES / case)] == [None]
    faces = faces_shown(workspace, find(workspace)[0].id)
    assert [face.name for face in faces] == ["Gus Thorn", "Hal Brook"]


@pytest.mark.parametrize(("case", "photos"), [("takeout-names", 7), ("capture-dates", 7), ("takeout-dates", 2)])
def test_every_photo_gets_its_day(workspace, case, photos):
    scan(workspace, CASES / case)
    assert [photo.taken.date() for photo in find(workspace)] == [date(2009, 6, 14)] * photos


def test_a_live_photos_clip_is_passed_over(workspace):
    assert [each.path.name for each in scan(workspace, CASES / "takeout-live-photo")] == ["IMG_1.JPG"]


@pytest.mark.parametrize("order", [["."], ["mail", "messenger", "camera"]])
def test_resized_copies_make_no_pile(workspace, order):
    for folder in order:
        scan(workspace, CASES / "resized-copies" / folder)
    assert [[path.parent.name for path in photo.paths] for photo in find(workspace)] == [
        ["camera", "messenger", "mail"]
    ] * 4
    assert Kind.GROUP not in [pile.kind for pile in piles(workspace)]


def test_the_framed_portrait_is_not_asked_about_again(workspace):
    scan(workspace, CASES / "ignored-portrait/first")
    faces = [face.record for photo in find(workspace) for face in faces_shown(workspace, photo.id)]
    framed = [face.id for face in faces if face.box[1] < 150]
    people.ignore_faces(workspace, framed)
    scan(workspace, CASES / "ignored-portrait/later")
    assert [len(pile.faces) for pile in piles(workspace) if pile.kind is Kind.IGNORED] == [6]


@pytest.mark.parametrize(
    ("case", "sidecars"), [("lightroom-sidecar-name", ["a.xmp"]), ("raw-plus-jpeg-names", ["a.jpg.xmp", "a.xmp"])]
)
def test_a_raw_file_gets_the_sidecar_that_lightroom_reads(workspace, tmp_path, case, sidecars):
    folder = shutil.copytree(CASES / case, tmp_path / "photos", copy_function=shutil.copyfile)
    scan(workspace, folder)
    people.name_faces(workspace, [1], "Ada")
    assert [each.error for each in write_sidecars(workspace)] == [None]
    assert sorted(path.name for path in folder.glob("*.xmp") if "Ada" in names_in(path.read_bytes())) == sidecars
    corrected = (folder / "a.xmp").read_bytes().replace(b'"Ada"', b'"Eve"')
    (folder / "a.xmp").write_bytes(corrected)
    assert scan(workspace)[0].names == ("Eve",)


def test_a_jpeg_that_comes_after_its_raw_file_takes_its_place_and_its_names(workspace, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    shutil.copy(CASES / "raw-plus-jpeg-names/a.nef", folder)
    scan(workspace, folder)
    people.name_faces(workspace, [1], "Ada")
    shutil.copy(CASES / "raw-plus-jpeg-names/a.jpg", folder)
    scan(workspace)
    assert (
        [photo.paths for photo in find(workspace)]
        == [photo.paths for photo in find(workspace, "Ada")]
        == [[folder / "a.jpg"]]
    )
