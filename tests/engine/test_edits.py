"""Every edit, in any order: its undo leaves the user's tables as they were, and its redo as it left them."""

import inspect
import pkgutil
import re
import tempfile
from collections import Counter
from copy import deepcopy
from datetime import date, datetime, time, timedelta
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

import facelens.workflows
from facelens.attendance.sightings import keep_sighting
from facelens.errors import NameTaken, NoStep
from facelens.library.members import Member
from facelens.library.sightings import SightingRecord
from facelens.vision.faces import whole_frame
from facelens.vision.photos import Photo, encode_jpeg
from facelens.workflows import enroll, erase, find, members, people, register, sightings, timetables
from facelens.workflows.backup import backup, restore
from facelens.workflows.workspace import Workspace
from tests.support.library import add_unnamed, every_byte, made_up_face, query

names = st.sampled_from(["<b>O'Neil</b>", "=1+1", "../x", "李雷", "Jos\u00e9 Quill", "Zenobia"])
choices = st.sets(st.integers(1, 6), min_size=1, max_size=3).map(sorted)
days = st.sampled_from([date.today(), date.today() - timedelta(1)])
titles = st.sampled_from(["Juniors", "Seniors"])
anybody = precondition(lambda machine: machine.everybody)

# Any other table holds answers. Those of `photos` are compared apart.
NO_ANSWERS = {"state", "steps", "changes", "sqlite_sequence", "groups", "suggestions", "stranger_scores"}
NO_ANSWERS |= {"photos", "paths", "contents", "signatures", "faces", "crops", "features", "feature_keys"}
PICTURE = Photo.from_pixels(np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8))
FIRED = Counter()


class Edits(RuleBasedStateMachine):
    """`faces` is a plain model of the names. `done` and `undone` hold it, with the answers, for each step."""

    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.workspace = Workspace(self.folder / "library", self.folder)
        self.faces = dict.fromkeys(add_unnamed(self.workspace, [made_up_face()] * 6), (None, "unnamed"))
        people.name_faces(self.workspace, [1], "Zenobia")
        people.name_faces(self.workspace, [2], "李雷")
        self.faces |= {1: ("Zenobia", "enrolled"), 2: ("李雷", "enrolled")}
        with self.workspace.library.write() as db:
            for name, maybe in (("Zenobia", None), (None, "李雷")):
                now = datetime.now()
                keep_sighting(db, None, SightingRecord(name, now, now, 0.7, "Door", encode_jpeg(PICTURE.pixels), maybe))
            db.execute("DELETE FROM steps")
        self.done, self.undone, self.saved = [], [], None

    def teardown(self):
        self.scratch.cleanup()

    @property
    def everybody(self):
        return [person.name for person in people.people(self.workspace)]

    def someone(self, data):
        return data.draw(st.sampled_from(self.everybody))

    def answers(self):
        with self.workspace.library.read() as db:
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            found = {name: db.execute(f"SELECT * FROM {name}").fetchall() for name in tables - NO_ANSWERS}
            return found | {"dates": db.execute("SELECT id, dated FROM photos WHERE dated NOT NULL").fetchall()}

    def edit(self, verb, *arguments, faces=None, **options):
        """`faces` are what the verb does to the model."""
        before = self.answers()
        verb(self.workspace, *arguments, **options)
        FIRED[verb] += 1
        if (after := self.answers()) != before:
            self.done.append((dict(self.faces), before))
            self.undone = []
            people.undo(self.workspace)
            assert self.answers() == before
            people.redo(self.workspace)
            assert self.answers() == after
        self.faces |= {face: state for face, state in (faces or {}).items() if face in self.faces}

    def passed_on(self, old, new):
        return {face: (new, status) for face, (name, status) in self.faces.items() if name == old}

    def those(self, faces, state):
        return [face for face in faces if self.faces.get(face) == state]

    @rule(faces=choices, name=names, at_once=st.booleans())
    def name(self, faces, name, at_once):
        arguments = (people.name_each, {name: faces}) if at_once else (people.name_faces, faces, name)
        self.edit(*arguments, faces=dict.fromkeys(faces, (name, "enrolled")))

    @anybody
    @rule(data=st.data(), faces=choices, at_once=st.booleans())
    def reject(self, data, faces, at_once):
        name = self.someone(data)
        arguments = (people.reject_each, {name: faces}) if at_once else (people.reject_faces, faces, name)
        self.edit(*arguments, faces=dict.fromkeys(self.those(faces, (name, "enrolled")), (None, "unnamed")))

    @rule(faces=choices, back=choices)
    def ignore(self, faces, back):
        self.edit(
            people.ignore_faces, faces, faces={f: (self.faces[f][0], "ignored") for f in faces if f in self.faces}
        )
        ignored = [face for face in back if self.faces.get(face, (None, None))[1] == "ignored"]
        self.edit(people.unignore_faces, back, faces=dict.fromkeys(ignored, (None, "unnamed")))

    @rule(faces=choices, taken=st.sampled_from([None, "1966", "1987-06-14"]))
    def remark(self, faces, taken):
        self.edit(people.ungroup_faces, faces)
        self.edit(people.vouch_for_faces, faces)
        self.edit(find.set_date, faces, taken)

    @anybody
    @rule(data=st.data(), new=names)
    def rename(self, data, new):
        old = self.someone(data)
        if new in set(self.everybody) - {old}:
            with pytest.raises(NameTaken):
                people.rename(self.workspace, old, new)
        else:
            self.edit(people.rename, old, new, faces=self.passed_on(old, new))

    @precondition(lambda machine: len(machine.everybody) > 1)
    @rule(data=st.data())
    def merge(self, data):
        old, new, *_ = data.draw(st.permutations(self.everybody))
        self.edit(people.keep_apart, old, new)
        self.edit(people.merge, old, new, faces=self.passed_on(old, new))

    @anybody
    @rule(data=st.data(), born=st.sampled_from([None, "2015", "2015-06-14"]))
    def describe(self, data, born):
        name = self.someone(data)
        self.edit(people.set_birthday, name, born)
        for verb in (people.set_favourite, people.hide, people.unhide):
            self.edit(verb, name)
        for face in people.faces_of(self.workspace, name)[:1]:
            self.edit(people.choose_portrait, name, face.id)

    @rule(name=names)
    def enrol(self, name):
        self.edit(enroll.enroll_faces, name, [(PICTURE, whole_frame(PICTURE))])

    @rule(title=titles, name=names, other=names.filter(lambda name: name[0] != "="), day=days)
    def list_members(self, title, name, other, day):
        (self.folder / "list.csv").write_text(f"Name\n{other}\n", "utf-8")
        self.edit(members.import_members, title, self.folder / "list.csv")
        self.edit(members.put_members, title, [Member(name, date(2020, 1, 1))])
        self.edit(members.set_dates, title, [name], None, day)
        self.edit(members.remove_members, title, [other])

    @anybody
    @rule(data=st.data(), day=days, present=st.booleans())
    def tick(self, data, day, present):
        name = self.someone(data)
        self.edit(register.tick, name, day, present)
        self.edit(register.tick, name, day, note="Late bus", arrived=time(18, 20))
        self.edit(register.tick, name, day, status="excused", reset=present)
        self.edit(members.set_member_number, name, "1042" if present else None)

    @rule(title=titles, day=days, hour=st.sampled_from([9, 18]))
    def plan(self, title, day, hour):
        self.edit(members.make_list, title)
        self.edit(timetables.add_weekly, title, range(7), time(hour), time(hour + 1))
        self.edit(timetables.cancel_meetings, title, day)
        self.edit(timetables.restore_meetings, title, day)
        self.edit(timetables.add_meeting, title, day, time(12), time(13))
        self.edit(timetables.set_late_limit, title, hour)
        self.edit(timetables.remove_weekly, title, range(7), None, day)
        self.edit(timetables.drop_weekly, title, timetables.timetable(self.workspace, title).weekly[:1])
        self.edit(members.rename_list, title, "Renamed")
        self.edit(members.rename_list, "Renamed", title)
        if hour == 9:
            self.edit(members.remove_members, title)

    @rule(name=st.none() | names)
    def assign(self, name):
        for sighting in sightings.sightings(self.workspace, date.min, last=date.max):
            self.edit(sightings.assign_sighting, sighting.id, name)
            self.edit(sightings.mark_picture, sighting.id, name is None)

    @precondition(lambda machine: len(machine.everybody) > 2)
    @rule(data=st.data())
    def erase(self, data):
        name = self.someone(data)
        erase.stop_recognising(self.workspace, name)
        self.faces = {face: state for face, state in self.faces.items() if state[0] != name}
        self.edit(erase.resume_recognising, name)
        erase.forget(self.workspace, name)
        FIRED["erase"] += 1
        self.done, self.undone, self.saved = [], [], None
        assert name.encode() not in every_byte(self.workspace.library.folder)

    @rule(steps=st.lists(st.sampled_from([people.undo, people.undo, people.redo]), min_size=1, max_size=4))
    def travel(self, steps):
        self.workspace = Workspace(self.folder / "library", self.folder)
        for step in steps:
            source, target = (self.done, self.undone) if step is people.undo else (self.undone, self.done)
            if source:
                target.append((self.faces, self.answers()))
                step(self.workspace)
                FIRED[step] += 1
                self.faces, answers = source.pop()
                assert self.answers() == answers
            else:
                with pytest.raises(NoStep):
                    step(self.workspace)

    @rule()
    def back_up_or_restore(self):
        if self.saved:
            restore(self.workspace, self.folder / "backup")
            FIRED["restore"] += 1
            self.faces, self.done, self.undone = self.saved
            self.saved = None
        else:
            backup(self.workspace, self.folder / "backup")
            self.saved = deepcopy((self.faces, self.done, self.undone))

    @invariant()
    def library_equals_model(self):
        rows = (
            "SELECT faces.id, name, status FROM faces_with_answers AS faces LEFT JOIN people ON people.id = person_id"
        )
        assert {face: (name, status) for face, name, status in query(self.workspace, rows) if face <= 6} == self.faces
        assert not query(self.workspace, "PRAGMA foreign_key_check")


def edit_verbs():
    """The workflows that make an undo step of their own."""
    for module in pkgutil.iter_modules(facelens.workflows.__path__, "facelens.workflows."):
        for name, verb in inspect.getmembers(import_module(module.name), inspect.isfunction):
            own = verb.__module__ == module.name and not name.startswith("_")
            if own and re.search(r"\b(editing|_describe|_change_timetable)\(", inspect.getsource(verb)):
                yield verb


def test_every_edit_and_its_undo_leave_the_answers_as_they_were():
    expected = {*edit_verbs(), members.import_members, people.undo, people.redo, "erase", "restore"}
    # Shrinking a failure would take many minutes.
    quick = settings(max_examples=6, stateful_step_count=20, phases=[Phase.generate])
    for attempt in range(10):
        run_state_machine_as_test(seed(attempt)(Edits), settings=quick)
        if set(FIRED) == expected:
            break
    assert set(FIRED) == expected
