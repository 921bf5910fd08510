"""Lists of members, and whom the register expects."""

import shutil
from datetime import date, datetime

import pytest

import facelens
from facelens.attendance.members_file import AmbiguousDates, FileChoices, read_members
from facelens.attendance.sightings import keep_sighting
from facelens.errors import FaceLensError
from facelens.library.members import Member
from facelens.library.sightings import SightingRecord
from facelens.workflows.members import remove_members, set_dates

JOINED = date(2026, 2, 1)
READ = [Member("Jörg Müller", JOINED), Member("Bo Lind", date(2025, 9, 15), date(2026, 3, 31))]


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
        ("name,joined,left\nJörg Müller,2026-02-01,\nBo Lind,2025-09-15,2026-03-31\nTotal,2,\n", "utf-8"),
        (
            "Juniors;;\r\n;;\r\nName;Joined;Left\r\nJörg Müller;01.02.2026;\r\nBo Lind;15.09.2025;31.03.2026\r\n;;",
            "cp1252",
        ),
        ("Surname\tFirst name\tSince\tUntil\nMüller\tJörg\t2/1/26\t-\nLind\tBo\t9/15/25\t3/31/26", "utf-16"),
        (
            'sep=,\nNo.,Full Name,Join date,Left\n1," Jörg  Müller",1-Feb-2026\n2,Bo Lind,45915,"Mar 31, 2026"',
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
        (b"Ada,12\nBo,13", "no column is headed"),
        (b"PK\3\4\0\0\x81\x8d" * 9, "not a CSV"),
        (b"Name,Town\nAda,York\nADA,Hull", "line 3: ADA is listed twice"),
        (b"", "lists nobody"),
        (b'Name,Note\nAda,"shy\nBo,\nCy,"loud"', "line 2: a quotation mark is not closed"),
        (b'Name\n"Ada\nBo\nCy\n', "line 2: a quotation mark is not closed"),
        (b"Juniors 2026\nAda Byron\nBo Lind", "line 1: “Juniors 2026” may be a title"),
        (b"Red Lions\n\nAda Byron\nBo Lind", "line 1: “Red Lions” may be a title"),
        (b"Name,First name\nAda Byron,Ada\nLind,Bo", "whole name in some rows"),
        (b"Name,Student name\nRed,Ada\nRed,Bo", "either “Name” or “Student name”"),
        (b"Name,ID\nAda,7\nBo,7", "Bo has the number 7, as Ada has"),
        (b"Name\n1042\n1043", "“1042” is not a name"),
    ],
)
def test_a_bad_list_names_its_fault_and_changes_nothing(data, cause, workspace, tmp_path):
    (tmp_path / "list.csv").write_bytes(data)
    with pytest.raises(FaceLensError, match=cause):
        facelens.import_members(workspace, "Club", tmp_path / "list.csv")
    assert facelens.people(workspace) == []


@pytest.mark.parametrize(
    "text",
    [
        "Name,First name,ID\nByron,Ada,7\nLind,Bo,12",
        "Name,First name,Member no.\nAda Byron,Ada,7\nBo Lind,Bo,12",
        "Student,Student Name\n7,Ada Byron\n12,Bo Lind",
        "No.,Parent name,Student,Student ID\n1,Al Byron,Ada Byron,7.0\n2,Li Lind,Bo Lind,12.0",
        '"Name" ;"Nr"\n"Ada Byron" ;7\n"Bo Lind";12',
    ],
)
def test_names_and_numbers_are_found_under_their_usual_headings(text, tmp_path):
    (tmp_path / "list.csv").write_text(text)
    assert read_members(tmp_path / "list.csv") == [Member("Ada Byron", number="7"), Member("Bo Lind", number="12")]


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Łukasz Żółć", "Małgorzata Wiśniewska"], "cp1250"),
        (["Józef Wójcik", "Michał Nowak"], "mac-latin2"),
        (["Zoë Müller", "José Núñez"], "mac-roman"),
        (["Zoë Müller", "José Núñez"], "cp1252"),
        (["Søren Kjær", "Inês Simões"], "cp1252"),
    ],
)
@pytest.mark.parametrize("line_end", ["\r", "\n"])
def test_letters_are_read_rightly_or_asked_about(names, encoding, line_end, cli, tmp_path):
    (path := tmp_path / "list.csv").write_bytes(line_end.join(["Name", *names]).encode(encoding))
    result = cli("members", "Club", "--import", path, "--json")
    if result.status:
        assert "--encoding" in result.err and not result.lines
        result = cli("members", "Club", "--import", path, "--encoding", encoding, "--json")
    assert {line["name"] for line in result.lines} == set(names)


def test_the_user_settles_titles_and_columns_and_a_preview_stores_nothing(workspace, cli, tmp_path):
    (path := tmp_path / "list.csv").write_text("Club of 2026\nAda Byron\nBo Lind")
    assert "--first-line" in cli("members", "Club", "--import", path).err
    assert [len(read_members(path, FileChoices(first_line=line))) for line in (1, 2)] == [3, 2]
    path.write_text("Kind,Wer,Karte\nx,Ada Byron,7")
    shown = cli("members", "Club", "--import", path, "--column", "name=Wer", "--column", "number=3", "--preview")
    assert "name from “Wer”, number from “Karte”" in shown.err and "Ada Byron" in shown.out
    assert facelens.people(workspace) == []


def imported(workspace, tmp_path, title, rows, **answers):
    (tmp_path / "list.csv").write_text(f"Name,Member number\n{rows}")
    found = facelens.import_members(workspace, title, tmp_path / "list.csv", answers=answers)
    return [(each.name, each.known) for each in found.questions]


def numbers(workspace):
    return {each.name: each.member_number for each in facelens.people(workspace)}


def test_namesakes_with_different_numbers_are_two_people(workspace, orl, tmp_path):
    for _ in range(2):
        assert imported(workspace, tmp_path, "Red", "Sam Kim,1042\nSam Kim,1043\nAda,007") == []
    assert imported(workspace, tmp_path, "Blue", "Sam Kim,1043\nAda,8") == []
    assert imported(workspace, tmp_path, "Green", "Ada,7") == []
    assert numbers(workspace) == {"Ada": "007", "Ada (8)": "8", "Sam Kim (1042)": "1042", "Sam Kim (1043)": "1043"}
    assert imported(workspace, tmp_path, "Green", "Sam Kim,") == [("Sam Kim", "Sam Kim (1042)")]
    (photos := tmp_path / "photos").mkdir()
    for person, name in ((2, "1042"), (13, "Sam Kim (1043)")):
        shutil.copy(orl / f"s{person}/1.pgm", photos / f"{name}.pgm")
    facelens.import_members(workspace, "Red", photos)
    assert [each.faces for each in facelens.people(workspace)] == [0, 0, 1, 1]


def test_a_known_number_under_another_name_is_asked_about(workspace, tmp_path):
    imported(workspace, tmp_path, "Red", "Ada Byron,7")
    assert imported(workspace, tmp_path, "Red", "Ada King,7") == [("Ada King", "Ada Byron")]
    assert imported(workspace, tmp_path, "Red", "Ada King,7", **{"Ada King": "Ada Byron"}) == []
    assert numbers(workspace) == {"Ada Byron": "7"}


@pytest.mark.parametrize(("answer", "names"), [("", ["Bo"]), ("Ada", ["Ada", "Bo"])])
def test_a_list_brings_back_nobody_who_was_erased_unless_the_user_says(workspace, tmp_path, answer, names):
    imported(workspace, tmp_path, "Red", "Ada,7\nBo,8")
    facelens.forget(workspace, "Ada")
    assert imported(workspace, tmp_path, "Red", "Ada,7\nBo,8") == [("Ada", None)]
    assert list(numbers(workspace)) == ["Bo"]
    assert imported(workspace, tmp_path, "Red", "Ada,7\nBo,8", Ada=answer) == []
    assert list(numbers(workspace)) == names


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


def test_someone_who_is_not_to_be_recognised_is_marked_and_no_photo_is_asked_for(workspace, tmp_path, cli):
    imported(workspace, tmp_path, "Red", "Ada,7\nBo,8")
    facelens.stop_recognising(workspace, "Ada")
    assert facelens.import_members(workspace, "Red", tmp_path / "list.csv").faceless == ["Bo"]
    facelens.tick(workspace, "Ada", JOINED, True)
    assert all(text in cli("register").out for text in ("Ada (ticked by hand)", "Bo (no photo)"))
