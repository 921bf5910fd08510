import tempfile
from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from facelens.library import history
from facelens.library.history import NoStep
from facelens.library.people import NameTaken, UnknownPerson
from facelens.names import clean_name
from facelens.vision.photos import read_photo
from facelens.workflows import people
from facelens.workflows.backup import backup, restore
from facelens.workflows.enroll import enroll, enroll_faces
from facelens.workflows.scan import scan
from facelens.workflows.workspace import Workspace
from tests.support.library import add_unnamed, copy_photos, counts, every_byte, made_up_face, query

NAMES = ["<b>O'Neil</b>", "=1+1", "../x", "李雷", "Jos\u00e9", "Jose\u0301"]
names = st.sampled_from(NAMES)
choices = st.sets(st.integers(1, 6), min_size=1, max_size=3)


class EditsAgainstAModel(RuleBasedStateMachine):
    """The model is a few plain sets, and its history is a stack of copies."""

    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.reopen()
        faces = add_unnamed(self.workspace, [made_up_face()] * 6)
        self.now = {"people": set(), "faces": dict.fromkeys(faces, (None, "unnamed")), "rejected": set()}
        self.undone, self.done, self.saved = [], [], None

    def teardown(self):
        self.scratch.cleanup()

    def step_from(self, before, even_if_unchanged=False):
        if before != self.now or even_if_unchanged:
            self.done.append(before)
            self.undone = []

    def someone(self, data):
        return data.draw(st.sampled_from(sorted(self.now["people"])))

    def pass_on(self, old, new):
        now = self.now
        now["people"] = now["people"] - {old} | {new}
        now["faces"] = {face: (new if name == old else name, status) for face, (name, status) in now["faces"].items()}
        now["rejected"] = {(face, new if name == old else name) for face, name in now["rejected"]}

    @rule()
    def reopen(self):
        self.workspace = Workspace(Path(self.scratch.name, "library"), self.scratch.name)

    @rule(faces=choices, name=names)
    def name(self, faces, name):
        before, now, faces = deepcopy(self.now), self.now, sorted(faces & set(self.now["faces"]))
        people.name_faces(self.workspace, faces, name)
        owners = {now["faces"][face][0] for face in faces}
        now["faces"] |= dict.fromkeys(faces, (clean_name(name), "enrolled"))
        emptied = owners - {owner for owner, _ in now["faces"].values()}
        now["people"] = (now["people"] | ({clean_name(name)} if faces else set())) - emptied
        now["rejected"] = {pair for pair in now["rejected"] if pair[1] not in emptied}
        self.step_from(before)

    @precondition(lambda self: self.now["people"])
    @rule(data=st.data(), faces=choices)
    def reject(self, data, faces):
        before, name, faces = deepcopy(self.now), self.someone(data), sorted(faces & set(self.now["faces"]))
        people.reject_faces(self.workspace, faces, name)
        self.now["rejected"] |= {(face, name) for face in faces}
        self.now["faces"] |= {
            face: (None, "unnamed") for face in faces if self.now["faces"][face] == (name, "enrolled")
        }
        self.step_from(before, even_if_unchanged=bool(faces))

    @rule(faces=choices)
    def ignore(self, faces):
        before = deepcopy(self.now)
        people.remove_faces(self.workspace, sorted(faces))
        self.now["faces"] |= {face: (name, "ignored") for face, (name, _) in self.now["faces"].items() if face in faces}
        self.step_from(before)

    @precondition(lambda self: self.now["people"])
    @rule(data=st.data(), new=names)
    def rename_or_merge(self, data, new):
        before, old = deepcopy(self.now), self.someone(data)
        if clean_name(new) in self.now["people"] - {old}:
            with pytest.raises(NameTaken):
                people.rename(self.workspace, old, new)
            people.merge(self.workspace, old, new)
        else:
            people.rename(self.workspace, old, new)
        self.pass_on(old, clean_name(new))
        self.step_from(before)

    @precondition(lambda self: len(self.now["people"]) > 2)
    @rule(data=st.data())
    def erase(self, data):
        name, now = self.someone(data), self.now
        people.erase_person(self.workspace.library, name)
        now["people"].remove(name)
        now["faces"] = {face: held for face, held in now["faces"].items() if held[0] != name}
        now["rejected"] = {pair for pair in now["rejected"] if pair[0] in now["faces"] and pair[1] != name}
        self.done, self.undone = [], []
        assert name.encode() not in every_byte(self.workspace.library.folder)

    @rule(steps=st.lists(st.sampled_from([people.undo, people.undo, people.redo]), min_size=1, max_size=3))
    def travel(self, steps):
        for step in steps:
            source, target = (self.done, self.undone) if step is people.undo else (self.undone, self.done)
            if source:
                step(self.workspace)
                target.append(self.now)
                self.now = source.pop()
            else:
                with pytest.raises(NoStep):
                    step(self.workspace)

    @rule()
    def back_up_or_restore(self):
        file = Path(self.scratch.name, "backup.facelens")
        if self.saved:
            restore(self.workspace, file)
            (self.now, self.done, self.undone), self.saved = self.saved, None
        else:
            backup(self.workspace, file)
            self.saved = deepcopy((self.now, self.done, self.undone))

    @invariant()
    def library_equals_model(self):
        faces = query(
            self.workspace, "SELECT faces.id, name, status FROM faces LEFT JOIN people ON people.id = person_id"
        )
        rejected = "SELECT face_id, name FROM rejections JOIN people ON people.id = person_id AND name NOT NULL"
        assert {face: (name, status) for face, name, status in faces} == self.now["faces"]
        assert {person.name for person in people.people(self.workspace)} == self.now["people"]
        assert set(query(self.workspace, rejected)) == self.now["rejected"]


TestEditsAgainstAModel = EditsAgainstAModel.TestCase
TestEditsAgainstAModel.settings = settings(max_examples=12, stateful_step_count=30)


def test_an_import_of_many_transactions_is_one_step(workspace, orl, tmp_path, monkeypatch):
    monkeypatch.setattr("facelens.workflows.enroll._COMMIT_SECONDS", -1)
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
    assert query(workspace, "SELECT status FROM faces") == [("unnamed",)]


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
