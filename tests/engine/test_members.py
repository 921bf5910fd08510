"""Lists of members, and whom the register expects."""

from datetime import date, datetime

import pytest

import facelens
from facelens.attendance.members_file import AmbiguousDates, read_members
from facelens.attendance.sightings import keep_sighting
from facelens.errors import FaceLensError
from facelens.library.members import Member
from facelens.library.sightings import SightingRecord
from facelens.workflows.members import remove_members, set_dates

JOINED = date(2026, 2, 1)
READ = [Member("Zoë Müller", JOINED), Member("Bo Lind", date(2025, 9, 15), date(2026, 3, 31))]


def seen(workspace, name, day):
    with workspace.library.write() as db:
        keep_sighting(db, None, SightingRecord(name, datetime(2026, 3, day, 9), datetime(2026, 3, day, 9), 0.7, "Door"))


def absences(workspace, title=None):
    return {
        day.day: [each.name for each in own if each.absent]
        for day, own in facelens.register(workspace, members=title).items()
    }


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("name,joined,left\nZoë Müller,2026-02-01,\nBo Lind,2025-09-15,2026-03-31\n", "utf-8"),
        (
            "Juniors;;\r\n;;\r\nName;Joined;Left\r\nZoë Müller;01.02.2026;\r\nBo Lind;15.09.2025;31.03.2026\r\n;;",
            "cp1252",
        ),
        ("Surname\tFirst name\tSince\tUntil\nMüller\tZoë\t2/1/26\t-\nLind\tBo\t9/15/25\t3/31/26", "utf-16"),
        (
            'sep=,\nNo.,Full Name,Join date,Left\n1," Zoë  Müller",1-Feb-2026\n2,Bo Lind,45915,"Mar 31, 2026"',
            "utf-8-sig",
        ),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(text, encoding, tmp_path):
    (tmp_path / "list.csv").write_bytes(text.encode(encoding))
    assert read_members(tmp_path / "list.csv") == READ


def test_dates_that_can_be_read_two_ways_are_asked_about(tmp_path, cli):
    (path := tmp_path / "list.csv").write_text("Name,Joined\nAda,01/02/2026\n")
    with pytest.raises(AmbiguousDates, match="line 2"):
        read_members(path)
    assert "--dates day-first" in cli("members", "Club", "--import", path).err
    assert cli("members", "Club", "--import", path, "--dates", "day-first", "--json").lines[0]["joined"] == str(JOINED)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Name,Left\nAda,soon", "line 2: “soon” is not a date"),
        (b"Name\nByron, Ada", "more cells"),
        (b"Ada,12\nBo,13", "no column headed"),
        (b"PK\3\4\0\0\x81\x8d" * 9, "not a CSV"),
        (b"#,Member,Name\n#1,7,Ada\n#2,8,Ada", "line 3: Ada is listed twice"),
        (b"", "lists nobody"),
    ],
)
def test_a_bad_list_names_its_fault_and_changes_nothing(data, cause, workspace, tmp_path):
    (tmp_path / "list.csv").write_bytes(data)
    with pytest.raises(FaceLensError, match=cause):
        facelens.import_members(workspace, "Club", tmp_path / "list.csv")
    assert facelens.people(workspace) == []


def test_members_are_expected_on_their_lists_days_while_they_belong(workspace):
    facelens.put_members(
        workspace, "Chess", [Member("Ada"), Member("Bo", left=date(2026, 3, 2)), Member("Cy", date(2026, 3, 9))]
    )
    facelens.put_members(workspace, "Choir", [Member("Di"), Member("Ed")])
    facelens.put_members(workspace, "Choir", [Member("Guest")])
    remove_members(workspace, "Choir", ["Guest"])
    for name, day in (("Ada", 2), ("Di", 3), ("Guest", 3), ("Ada", 9), ("Ada", 16)):
        seen(workspace, name, day)
    set_dates(workspace, "chess", ["BO"], date(2026, 3, 16), None)
    assert absences(workspace, "Chess") == {2: ["Bo"], 9: ["Cy"], 16: ["Bo", "Cy"]}
    assert absences(workspace, "Choir") == {3: ["Ed"]}


def test_without_a_list_nobody_is_absent_before_they_came_to_the_library(workspace, orl):
    for day, name in ((3, "s4"), (6, "s7")):
        facelens.enroll(workspace, orl / name / "1.pgm", name)
        seen(workspace, name, day)
    assert absences(workspace) == {3: [], 6: ["s4"]}


def test_lists_follow_undo_merging_and_erasure(workspace):
    facelens.put_members(workspace, "Club", [Member("Quux"), Member("Bo"), Member("Bob")])
    facelens.merge(workspace, "Bo", "Bob")
    facelens.put_members(workspace, "Club", [Member("quux", JOINED)])
    facelens.undo(workspace)
    assert facelens.member_lists(workspace) == {"Club": [Member("Bob"), Member("Quux")]}
    facelens.forget(workspace, "Quux")
    assert facelens.member_lists(workspace) == {"Club": [Member("Bob")]}
    assert b"Quux" not in workspace.library.path.read_bytes()
