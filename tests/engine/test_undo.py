from datetime import date, datetime

import pytest

from facelens.attendance.sightings import keep_sighting
from facelens.errors import NoStep, UnknownPerson
from facelens.library import history
from facelens.library.sightings import SightingRecord
from facelens.library.thumbnails import Keeping
from facelens.vision.photos import read_photo
from facelens.workflows import people
from facelens.workflows.enroll import enroll, enroll_faces
from facelens.workflows.register import clear_register, register, tick
from facelens.workflows.scan import scan
from facelens.workflows.sightings import assign_sighting, keep_pictures, sightings
from tests.support.library import add_unnamed, copy_photos, counts, every_byte, made_up_face, query


def test_an_import_of_many_transactions_is_one_step(workspace, orl, tmp_path, monkeypatch):
    monkeypatch.setattr("facelens.archive.batching._COMMIT_SECONDS", -1)
    enroll(workspace, copy_photos(orl, tmp_path / "ada", [1], [1, 2, 3]), "Ada")
    assert people.undo(workspace) == "Add photos"
    assert counts(workspace) == {}
    people.redo(workspace)
    assert counts(workspace) == {"Ada": 3}


def test_an_undone_enrolment_is_gone_once_it_cannot_be_redone(workspace, orl):
    enroll(workspace, orl / "s1/1.pgm", "Ada Lovelace")
    people.undo(workspace)
    enroll(workspace, orl / "s2/1.pgm", "Bob")
    assert query(workspace, "SELECT (SELECT count(*) FROM crops), (SELECT count(*) FROM paths)") == [(1, 1)]
    assert query(workspace, "SELECT name FROM people") == [("Bob",)]


def test_a_scanned_face_stays_unnamed_when_its_enrolment_is_undone(workspace, orl):
    enroll(workspace, orl / "s1/1.pgm", "Ada")
    scan(workspace, orl / "s1/1.pgm")
    people.undo(workspace)
    assert query(workspace, "SELECT status FROM faces_with_answers") == [("unnamed",)]


def test_a_correction_drops_the_mistyped_name_and_can_be_undone(workspace, orl, orl_face):
    shot = [(read_photo(orl / "s1/1.pgm"), orl_face(1, 1))]
    enroll_faces(workspace, "Aad", shot)
    enroll_faces(workspace, "Ada", shot)
    assert counts(workspace) == {"Ada": 1}
    people.undo(workspace)
    assert counts(workspace) == {"Aad": 1}


def test_sightings_follow_a_merge_and_its_undoing(workspace):
    for face, name in zip(add_unnamed(workspace, [made_up_face()] * 2), "AB", strict=True):
        people.name_faces(workspace, [face], name)
    with workspace.library.write() as db:
        db.execute("INSERT INTO sightings (person_id, started, ended, score, place) VALUES (1, '', '', 1, '')")
    seen = "SELECT name FROM sightings JOIN people ON people.id = person_id"
    people.merge(workspace, ["A"], "B")
    assert query(workspace, seen) == [("B",)]
    people.undo(workspace)
    assert query(workspace, seen) == [("A",)]


def test_a_merge_that_fails_half_way_changes_nothing(workspace):
    for face, name in zip(add_unnamed(workspace, [made_up_face()] * 2), "AB", strict=True):
        people.name_faces(workspace, [face], name)
    with pytest.raises(UnknownPerson):
        people.merge(workspace, ["A", "Nobody"], "B")
    assert counts(workspace) == {"A": 1, "B": 1}


def test_only_the_latest_steps_are_kept(workspace, monkeypatch):
    monkeypatch.setattr(history, "KEPT_STEPS", 2)
    people.name_faces(workspace, add_unnamed(workspace, [made_up_face()]), "A")
    for old, new in ("AB", "BC"):
        people.rename(workspace, old, new)
    people.undo(workspace)
    people.undo(workspace)
    with pytest.raises(NoStep):
        people.undo(workspace)
    assert counts(workspace) == {"A": 1}


def test_an_undone_answer_gives_a_sighting_its_picture_back_until_that_expires(workspace):
    people.name_faces(workspace, add_unnamed(workspace, [made_up_face()]), "Ada")
    with workspace.library.write() as db:
        keep_sighting(db, None, SightingRecord("Ada", datetime.now(), datetime.now(), 0.7, "Door", b"picture"))
    assign_sighting(workspace, 1, None)
    assert query(workspace, "SELECT jpeg FROM sighting_thumbnails") == []
    people.undo(workspace)
    assert query(workspace, "SELECT jpeg FROM sighting_thumbnails") == [(b"picture",)]
    people.redo(workspace)
    keep_pictures(workspace, Keeping(0, False))
    assert b"picture".hex().upper().encode() not in every_byte(workspace.library.folder)


def test_someone_whose_enrolment_is_undone_was_still_seen_and_is_again_after_redo(workspace):
    people.name_faces(workspace, add_unnamed(workspace, [made_up_face()]), "Ada")
    with workspace.library.write() as db:
        keep_sighting(db, None, SightingRecord("Ada", datetime.now(), datetime.now(), 0.7, "Door", b"picture"))
    for step, expected in ((people.undo, (None, None)), (people.redo, ("Ada", b"picture"))):
        step(workspace)
        assert [(each.name, each.thumbnail) for each in sightings(workspace, date.min, last=date.max)] == [expected]


def test_days_that_were_cleared_do_not_come_back(workspace):
    people.name_faces(workspace, add_unnamed(workspace, [made_up_face()]), "Ada")
    for present in (True, False):
        tick(workspace, "Ada", date(2026, 3, 2), present)
    clear_register(workspace)
    people.undo(workspace)
    assert register(workspace) == {}
