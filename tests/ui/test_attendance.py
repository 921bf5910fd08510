"""A club's week through the command line: near misses, walk-ins, and watching a recording again."""

import csv
import shutil
from datetime import date

import pytest

import facelens
from facelens.workflows.people import faces_of
from facelens.workflows.sightings import sightings
from facelens_ui.sheets.words import sheet_table
from tests.support.club import SHEET, compose_week
from tests.support.ui import visible_text

WEEK = (date(2026, 3, 2), date(2026, 3, 8))


@pytest.fixture(scope="module")
def week(orl, models, tmp_path_factory):
    return compose_week(orl, tmp_path_factory.mktemp("week"), models)


def sheet(workspace, members):
    header, rows = sheet_table(facelens.sheet(workspace, *WEEK, members))
    return [header, *rows]


def test_a_week_through_the_command_line(week, cli, workspace, themed, tmp_path):
    recordings = sorted((week / "recordings").iterdir())
    assert cli("members", "Club", "--import", week / "roster").status == 0
    watched = cli("watch", *recordings, "--json")
    assert (watched.status, {line["source"] for line in watched.lines}) == (0, {path.name for path in recordings})
    assert "1 stranger may have been" in cli("register").err
    (miss,) = cli("sightings", "--near-misses", "--json").lines
    (walk_in,) = [line for line in cli("sightings", "--from", "2026-03-06", "--json").lines if not line["name"]]
    assert (miss["maybe"], miss["file"]) == ("Hans", str(week / "recordings" / "front 2026-03-04 18.00.00.mp4"))
    assert cli("assign", miss["sighting"], "Hans").status == 0
    assert cli("assign", walk_in["sighting"], "Wanda", "--enroll").status == 0
    assert sheet(workspace, "club") == SHEET
    assert {person.name: person.faces for person in facelens.people(workspace)} == {
        "Ada": 2,
        "Bob": 2,
        "Hans": 2,
        "Wanda": 1,
    }

    before = cli("sightings", "--json").lines
    assert cli("watch", *recordings).status == 0
    assert cli("sightings", "--json").lines == before

    cli("tick", "Bob", "2026-03-04")
    files = ["--csv", tmp_path / "week.csv", "--print", tmp_path / "week.html"]
    assert "present *" in cli("register", "--week", "2026-03-05", "--list", "Club", *files).out
    ada, bob, *_ = csv.DictReader((tmp_path / "week.csv").read_text("utf-8-sig").splitlines())
    assert (ada["2026-03-04 arrived"], ada["2026-03-04 left"], ada["hours"]) == ("18:00", "19:45", "3.25")
    assert (bob["2026-03-04"], bob["overruled"]) == ("present", "2026-03-04")
    assert "Club: 2 to 8 March 2026" in (tmp_path / "week.html").read_text("utf-8")
    cli("register", "--month", "2026-03", "--print", tmp_path / "month.pdf")
    assert (tmp_path / "month.pdf").read_bytes().startswith(b"%PDF")


def test_a_near_miss_is_asked_about_in_the_window_and_a_walk_in_is_named(week, cli, start, workspace, qtbot):
    cli("members", "Club", "--import", week / "roster")
    cli("watch", *sorted((week / "recordings").iterdir()))
    user = start()
    tab = user.window.show_tab("Live")
    user.wait()
    user.click("Club")
    user.click("Go to Fri 6 Mar 2026")
    user.click("1 question")
    assert "Was this Hans?" in visible_text(tab)

    watching = tab.watching
    user.click("Show in the video")
    qtbot.waitUntil(lambda: "Paused" in visible_text(watching), timeout=30_000)
    user.click("Stop")
    user.click("Club")
    user.click("Yes")
    assert "Was this" not in visible_text(tab)

    user.click("Watch")
    watching.log.show_day(date(2026, 3, 6))
    user.wait()
    unknown = [each.name for each in watching.log.sightings.rows].index(None)
    watching.log.listing.setCurrentIndex(watching.log.sightings.index(unknown))
    user.click("Who was this?")
    user.dialog.card.name.setText("Wanda")
    user.click("Add new person")
    assert sheet(workspace, "Club") == SHEET


def test_watching_again_replaces_the_result_but_keeps_the_users_answers(week, cli, workspace):
    def seen():
        return {each.name for each in sightings(workspace, date.min, last=date.max)}

    recording = week / "recordings" / "front 2026-03-02 18.00.00.mp4"
    cli("enroll", "--name", "Wrong", *week.glob("roster/Ada*"))
    cli("enroll", "--name", "Bob", *week.glob("roster/Bob*"))
    cli("watch", recording)
    (stranger,) = [each for each in sightings(workspace, date(2026, 3, 2)) if not each.name]
    cli("assign", stranger.id, "Hans")
    assert seen() == {"Wrong", "Hans"}
    facelens.reject_faces(workspace, [face.id for face in faces_of(workspace, "Wrong")], "Wrong")
    cli("watch", recording, "--seconds", 0.3)
    assert seen() == {"Wrong", "Hans"}
    cli("watch", recording)
    assert seen() == {None, "Hans"} and len(sightings(workspace, date(2026, 3, 2))) == 2


def test_watching_again_keeps_the_attendance_of_someone_who_is_no_longer_recognised(week, cli, workspace):
    cli("members", "Club", "--import", week / "roster")
    cli("watch", recording := week / "recordings" / "front 2026-03-02 18.00.00.mp4")
    facelens.stop_recognising(workspace, "Ada")
    cli("watch", recording)
    assert sheet(workspace, "Club")[1][:2] == ["Ada (ticked by hand)", "18:00"]


def test_an_assignment_is_undone_and_a_refused_guess_is_not_asked_again(week, cli, workspace):
    recording = week / "recordings" / "front 2026-03-04 18.00.00.mp4"
    cli("members", "Club", "--import", week / "roster")
    cli("watch", recording)
    (miss,) = facelens.near_misses(workspace)
    assert miss.thumbnail is None
    facelens.assign_sighting(workspace, miss.id, "Hans", enrol=True)
    facelens.undo(workspace)
    assert facelens.near_misses(workspace) == [miss]
    assert {person.faces for person in facelens.people(workspace)} == {2}
    cli("assign", miss.id, "--stranger")
    cli("watch", recording)
    assert facelens.near_misses(workspace) == [] and len(sightings(workspace, date(2026, 3, 4))) == 2


def test_strangers_pictures_are_kept_only_while_that_is_turned_on(week, cli, workspace):
    cli("members", "Club", "--import", week / "roster")
    cli("keep-pictures", "--strangers")
    cli("watch", week / "recordings" / "back 2026-03-06 18.05.00.mp4", "--recorded", date.today())
    (picture,) = [each.thumbnail for each in sightings(workspace, date.today()) if not each.name]
    assert picture[600:900] in workspace.library.path.read_bytes()
    cli("keep-pictures", "--no-strangers")
    assert picture[600:900] not in workspace.library.path.read_bytes()


def test_undo_takes_back_a_tick_and_then_the_whole_import_and_loses_no_sighting(week, cli, workspace):
    cli("members", "Club", "--import", week / "roster")
    cli("watch", week / "recordings" / "front 2026-03-04 18.00.00.mp4")
    before = sheet(workspace, "Club")
    cli("tick", "bob", "2026-03-04")
    assert sheet(workspace, "Club") != before
    facelens.undo(workspace)
    assert sheet(workspace, "Club") == before
    facelens.undo(workspace)
    assert facelens.people(workspace) == []
    facelens.put_members(workspace, "Other", [facelens.Member("Zed")])
    assert [each.name for each in sightings(workspace, date(2026, 3, 4))] == [None, None]


def test_an_answer_is_corrected_with_its_frame_and_undone_with_its_picture(week, cli, workspace):
    cli("members", "Club", "--import", week / "roster")
    cli("watch", week / "recordings" / "back 2026-03-06 18.05.00.mp4", "--recorded", date.today())
    (stranger,) = [each for each in sightings(workspace, date.today()) if not each.name]
    cli("assign", stranger.id, "hans", "--enroll")
    (picture,) = [each.thumbnail for each in sightings(workspace, date.today(), "Hans")]
    cli("assign", stranger.id, "Bob")
    assert {each.name: each.faces for each in facelens.people(workspace)} == {"Ada": 2, "Bob": 3, "Hans": 2}
    facelens.undo(workspace), facelens.undo(workspace)
    assert picture[700:1000] not in workspace.library.path.read_bytes()


def test_no_face_is_taken_from_a_recording_that_was_overwritten(week, cli, workspace, tmp_path):
    cli("members", "Club", "--import", week / "roster")
    cli("watch", shutil.copy(week / "recordings" / "front 2026-03-04 18.00.00.mp4", tmp_path / "door.mp4"))
    shutil.copy(week / "recordings" / "back 2026-03-06 18.05.00.mp4", tmp_path / "door.mp4")
    result = cli("assign", facelens.near_misses(workspace)[0].id, "Hans", "--enroll")
    assert (result.status, "has changed" in result.err) == (1, True)


def test_a_recording_without_a_time_of_day_gives_no_times(week, cli, workspace, tmp_path):
    cli("members", "Club", "--import", week / "roster")
    cli("watch", shutil.copy(week / "recordings" / "front 2026-03-02 18.00.00.mp4", tmp_path / "2026-03-02.mp4"))
    cli(
        "watch",
        shutil.copy(week / "recordings" / "back 2026-03-04 19.45.00.mp4", tmp_path / "2026-03-02 at 6.30.00 PM.mp4"),
    )
    assert [row[1] for row in sheet(workspace, "Club")[1:4]] == ["18:30", "absent", "present"]
