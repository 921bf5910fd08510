"""FaceLens left alone: starting at login, resuming doors, keeping outages and posting arrivals."""

import configparser
import plistlib
import shlex
import socket
import subprocess
import sys
from contextlib import closing
from datetime import date, datetime, timedelta
from types import SimpleNamespace

import keyring
import pytest
from keyring.backends.fail import Keyring as NoKeyring
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QLineEdit

import facelens
from facelens.attendance.door_duty import DoorDuty
from facelens.library.door_spans import door_spans
from facelens.video.saved_sources import save_source
from facelens.video.sources import Stream
from facelens_ui import login
from facelens_ui.preferences import Preferences
from tests.support.clips import Actor, Clip, enrol_actors, swaying
from tests.support.door import put_list
from tests.support.receiver import SECRET, Receiver
from tests.support.streams import MjpegServer
from tests.support.ui import click, visible_text

PATIENCE = 30_000


@pytest.fixture(autouse=True)
def quickly(monkeypatch, tmp_path):
    monkeypatch.setattr("facelens.workflows.unattended.LOOK_SECONDS", 0.1)
    monkeypatch.setattr("facelens.attendance.door_duty.RETRY_SECONDS", 0.3)
    monkeypatch.setattr("facelens.attendance.coverage._SHORTEST_OUTAGE_SECONDS", 1.5)
    monkeypatch.setattr("facelens.attendance.posting._TIMEOUT_SECONDS", 120)
    monkeypatch.setattr("facelens.attendance.posting._CLOSING_SECONDS", 60)
    # No test may touch what the real system starts.
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(login, "_NAME", "FaceLens test")


@pytest.fixture
def door(workspace, orl, keys):
    """The saved source Front. It refuses its login until `door.repair()`."""
    enrol_actors(workspace, orl, 4, 7)
    with MjpegServer(Clip(orl, [Actor(4, swaying(90, 80, reach=3))], 2, (256, 160), 10), "door:s3cret") as server:
        save_source("Front", Stream.at(server.address))
        right, server._login = server._login, "wrong"
        server.repair = lambda: setattr(server, "_login", right)
        yield server


@pytest.fixture(scope="module")
def visit(orl, tmp_path_factory):
    actors = [Actor(4, swaying(90, 96), 0.2, 1.4), Actor(7, swaying(326, 96), 0.8)]
    return Clip(orl, actors, 2, rate=10).save(tmp_path_factory.mktemp("video") / "2026-03-02 18.00.mp4")


def outages(workspace):
    with workspace.library.read() as db:
        return [(span.door, span.outage) for span in door_spans(db, date.min, date.max)]


def plan_meeting(workspace, hours_from_now):
    start = datetime.now() + timedelta(hours=hours_from_now)
    facelens.add_meeting(workspace, "Club", start.date(), start.time(), (start + timedelta(minutes=30)).time())
    return start


def test_a_door_is_tried_until_it_works_and_its_outages_are_kept(door, workspace):
    facelens.set_unattended(workspace, ["Front"])
    said = []
    stalled = []

    def follow(step):
        if len(door.requests) > 2:
            door.repair()
        if stalled and datetime.now() - stalled[0] > timedelta(seconds=2.5):
            door.flowing.set()
        if len(stalled) > 1:
            raise facelens.Cancelled

    def arrived(arrival):
        stalled.append(datetime.now())
        door.flowing.clear()

    options = facelens.WatchOptions(seconds=60, warn=said.append, arrived=arrived)
    assert "s4" in {each.name for each in facelens.watch_unattended(workspace, progress=follow, options=options)}
    assert outages(workspace)[:4] == [("Front", True), ("Front", False)] * 2
    assert sum("keeps trying" in each for each in said) == 1 and "s3cret" not in str(said)


def test_by_the_timetable_doors_are_due_only_round_a_meeting_and_for_one_program(door, workspace, cli, tmp_path):
    assert "saved sources are: Front" in cli("unattended", "--door", door.address).err
    assert cli("unattended", "--door", "Front", "--when", "timetable", "--json").lines[0]["when"] == "timetable"
    assert facelens.unattended(facelens.Workspace(tmp_path / "another")).doors == ()
    put_list(workspace, "Club", ["s4"])
    start = plan_meeting(workspace, 3)
    assert f"{start - timedelta(hours=1):%H:%M}" in cli("watch", "--unattended", "--seconds", 0.3).err
    assert door.requests == []
    soon = plan_meeting(workspace, 0.5)
    duty = DoorDuty(workspace.library)
    assert (duty.look(()).to_start, duty.look(["Front"]).to_start) == (("Front",), ())
    assert "already watching" in cli("watch", "--unattended").err
    facelens.cancel_meetings(workspace, "Club", soon.date(), at=soon.time())
    assert duty.look(["Front"]).due == ()
    duty.release()


def test_the_window_is_set_up_once_and_resumes_after_a_restart(door, workspace, start, qtbot, fresh_settings):
    with Receiver() as receiver:
        user = start()
        tab = user.window.show_tab("Live")
        user.click("Unattended…")
        for box in user.dialog.findChildren(QCheckBox):
            box.setChecked(box.text() == "Front" or box.text().startswith(("Post", "Open", "Start")))
        QTest.keyClicks(user.dialog.findChild(QLineEdit), receiver.address)
        user.click("Send a test")
        assert receiver.names == ["Test"] and "was taken" in visible_text(user.dialog)
        user.click("Save")
        qtbot.waitUntil(lambda: "keeps trying" in visible_text(tab), timeout=PATIENCE)
        assert login.starts_at_login() and tab.watching.door.greeting.text() == "The camera is off"
        user.window.close()

        door.repair()
        tab = start().window.show_tab("Live")
        live = tab.watching
        qtbot.waitUntil(lambda: bool(live.door) and live.door.greeting.text() == "Welcome, s4", timeout=PATIENCE)
        qtbot.waitUntil(lambda: receiver.names == ["Test", "s4"], timeout=PATIENCE)
        live.door.close()
        click(live, "Stop")
        qtbot.waitUntil(lambda: "You have stopped Front" in visible_text(tab) and not door.viewers, timeout=PATIENCE)
    assert not any(SECRET in path.read_text() for path in fresh_settings.iterdir())
    login.start_at_login(None)


def test_each_arrival_is_posted_as_it_is_printed_with_no_picture(visit, workspace, orl, cli, keys):
    enrol_actors(workspace, orl, 4, 7)
    with Receiver() as receiver:
        assert cli("unattended", "--post", receiver.address, "--json").lines[0]["post"] == receiver.host
        cli("watch", visit)
        assert receiver.posts == []
        printed = cli("watch", visit, "--arrivals", "--json", "--post", receiver.address).lines
    assert receiver.names == ["s4", "s7"]
    assert receiver.posts == [(f"/api/webhook/{SECRET}", "application/json", line) for line in printed]
    assert set(printed[0]) == {"name", "time", "source", "score"}
    assert cli("unattended", "--no-post", "--json").lines[0]["post"] is None


@pytest.mark.parametrize("trouble", ["is slow", "status 307", "cannot be reached"])
def test_a_receiver_in_trouble_holds_up_nothing_and_its_secret_is_not_shown(
    trouble, visit, workspace, orl, cli, monkeypatch
):
    enrol_actors(workspace, orl, 4, 7)
    with Receiver(307) as receiver, closing(socket.socket()) as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = receiver.address
        if trouble == "is slow":
            receiver.awake.clear()
            monkeypatch.setattr("facelens.attendance.posting._CLOSING_SECONDS", 0.1)
        elif trouble == "cannot be reached":
            address = f"http://127.0.0.1:{deaf.getsockname()[1]}/{SECRET}"
        result = cli("watch", visit, "--json", "--post", address)
    assert (result.status, [line["name"] for line in result.lines]) == (0, ["s4", "s7"])
    assert result.err.count(trouble) == 1 and SECRET not in result.err
    assert "/elsewhere" not in [path for path, _, _ in receiver.posts]


def test_without_a_keyring_an_address_with_a_secret_is_not_kept(cli, fresh_settings):
    keyring.set_keyring(NoKeyring())
    with Receiver() as receiver:
        assert "keyring" in cli("unattended", "--post", receiver.address).err
        assert cli("unattended", "--post", f"{receiver.host}/door", "--test").status == 0
    assert receiver.names == ["Test"] and SECRET not in (fresh_settings / "unattended.json").read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps it in the registry")
@pytest.mark.parametrize("system", ["linux", "darwin"])
def test_the_entry_for_logging_in_starts_facelens_with_its_library(system, tmp_path, monkeypatch):
    monkeypatch.setattr(login, "sys", SimpleNamespace(platform=system, executable=sys.executable))
    library = str(tmp_path / 'the "club’s" 100% library')
    login.start_at_login(Preferences(library))
    if system == "darwin":
        (path,) = (tmp_path / "Library/LaunchAgents").iterdir()
        command = plistlib.loads(path.read_bytes())["ProgramArguments"]
    else:
        entry = configparser.RawConfigParser()
        entry.read(path := tmp_path / "config/autostart/facelens.desktop", "utf-8")
        command = shlex.split(entry["Desktop Entry"]["Exec"].replace("\\\\", "\\").replace("%%", "%"))
    login.start_at_login(None)
    assert command[-2:] == ["--library", library] and not path.exists()
    assert subprocess.check_output([*command, "--version"], text=True).startswith("FaceLens")
