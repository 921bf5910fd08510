"""Whatever happens to the process or the disk, the library is whole and holds what was reported as stored."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

import pytest

from facelens.errors import Cancelled, DamagedLibrary, LibraryError, UsageError
from facelens.library.database import read_only_uri
from facelens.workflows import people
from facelens.workflows.backup import backup, restore
from facelens.workflows.enroll import enroll
from facelens.workflows.workspace import Workspace
from tests.support.library import add_unnamed, contents, copy_photos, counts, made_up_face, query
from tests.support.mishaps import disk_full_at, killed_at_random
from tests.support.platforms import POSIX, needs_posix


@pytest.fixture
def filled(workspace):
    faces = add_unnamed(workspace, [made_up_face()] * 400)
    people.name_faces(workspace, faces[:300], "Ada")
    people.name_faces(workspace, faces[300:], "Bob")
    return workspace


@pytest.mark.parametrize("call", ["enroll.enroll(workspace, {0!r}, 'Cy')", "list(scan.scan_each(workspace, {0!r}))"])
def test_a_killed_import_leaves_whole_faces_and_is_finished_by_the_next(workspace, orl, tmp_path, call):
    enroll(workspace, orl / "s1/1.pgm", "Ada")
    photos = copy_photos(orl, tmp_path / "photos", [3], [1, 2, 3])
    for _ in killed_at_random(workspace, call.format(str(photos)), times=3):
        contents(workspace)
        assert query(workspace, "SELECT id FROM faces") == query(workspace, "SELECT face_id FROM crops")
        enroll(workspace, photos, "Cy")
        assert counts(workspace) == {"Ada": 1, "Cy": 3}
        assert query(workspace, "SELECT count(*) FROM faces") == [(4,)]


def test_a_killed_merge_happens_wholly_or_not_at_all(filled):
    seen = [
        (counts(filled), contents(filled))[0]
        for _ in killed_at_random(filled, "people.merge(workspace, ['Ada'], 'Bob')")
    ]
    assert seen == [{"Bob": 400}] + [{"Ada": 300, "Bob": 100}] * 5


def test_killed_re_embedding_is_finished_later(workspace, orl, tmp_path):
    enroll(workspace, copy_photos(orl, tmp_path / "photos", [1], [1, 2, 3]), "Ada")
    (tmp_path / "built-in").mkdir()
    other = Workspace(workspace.library.folder, tmp_path / "built-in")
    for _ in killed_at_random(other, "workspace.index.gallery(workspace.method())", times=4):
        contents(other)
        other.index.clear()
        assert len(other.index.gallery(other.method()).features) == 3


@pytest.mark.parametrize("damaged", [False, True])
def test_a_killed_restore_leaves_the_old_library_or_the_new(filled, tmp_path, damaged):
    with filled.library.write() as db:
        db.execute("UPDATE crops SET jpeg = zeroblob(20000)")
    backup(filled, tmp_path / "backup")
    people.rename(filled, "Ada", "Eve")
    if damaged:
        os.truncate(filled.library.path, 50_000)
    # Being killed while pages are copied, and at any statement.
    action = f"backup.restore(workspace, {str(tmp_path / 'backup')!r}, lambda step: [tick() for _ in range(200)])"
    seen = set()
    for _ in killed_at_random(filled, action):
        if filled.library.path.stat().st_size == 50_000:
            seen.add("old")
        else:
            filled.library.verify()
            seen.add({("Bob", "Eve"): "old", ("Ada", "Bob"): "new"}[tuple(counts(filled))])
    assert seen == {"old", "new"}


def test_a_full_disk_loses_nothing(workspace, orl, tmp_path):
    enroll(workspace, orl / "s1/1.pgm", "Ada")
    backup(workspace, tmp_path / "backup")
    before, saved = contents(workspace), (tmp_path / "backup").read_bytes()
    with disk_full_at(0):
        assert counts(workspace) == {"Ada": 1}
    with disk_full_at(40_000), pytest.raises(LibraryError, match="disk is full"):
        enroll(workspace, orl / "s2", "Bob")
    with disk_full_at(len(saved) // 2), pytest.raises(LibraryError, match="could not be written"):
        backup(workspace, tmp_path / "backup")
    with disk_full_at(len(saved) // 2), pytest.raises(LibraryError, match="disk is full"):
        restore(workspace, tmp_path / "backup")
    assert contents(workspace) == before
    assert (tmp_path / "backup").read_bytes() == saved
    assert sorted(path.name for path in tmp_path.iterdir()) == ["backup", "library"]


@needs_posix
def test_a_read_only_folder_can_be_read_and_refuses_changes(filled):
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        folder = shutil.copytree(filled.library.folder, Path(scratch, "library"))
        locked, user = Workspace(folder), os.geteuid()
        locked.library.path.chmod(0o444)
        folder.chmod(0o555)
        # Root may write anywhere.
        os.seteuid(user or 65534)
        try:
            assert counts(locked) == {"Ada": 300, "Bob": 100}
            with pytest.raises(LibraryError, match="read-only"):
                people.rename(locked, "Ada", "Eve")
            with pytest.raises(LibraryError, match="Permission denied"):
                people.name_faces(Workspace(folder / "new"), [1], "Eve")
        finally:
            os.seteuid(user)
        assert locked.library.path.read_bytes() == filled.library.path.read_bytes()


def test_two_processes_writing_lose_nothing(workspace):
    faces = add_unnamed(workspace, [made_up_face()] * 60)
    script = """
import sys
from facelens.workflows import people, workspace
print(flush=True)
for face in range(1, 61, 2):
    people.name_faces(workspace.Workspace(sys.argv[1]), [face], "Shared" if face % 3 else f"Odd {face}")
"""
    with subprocess.Popen([sys.executable, "-c", script, workspace.library.folder], stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        for face in faces[1::2]:
            people.name_faces(workspace, [face], "Shared" if face % 3 else f"Even {face}")
            time.sleep(0.002)
    assert other.returncode == 0
    found = counts(workspace)
    assert (found["Shared"], len(found)) == (40, 21)


@pytest.mark.parametrize("kept", [0, 1, 100, 8192, -4096, -1])
def test_a_truncated_library_is_refused_with_the_way_to_restore(filled, tmp_path, kept):
    backup(filled, tmp_path / "backup")
    cut = filled.library.path.read_bytes()[:kept]
    filled.library.path.write_bytes(cut)
    reopened = Workspace(filled.library.folder)
    for action in (people.people, people.undo, lambda workspace: backup(workspace, tmp_path / "backup")):
        with pytest.raises(DamagedLibrary, match="facelens restore"):
            action(reopened)
    assert filled.library.path.read_bytes() == cut
    restore(reopened, tmp_path / "backup")
    assert counts(reopened) == {"Ada": 300, "Bob": 100}
    assert filled.library.path.stat().st_mode & 0o077 == 0 or not POSIX


@pytest.mark.parametrize(("pragma", "said"), [("user_version = 99", "newer"), ("application_id = 7", "not a FaceLens")])
def test_a_newer_or_foreign_file_is_refused_untouched(filled, tmp_path, pragma, said):
    backup(filled, tmp_path / "backup")
    with closing(sqlite3.connect(filled.library.path)) as db:
        db.execute(f"PRAGMA {pragma}")
    before = filled.library.path.read_bytes()
    for action in (people.people, people.undo, lambda workspace: restore(workspace, tmp_path / "backup")):
        with pytest.raises(LibraryError, match=said):
            action(Workspace(filled.library.folder))
    assert filled.library.path.read_bytes() == before


@needs_posix
def test_only_the_owner_can_read_the_library_and_its_backups(filled, tmp_path):
    backup(filled, tmp_path / "backup")
    for path in (filled.library.folder, filled.library.path, tmp_path / "backup"):
        assert path.stat().st_mode & 0o077 == 0


def test_reading_creates_nothing(workspace):
    assert people.people(workspace) == []
    with pytest.raises(LibraryError):
        people.undo(workspace)
    assert not workspace.library.folder.exists()


def test_a_backup_replaces_no_other_file(filled, orl, tmp_path):
    photo = Path(shutil.copy(orl / "s1/1.pgm", tmp_path))
    for target in (photo, filled.library.path):
        before = target.read_bytes()
        with pytest.raises(UsageError, match="not a FaceLens backup"):
            backup(filled, target)
        assert target.read_bytes() == before


def test_a_backup_replaces_only_its_own_librarys(filled, tmp_path):
    backup(filled, tmp_path / "backup")
    restore(moved := Workspace(tmp_path / "new computer"), tmp_path / "backup")
    backup(moved, tmp_path / "backup")
    saved = (tmp_path / "backup").read_bytes()
    filled.library.path.unlink()
    with pytest.raises(LibraryError, match="no library"):
        backup(filled, tmp_path / "backup")
    add_unnamed(filled, [made_up_face()])
    with pytest.raises(UsageError, match="another library"):
        backup(filled, tmp_path / "backup")
    assert (tmp_path / "backup").read_bytes() == saved


def test_a_killed_backups_copy_goes_when_the_library_is_next_used(filled, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    script = """
import os, sys, facelens
facelens.backup(facelens.Workspace(sys.argv[1]), sys.argv[2], lambda step: step.total and os.kill(os.getpid(), 9))
"""
    subprocess.run([sys.executable, "-c", script, filled.library.folder, drive / "backup"], check=False)
    assert len(list(drive.iterdir())) == 1
    people.people(filled)
    assert list(drive.iterdir()) == []
    backup(filled, drive / "backup", lambda step: people.people(Workspace(filled.library.folder)))
    assert list(drive.iterdir()) == [drive / "backup"]


def test_a_backup_on_a_network_share_is_not_taken_for_a_host():
    address = urlsplit(read_only_uri(PureWindowsPath(r"\\nas\share\a #1.facelens")))
    assert (address.netloc, unquote(address.path)) == ("", r"\\nas\share\a #1.facelens")


@needs_posix
def test_a_backup_follows_a_link_and_replaces_no_device(filled, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "on another drive")
    backup(filled, tmp_path / "link")
    restore(filled, tmp_path / "on another drive")
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UsageError, match="not a FaceLens backup"):
        backup(filled, tmp_path / "pipe")


@pytest.mark.parametrize("action", [backup, restore])
def test_a_backup_in_a_missing_folder_is_explained(filled, tmp_path, action):
    with pytest.raises(LibraryError, match=r"unplugged.*(No such file|not found|cannot find)"):
        action(filled, tmp_path / "unplugged/backup")


def test_a_cancelled_restore_changes_nothing(filled, tmp_path):
    with filled.library.write() as db:
        db.execute("UPDATE crops SET jpeg = zeroblob(10000)")
    backup(filled, tmp_path / "a #1%3F.facelens")
    people.rename(filled, "Ada", "Eve")

    def cancel(step):
        if step.stage == "Restoring":
            raise Cancelled

    with pytest.raises(Cancelled):
        restore(filled, tmp_path / "a #1%3F.facelens", cancel)
    assert counts(filled) == {"Bob": 100, "Eve": 300}


def test_nobody_waits_for_a_backup_or_for_a_writer(filled, tmp_path, monkeypatch):
    with filled.library.write() as db:
        db.execute("UPDATE crops SET jpeg = zeroblob(10000)")
    monkeypatch.setattr("facelens.library.database._WAIT_SECONDS", 0)

    def edit_and_read(step):
        if step.stage == "Backing up" and "Ada" in counts(filled):
            people.rename(filled, "Ada", "Eve")
            with filled.library.write() as db:
                db.execute("UPDATE crops SET jpeg = zeroblob(20000)")
                assert counts(filled) == {"Bob": 100, "Eve": 300}

    backup(filled, tmp_path / "backup", edit_and_read)
    assert "Eve" in counts(filled)
    restore(filled, tmp_path / "backup")
    assert counts(filled) == {"Ada": 300, "Bob": 100}
