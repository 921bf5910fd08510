"""What stays in the library's file of rows that were deleted."""

import os
import random
import sqlite3
from contextlib import closing

import pytest

from facelens.errors import DamagedLibrary
from tests.support.library import add_unnamed, contents, every_byte, made_up_face


def add_and_delete_people(workspace):
    """Enough of them that SQLite moves rows between pages. Returns the names that are gone."""
    chance = random.Random(0)
    names = [chance.randbytes(chance.randrange(8, 90)).hex() for _ in range(3000)]
    gone = chance.sample(names, 2000)
    with workspace.library.write() as db:
        db.executemany("INSERT INTO people (name, name_key, near_key) VALUES (?1, '', '')", zip(names))
        db.executemany("DELETE FROM people WHERE name = ?", zip(gone))
    return gone


def traces(workspace, names):
    left = every_byte(workspace.library.folder)
    return [name for name in names if name[:16].encode() in left or name[-16:].encode() in left]


def test_compacting_removes_the_copies_of_rows_that_moved_and_changes_no_other(workspace):
    add_unnamed(workspace, [made_up_face()] * 50)
    gone = add_and_delete_people(workspace)
    before = contents(workspace)
    assert traces(workspace, gone)
    workspace.library.compact()
    assert not traces(workspace, gone)
    assert sorted(contents(workspace)) == sorted(before)


@pytest.mark.parametrize("setting", ["journal_mode = WAL", "page_size = 512", "page_size = 65536", "auto_vacuum = 2"])
def test_compacting_reaches_what_another_tool_left_behind(workspace, setting):
    add_unnamed(workspace, [made_up_face()] * 50)
    with closing(sqlite3.connect(workspace.library.path, isolation_level=None)) as db:
        db.executescript(f"PRAGMA {setting}; VACUUM; PRAGMA secure_delete = OFF")
        db.execute("UPDATE crops SET jpeg = ? WHERE face_id % 9 = 0", (b"Zenobia" * 30_000,))
        db.execute("UPDATE crops SET jpeg = 'Zenobia' WHERE face_id % 9 = 1")
        db.execute("DELETE FROM crops WHERE face_id % 9 < 2")
    before = contents(workspace)
    assert b"Zenobia" in every_byte(workspace.library.folder)
    workspace.library.compact()
    assert b"Zenobia" not in every_byte(workspace.library.folder)
    assert sorted(contents(workspace)) == sorted(before)


def test_a_damaged_library_is_not_compacted(workspace):
    add_and_delete_people(workspace)
    with workspace.library.path.open("r+b") as file:
        file.seek(-50 * 4096, os.SEEK_END)
        file.write(b"\x02" * 20 * 4096)
    before = workspace.library.path.read_bytes()
    with pytest.raises(DamagedLibrary):
        workspace.library.compact()
    assert workspace.library.path.read_bytes() == before
