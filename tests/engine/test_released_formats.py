"""What a released FaceLens stored opens whole. The scripts in `released` say what is in each file."""

import json
import lzma
import sqlite3
from contextlib import closing
from datetime import date, time

import pytest

import facelens
from facelens.errors import LibraryError
from facelens.library.crops import load_crops
from facelens.library.database import empty_database
from facelens.library.erased import erased_name
from facelens.library.formats import FORMAT_VERSION
from facelens.workflows import people
from facelens.workflows.backup import backup, restore
from facelens.workflows.identify import identify
from facelens.workflows.records import Freshness, Kind
from facelens.workflows.register import register
from facelens.workflows.review import label_audit, piles
from facelens.workflows.sightings import sightings
from facelens.workflows.train import saved_models
from facelens.workflows.workspace import Workspace
from tests.engine.released.snapshot import snapshot
from tests.support.data import RELEASED
from tests.support.library import contents, counts, query
from tests.support.mishaps import disk_full_at, killed_at_random

BACKUP = lzma.decompress((RELEASED / "format_1.facelens.xz").read_bytes())
PEOPLE = {"Ada Quill": 2, "Bob": 3}
SCHEMA = "SELECT type, name, sql FROM sqlite_master ORDER BY name"


@pytest.fixture
def released(tmp_path, dlib_models):
    (tmp_path / "library").mkdir()
    # A backup is the library's file and a checksum.
    (tmp_path / "library/library.sqlite3").write_bytes(BACKUP[:-48])
    (tmp_path / "backup").write_bytes(BACKUP)
    return Workspace(tmp_path / "library", dlib_models)


@pytest.fixture(params=["opened", "restored"])
def format_2(request, tmp_path, dlib_models):
    saved = lzma.decompress((RELEASED / "format_2.facelens.xz").read_bytes())
    workspace = Workspace(tmp_path / "library", dlib_models)
    if request.param == "opened":
        workspace.library.folder.mkdir()
        workspace.library.path.write_bytes(saved[:-48])
    else:
        (tmp_path / "backup").write_bytes(saved)
        restore(workspace, tmp_path / "backup")
    return workspace


def tables(path):
    with closing(sqlite3.connect(path)) as db:
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: db.execute(f"SELECT * FROM {name}").fetchall() for name in names}


def test_migrating_gives_a_new_librarys_tables(released):
    assert counts(released) == PEOPLE
    assert query(released, "PRAGMA user_version") == [(FORMAT_VERSION,)]
    with closing(empty_database()) as new:
        assert query(released, SCHEMA) == new.execute(SCHEMA).fetchall()


def test_the_person_who_erased_name_leaves_their_neighbours_crop(released):
    before = tables(released.library.path)["crops"]
    with released.library.read() as db:
        assert erased_name(db, "Zenobia")
        after = load_crops(db, [row[0] for row in before])
    (changed,) = [after[face].unpack() for face, *_, jpeg in before if after[face].jpeg != jpeg]
    middle = round(changed.detection.centre[1])
    assert changed.image[middle - 10 : middle + 10, :20].std() < 2


@pytest.mark.parametrize("restored", [False, True])
def test_everything_in_it_still_works(released, tmp_path, orl, restored):
    if restored:
        released.library.path.unlink()
        restore(released, tmp_path / "backup")
    assert identify(released, orl / "s5/4.pgm")[0].faces[0].name == "Bob"
    assert saved_models(released)[0].outdated is None
    assert identify(released, orl / "s2/1.pgm", "pca-scg")[0].faces[0].verdict.candidates[0].name == "Ada Quill"
    assert [each.present for each in register(released)[date(2026, 3, 2)]] == [True, True]
    former = "SELECT people.name, former_names.name FROM former_names JOIN people ON people.id = person_id ORDER BY 1"
    assert query(released, former) == [("Ada Quill", "Ada Qill"), ("Bob", "Bobby")]
    assert people.redo(released) == "Keep Ada Quill and Bob apart"
    assert [people.undo(released).split()[0] for _ in range(4)] == ["Keep", "Reject", "Merge", "Rename"]
    assert counts(released) == {"Ada Qill": 2, "Bob": 2, "Bobby": 1}
    backup(released, tmp_path / "backup")


def test_a_killed_migration_leaves_the_old_library_or_the_new(released):
    before, seen = tables(released.library.path), set()
    for _ in killed_at_random(released, "people.people(workspace)", times=8):
        found = tables(released.library.path)
        seen.add("old" if found == before else "new")
        assert found == before or "file_names" in found
        assert counts(released) == PEOPLE
        contents(released)
    assert seen == {"old", "new"}


def test_a_library_that_cannot_be_migrated_can_still_be_read_and_backed_up(released, tmp_path):
    before = released.library.path.read_bytes()
    with disk_full_at(len(before)):
        assert counts(released) == PEOPLE
        with pytest.raises(LibraryError, match="disk is full"):
            people.rename(released, "Bob", "Rob")
    backup(released, tmp_path / "backup")
    assert counts(released) == PEOPLE
    people.rename(released, "Bob", "Rob")
    assert "Rob" in counts(released)


def test_format_2_shows_what_its_release_showed_after_each_undo_and_redo(format_2):
    states = json.loads((RELEASED / "format_2.json").read_text())
    assert len(states) > 25
    for expected in states:
        move = expected.pop("move")
        assert (move and getattr(people, move)(format_2)) == expected.pop("title")
        assert snapshot(format_2) == expected
    assert people.history(format_2).undo is None
    while people.history(format_2).redo:
        people.redo(format_2)
    assert snapshot(format_2) == states[3]
    contents(format_2)


def test_format_2_keeps_its_answers_erasures_pictures_and_model(format_2, orl):
    with format_2.library.read() as db:
        assert erased_name(db, "zenobia")
    kept = ("rejections", "different_people", "erased_boxes", "hidden_path_parts", "file_names", "former_names")
    assert all(query(format_2, f"SELECT 1 FROM {table}") for table in kept)
    assert {Kind.IGNORED, Kind.LONE} <= {pile.kind for pile in piles(format_2, Freshness.STORED)}
    assert next(each for each in people.people(format_2) if each.name == "Bob").portrait == 4
    assert sightings(format_2, date(2026, 3, 2), "Bob")[0].thumbnail
    assert saved_models(format_2)[0].outdated is None
    assert identify(format_2, orl / "s5/1.pgm", "pca-scg")[0].faces[0].verdict.candidates[0].name == "Bob"


def test_two_people_whose_names_differ_only_in_case_are_kept_and_offered_for_merging(format_2):
    assert [len(people.faces_of(format_2, name)) for name in ("Ada Quill", "ada quill")] == [2, 1]
    with pytest.raises(LibraryError, match="could be"):
        people.faces_of(format_2, "ADA QUILL")
    (pile,) = [pile for pile in label_audit(format_2) if pile.kind is Kind.DUPLICATE]
    people.merge(format_2, pile.name, pile.other)
    assert len(people.faces_of(format_2, "ADA QUILL")) == 3


def test_a_sheet_from_before_the_doors_spans_keeps_its_absences_under_a_timetable(format_2):
    facelens.put_members(format_2, "Juniors", [facelens.Member("Never")])
    facelens.add_weekly(format_2, "Juniors", [0], time(9), time(10))
    statuses = {each.name: each.status for each in register(format_2, members="Juniors")[date(2026, 3, 2)]}
    assert [statuses[name] for name in ("Bob", "Dee", "Never")] == ["present", "present", "absent"]
