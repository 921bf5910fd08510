"""Automatic names, folders that change, search by face, and copies to share."""

import shutil
from pathlib import Path

import pytest
from PIL import Image

import facelens
from facelens.vision.photos import read_photo
from facelens.workflows.export import write_sidecars
from facelens.workflows.records import automatic_apart
from facelens.workflows.review import piles
from tests.support.library import copy_photos, counts, query, side_by_side


@pytest.fixture
def archive(workspace, orl, tmp_path):
    """Ann is enrolled. The scanned folder has two more of her, and two of somebody else."""
    facelens.enroll(workspace, copy_photos(orl, tmp_path / "ann", [22], [1, 2, 3]), "Ann")
    facelens.scan(workspace, folder := copy_photos(orl, tmp_path / "photos", [22, 30], [5, 6]))
    return folder


def found(cli, *arguments):
    return {Path(line["path"]).name: line for line in cli("find", *arguments, "--json").lines}


def test_an_automatic_name_counts_in_find_and_nowhere_else_until_confirmed(cli, workspace, archive):
    assert [name for name, line in found(cli, "Ann").items() if not line["confirmed"]] == ["s22-5.pgm", "s22-6.pgm"]
    assert counts(workspace) == {"Ann": 3}
    assert len(workspace.index.fitted()[1].ids) == 3
    assert [each for each in write_sidecars(workspace) if each.photo.parent == archive] == []
    assert [pile.name for pile in automatic_apart(piles(workspace)) if pile.one_person and not pile.automatic] == [None]
    first, _ = sorted(next(pile for pile in piles(workspace) if pile.name).automatic)
    cli("reject", "Ann", first)
    assert "s22-5.pgm" not in found(cli, "Ann")
    cli("confirm", "--all")
    assert (found(cli, "Ann")["s22-6.pgm"]["confirmed"], counts(workspace)) == (True, {"Ann": 4})


def test_someone_enrolled_later_is_found_in_earlier_photos(cli, workspace, archive, orl):
    facelens.enroll(workspace, [orl / "s30" / f"{n}.pgm" for n in (1, 2, 3)], "Bob")
    assert {"s30-5.pgm", "s30-6.pgm"} < set(found(cli, "Bob"))


def test_a_deleted_photo_is_missing_but_an_unplugged_drive_is_not(cli, workspace, archive, tmp_path):
    cli("confirm", "Ann")
    archive.rename(tmp_path / "away")
    archive.mkdir()
    facelens.scan(workspace)
    assert (facelens.missing(workspace), facelens.folders(workspace)[0].present) == ([], False)
    archive.rmdir()
    (tmp_path / "away").rename(archive)
    for name in ("s22-5.pgm", "s30-5.pgm"):
        (archive / name).unlink()
    assert "2 photos are missing" in cli("scan").err
    assert found(cli, "Ann")["s22-5.pgm"]["missing"]
    cli("missing", "--clear")
    assert {"s22-5.pgm", "s30-5.pgm"}.isdisjoint(found(cli))
    assert (counts(workspace), query(workspace, "SELECT count(*) FROM faces")) == ({"Ann": 5}, [(6,)])


@pytest.mark.parametrize("told", [True, False])
def test_no_dead_path_is_printed_after_a_move(cli, archive, tmp_path, told):
    new = archive.rename(tmp_path / "zz")
    assert cli("folders", "--move", archive, tmp_path / "ann").status == 2
    assert (cli("folders", "--move", archive, new) if told else cli("scan", new)).status == 0
    cli("confirm", "Ann")
    for command in (["find"], ["groups"], ["faces", "Ann"], ["search", new / "s30-5.pgm"]):
        assert f"{archive}/" not in cli(*command, "--json").out


def test_folders_are_excluded_and_removed_without_losing_a_name(cli, workspace, archive, orl):
    private = copy_photos(orl, archive / "private", [31], [1])
    cli("scan")
    assert [line["files"] for line in cli("folders", "--exclude", private, "--json").lines] == [4, 0]
    assert "excluded folders: 1" in cli("scan").out
    assert "s31-1.pgm" not in found(cli)
    cli("folders", "--remove", private)
    cli("scan")
    assert "s31-1.pgm" in found(cli)
    cli("confirm", "Ann")
    assert cli("folders", "--remove", archive, "--json").lines == []
    assert (len(found(cli)), counts(workspace)) == (3, {"Ann": 5})


def test_a_photo_cropped_in_place_keeps_its_people_and_its_date(cli, workspace, orl, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    picture = side_by_side(orl, (1, 1), (2, 1), (3, 1))
    picture.save(path := folder / "a.png")
    facelens.scan(workspace, folder)
    for name, (face,) in zip("ABC", query(workspace, "SELECT id FROM faces ORDER BY x"), strict=True):
        facelens.name_faces(workspace, [face], name)
    cli("date", "1987-06", path)
    facelens.forget(workspace, "C")
    picture.crop((150, 10, 436, 192)).resize((429, 273)).save(path)
    assert facelens.scan(workspace)[0].faces == 0
    assert [(line["path"], line["taken"]) for line in found(cli, "B").values()] == [(str(path), "1987-06-01T00:00:00")]
    assert (found(cli, "A"), counts(workspace)) == ({}, {"A": 1, "B": 1})
    side_by_side(orl, (8, 1), (9, 1)).save(path)
    assert facelens.scan(workspace)[0].faces == 2


def test_a_search_by_date_says_what_it_left_out(cli, archive):
    cli("date", "1999-12-31 23:59", archive / "s22-5.pgm")
    run = cli("find", "Ann", "--from", "1999-01-01", "--json")
    assert (len(run.lines), "4 photos with no date" in run.err) == (1, True)
    cli("undo")
    assert found(cli, "--from", "1999-01-01") == {}
    assert cli("date", "14/06/87", archive / "s22-5.pgm").status == 2


def test_search_finds_a_face_named_or_not(cli, workspace, archive, orl):
    lines = cli("search", orl / "s30" / "1.pgm", "--json").lines
    assert sorted(line["path"][-9:] for line in lines if line["match"]) == ["s30-5.pgm", "s30-6.pgm"]
    assert [line["score"] for line in lines] == sorted((line["score"] for line in lines), reverse=True)
    assert [hit.place.face for hit in facelens.search(workspace, lines[0]["face"]) if hit.match] == [lines[1]["face"]]
    assert {hit.name for hit in facelens.find_more(workspace, "Ann") if hit.automatic} == {"Ann"}
    more = [hit.place.face for hit in facelens.find_more(workspace, "Ann") if hit.match]
    facelens.reject_faces(workspace, more[:1], "Ann")
    assert [line["face"] for line in cli("search", "--name", "Ann", "--json").lines if line["match"]] == more[1:]


def test_copies_blur_everybody_else_even_faces_that_were_never_stored(cli, workspace, orl, tmp_path):
    facelens.enroll(workspace, [orl / "s30" / f"{n}.pgm" for n in (1, 2)], "Bob")
    facelens.enroll(workspace, [orl / "s22" / f"{n}.pgm" for n in (1, 2)], "Ann")
    side_by_side(orl, (22, 3), (30, 3)).save(path := tmp_path / "pair.png")
    original = shutil.copy(path, tmp_path / "original.png")
    facelens.enroll(workspace, path, "Ann")
    copy = found(cli, "Ann", "--export", tmp_path / "out", "--blur-others")["pair.png"]["copy"]
    assert [face.name for face in facelens.identify(workspace, copy)[0].faces if face.name] == ["Ann"]
    assert (read_photo(path).data, dict(Image.open(copy).getexif())) == (original.read_bytes(), {})


def test_a_chosen_portrait_stands_until_undone(cli, workspace, archive):
    best = facelens.people(workspace)[0].portrait
    other = next(line["face"] for line in cli("faces", "Ann", "--json").lines if line["face"] != best)
    cli("portrait", "Ann", other)
    assert facelens.people(workspace)[0].portrait == other
    facelens.undo(workspace)
    assert facelens.people(workspace)[0].portrait == best
