"""What a released FaceLens stored opens whole. `released/make_format_1.py` says what is in the file."""

import lzma
import sqlite3
from contextlib import closing
from datetime import date

import pytest

from facelens.errors import LibraryError
from facelens.library.crops import load_crops
from facelens.library.database import empty_database
from facelens.library.erasure import was_erased
from facelens.library.formats import FORMAT_VERSION
from facelens.workflows import people
from facelens.workflows.backup import backup, restore
from facelens.workflows.identify import identify
from facelens.workflows.register import register
from facelens.workflows.train import saved_models
from facelens.workflows.workspace import Workspace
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


def tables(path):
    with closing(sqlite3.connect(path)) as db:
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: db.execute(f"SELECT * FROM {name}").fetchall() for name in names}


def test_migrating_keeps_every_row_and_gives_a_new_librarys_tables(released):
    before = tables(released.library.path)
    assert counts(released) == PEOPLE
    assert query(released, "PRAGMA user_version") == [(FORMAT_VERSION,)]
    after = tables(released.library.path)
    # Sidecars' stamps are cleared, so that the next scan reads each photo's date.
    before["paths"] = [row[:3] for row in before["paths"]]
    for name in before.keys() - {"crops", "sqlite_sequence"}:
        assert [new[: len(old)] for old, new in zip(before[name], after[name], strict=True)] == before[name]
    with closing(empty_database()) as new:
        assert query(released, SCHEMA) == new.execute(SCHEMA).fetchall()


def test_the_person_who_was_erased_leaves_their_neighbours_crop(released):
    before = tables(released.library.path)["crops"]
    with released.library.read() as db:
        assert was_erased(db, "Zenobia")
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
        assert found == before or "xmp_names" in found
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
