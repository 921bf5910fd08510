"""`watch` on files, and what it leaves in the library."""

import csv
from dataclasses import replace
from datetime import date, datetime, timedelta

import pytest

from facelens.attendance.recorder import Recorder
from facelens.attendance.sightings import keep_sighting
from facelens.library.recordings import DatedBy, Recording
from facelens.library.sightings import SightingRecord
from facelens.video.cameras import Camera
from facelens.video.sightings import Sighting
from facelens.workflows import register as log
from facelens.workflows.enroll import enroll
from facelens.workflows.erase import forget
from facelens.workflows.people import rename
from facelens.workflows.sightings import expire_thumbnails, sightings
from tests.support.clips import Actor, Clip, enrol_actors, swaying
from tests.support.data import SHARED, needs_shared

MONDAY, TUESDAY = date(2026, 3, 2), date(2026, 3, 3)
THUMBNAIL = b"a thumbnail's bytes"


@pytest.fixture
def club(workspace, orl):
    enrol_actors(workspace, orl, 4, 7)
    return workspace


@pytest.fixture(scope="module")
def visit(orl, tmp_path_factory):
    actors = [Actor(4, swaying(90, 96), 0.3, 1.3), Actor(13, swaying(326, 96), 0.5, 2), Actor(7, swaying(90, 96), 1.3)]
    return Clip(orl, actors, 2.5).save(tmp_path_factory.mktemp("video") / "s7 arrives.mp4")


def seen(workspace, name, started, hours=0.01):
    with workspace.library.write() as db:
        keep_sighting(db, None, SightingRecord(name, started, started + timedelta(hours=hours), 0.7, "Door", THUMBNAIL))


def test_watch_reports_each_appearance_and_keeps_no_strangers_picture(club, visit, cli):
    result = cli("watch", visit, "--json")
    assert result.status == 0
    assert [(line["name"], line["start"], line["end"]) for line in result.lines] == [
        (name, pytest.approx(start, abs=0.06), pytest.approx(end, abs=0.06))
        for name, start, end in (("s4", 0.3, 1.25), (None, 0.5, 1.95), ("s7", 1.3, 2.45))
    ]
    assert result.lines[0]["score"] > result.lines[1]["score"]
    kept = {each.name: bool(each.thumbnail) for each in sightings(club, date.today())}
    assert kept == {"s4": True, "s7": True, None: False}
    forget(club, "s7")
    assert b"arrives" not in club.library.path.read_bytes()
    assert {each.file for each in sightings(club, date.today())} == {visit}


def test_watch_can_date_a_recording_or_keep_nothing(club, visit, cli):
    assert "s4" in cli("watch", visit, "--no-keep", "--seconds", 1).out
    assert log.register(club) == {}
    cli("watch", visit, "--recorded", "2026-03-02 09:30", "--seconds", 1)
    lines = cli("register", "--json").lines
    assert [list(line.values())[:4] for line in lines] == [
        ["2026-03-02", "s4", True, "2026-03-02T09:30:00"],
        ["2026-03-02", "s7", False, None],
    ]


@pytest.mark.parametrize("content", [None, b"", b"Not a video.\n" * 999])
@pytest.mark.parametrize("name", ["clip.mp4", "clip.txt"])
def test_watch_explains_a_file_that_is_no_video(content, name, cli, tmp_path):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    result = cli("watch", tmp_path / name, "--json")
    assert (result.status, result.lines) == (1, [])
    assert f"{name} {'does not exist' if content is None else 'holds no video'}" in result.err
    assert not (tmp_path / "library").exists()


@needs_shared
def test_watch_follows_a_singer_and_names_nobody_in_the_audience(workspace, cli):
    enroll(workspace, SHARED / "data/video/hamilton/enrol")
    lines = cli("watch", SHARED / "data/video/hamilton/short_hamilton_clip.mp4", "--json").lines
    # The cuts to him and away from him are at 2.74 s and 7.04 s.
    named = [(line["name"], line["start"], line["end"]) for line in lines if line["name"] and line["end"] > 2.8]
    assert named == [("lin-manuel-miranda", pytest.approx(2.74, abs=0.1), pytest.approx(7.01, abs=0.1))]


def test_the_register_has_first_times_and_ticks_and_exports_as_people_by_dates(club, cli, tmp_path):
    rename(club, "s7", "=Bea")
    seen(club, "s4", datetime(2026, 3, 2, 23, 30), hours=1)
    seen(club, "s4", datetime(2026, 3, 2, 9))
    log.tick(club, "=Bea", TUESDAY, True)
    assert [(each.name, each.first_seen, each.present) for each in log.register(club)[MONDAY]] == [
        ("=Bea", None, False),
        ("s4", datetime(2026, 3, 2, 9), True),
    ]
    assert [len(sightings(club, day, name)) for day, name in ((MONDAY, "s4"), (TUESDAY, None), (MONDAY, "=Bea"))] == [
        2,
        1,
        0,
    ]
    log.tick(club, "=Bea", MONDAY, True)
    log.tick(club, "s4", MONDAY, False)
    assert cli("register", "--csv", tmp_path / "register.csv").status == 0
    assert [row[:4] for row in csv.reader((tmp_path / "register.csv").read_text("utf-8-sig").splitlines())] == [
        ["name", "2026-03-02", "2026-03-03", "days present"],
        ["'=Bea", "present", "present", "2"],
        ["s4", "absent", "absent", "0"],
    ]


def test_sightings_that_the_library_refused_are_written_once_it_can_be(club, monkeypatch):
    monkeypatch.setattr("facelens.library.database._WAIT_SECONDS", 0)
    recorder = Recorder(club.library, Camera(0))
    recorder.recording = Recording("", None, datetime(2026, 3, 2, 9), DatedBy.USER)
    left, staying = Sighting("s4", 0, 1, 0.7), Sighting("s7", 0, 3, 0.7)
    recorder.note(3, [staying], [left])
    with club.library.write():
        assert not recorder.flush()
    assert "busy" in str(recorder.error)
    assert recorder.flush()
    recorder.note(7, [], [replace(staying, end=5)])
    assert recorder.flush()
    assert {(each.name, each.ended.second) for each in sightings(club, MONDAY)} == {("s4", 1), ("s7", 5)}
    assert recorder.error is None


def test_clearing_a_day_leaves_the_others(club):
    for day in (2, 3):
        seen(club, "s4", datetime(2026, 3, day, 9))
    log.tick(club, "s7", MONDAY, True)
    log.clear_register(club, MONDAY, MONDAY)
    assert list(log.register(club)) == [TUESDAY]


def test_thumbnails_expire_and_the_register_stays(club):
    earlier = datetime.now() - timedelta(10)
    seen(club, "s4", earlier)
    assert sightings(club, earlier.date())[0].thumbnail == THUMBNAIL
    with club.library.write() as db:
        db.execute("UPDATE sighting_settings SET thumbnail_days = 9")
    assert sightings(club, earlier.date())[0].thumbnail is None
    expire_thumbnails(club)
    assert THUMBNAIL not in club.library.path.read_bytes()
    assert log.register(club)[earlier.date()][0].present


def test_erasing_a_person_erases_their_sightings_and_ticks(club):
    seen(club, "s4", datetime.now())
    log.tick(club, "s4", MONDAY, True)
    forget(club, "s4")
    seen(club, "s4", datetime.now())
    assert log.register(club) == {}
    assert sightings(club, date.today()) == []
    assert THUMBNAIL not in club.library.path.read_bytes()
