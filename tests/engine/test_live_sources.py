"""Files, cameras and streams: what they give, and what happens when they fail."""

import signal
import struct
import subprocess
import sys
from contextlib import closing
from datetime import date

import keyring
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from keyring.backends import fail, null

from facelens.attendance.recorder import Recorder
from facelens.errors import Cancelled, FaceLensError
from facelens.video import containers
from facelens.video.capture import Capture, State
from facelens.video.door_labels import labelled
from facelens.video.freezing import FreezeCheck
from facelens.video.reader import frame_at, open_reader
from facelens.video.saved_sources import find_source
from facelens.video.session import Session
from facelens.video.sources import Stream, VideoFile, parse_source
from facelens.workflows.sightings import sightings
from tests.support.clips import Actor, Clip, enrol_actors, swaying
from tests.support.streams import PROTOCOLS, MjpegServer, RtspServer, wait_until
from tests.support.videos import write


@pytest.fixture(scope="module")
def clip(orl):
    return Clip(orl, [Actor(4, swaying(88, 80, reach=3))], 2, (176, 160), rate=10)


@pytest.fixture(scope="module")
def video(clip, tmp_path_factory):
    return clip.save(tmp_path_factory.mktemp("video") / "clip.mp4")


@pytest.fixture
def started():
    captures = []

    def start(source, paused=False):
        captures.append(Capture(parse_source(source)))
        captures[-1].paused = paused
        captures[-1].start()
        return captures[-1]

    yield start
    for capture in captures:
        capture.stop()


@pytest.fixture
def watch_until_seen(cli, workspace, monkeypatch):
    """Runs `watch --json` until s4 has been seen at each source, however long that takes this computer."""

    def watch(*sources):
        def stop_once_seen(step):
            if len({each.place for each in sightings(workspace, date.today(), "s4")}) == len(sources):
                raise Cancelled

        monkeypatch.setattr("facelens_ui.cli.output.silent", stop_once_seen)
        return cli("watch", *sources, "--seconds", 60, "--json")

    return watch


def reaches(capture, state):
    wait_until(lambda: capture.state is state)


def test_a_phones_video_is_upright(video, tmp_path):
    data = bytearray(video.read_bytes())
    matrix = data.index(b"tkhd") + 44
    data[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    (tmp_path / "turned %03d: é日.mp4").write_bytes(data)
    assert np.array_equal(frame_at(next(tmp_path.iterdir()), 0), np.rot90(frame_at(video, 0), -1))


def test_opencv_prints_no_warning_in_a_program_that_imports_facelens(video):
    program = "import sys, cv2, facelens.video.reader; cv2.VideoCapture(sys.argv[1])"
    result = subprocess.run([sys.executable, "-c", program, video], capture_output=True, check=True)
    assert result.stdout + result.stderr == b""


def test_a_file_pauses_seeks_ends_and_plays_again(video, started):
    capture = started(video, paused=True)
    reaches(capture, State.PAUSED)
    assert capture.frames.value.time == 0
    capture.seek(1.7)
    wait_until(lambda: capture.frames.value.time == pytest.approx(1.7))
    assert (capture.state, capture.frames.value.time) == (State.PAUSED, pytest.approx(1.7))
    capture.pause(False)
    reaches(capture, State.ENDED)
    assert capture.frames.value.time == pytest.approx(1.9)
    take = capture.frames.value.take
    capture.pause(False)
    wait_until(lambda: capture.frames.value.take > take)


def test_a_sighting_that_ended_with_its_file_is_told_once(video, workspace, orl):
    enrol_actors(workspace, orl, 4)
    ended, capture = [], Capture(VideoFile(video))
    # A paused frame is named however slow the computer is.
    capture.paused = True
    session = Session(workspace.index, capture, "embedding", Recorder(workspace.library, capture.source), ended.append)
    session.start()
    try:
        wait_until(lambda: any(each.name for each in session.ongoing.values()))
        capture.pause(False)
        reaches(capture, State.ENDED)
        wait_until(lambda: ended)
    finally:
        session.stop()
        session.join()
    assert len({(each.name, each.start) for each in ended}) == len(ended)


@given(st.text("abc/?#@:%&= ", max_size=6), st.text("abc/?#@:%&= ", max_size=6))
def test_a_password_is_in_no_title_or_error(before, after):
    password = f"{before}s3cret{after}"
    for address in (
        f"rtsp://door:{password}@host:554/live",
        f"http://host/video?user=door&password={password}",
        f"rtsp://host/user=door_password={password}",
        f"ftp://door:{password}@host",
        f"door:{password}@host/live",
        f"host:1/v?pwd={password}",
        f"host?pwd={password}",
        f"door.local/{password}",
    ):
        try:
            source = parse_source(address)
            assert "s3cret" not in repr(open_reader(source) if isinstance(source, VideoFile) else source)
        except FaceLensError as error:
            assert "s3cret" not in str(error)


def test_a_files_name_may_start_with_a_tilde():
    assert parse_source("~draft.mp4").path.name == "~draft.mp4"


def test_a_wrong_password_is_explained_and_not_printed(clip, started, capfd):
    with MjpegServer(clip, "door:right") as server:
        capture = started(server.address.replace("right", "s3cret"))
        reaches(capture, State.FAILED)
    assert "user name and password" in str(capture.error)
    assert "s3cret" not in str(capture.error) + "".join(capfd.readouterr())


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_killed_server_is_found_again(protocol, clip, video, workspace, orl, tmp_path, capfd):
    enrol_actors(workspace, orl, 4)
    server = RtspServer(video, tmp_path) if protocol == "rtsp" else MjpegServer(clip, "door:s3cret")
    ended = []
    capture = Capture(Stream.at(server.address))
    session = Session(workspace.index, capture, "embedding", Recorder(workspace.library, capture.source), ended.append)

    def named_since(number):
        scene = session.scenes.value
        return scene and scene.frame.number > number and any(each.name for each in session.ongoing.values())

    try:
        server.start()
        session.start()
        wait_until(lambda: named_since(0) and session.writes)
        server.kill()
        reaches(session.feed, State.RECONNECTING)
        wait_until(lambda: ended)
        lost = session.scenes.value.frame.number
        server.start()
        wait_until(lambda: named_since(lost) and len(sightings(workspace, date.today(), "s4")) > 1)
    finally:
        session.stop()
        session.join()
        server.kill()
    named = [each for each in ended if each.name == "s4"]
    assert named[-1].start > named[0].end
    assert "s3cret" not in "".join(capfd.readouterr())
    assert b"s3cret" not in workspace.library.path.read_bytes()


def test_a_stalled_stream_says_so_and_recovers_and_stop_hangs_up(clip, started, monkeypatch):
    monkeypatch.setattr(containers, "SILENCE_SECONDS", 2)
    with MjpegServer(clip) as server:
        capture = started(server.address)
        reaches(capture, State.PLAYING)
        server.flowing.clear()
        reaches(capture, State.RECONNECTING)
        last = capture.frames.value
        wait_until(lambda: server.viewers > 1)
        assert capture.frames.value is last
        server.flowing.set()
        reaches(capture, State.PLAYING)
        capture.stop()
        wait_until(lambda: server.viewers == 0)


def test_a_slow_reader_gets_the_newest_frame(clip, started):
    with MjpegServer(clip) as server:
        capture = started(server.address)
        reaches(capture, State.PLAYING)
        first = capture.frames.value
        wait_until(lambda: capture.frames.value.number > first.number + 5)
        assert capture.frames.after(first, 0).number > first.number + 5


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize("stalled", [False, True])
def test_watch_quits_in_the_middle_of_a_frame(stalled, clip, workspace, models, orl):
    enrol_actors(workspace, orl, 4)
    # A read that outlasts the test, so that waiting for it would fail.
    program = "import facelens.video.containers as c; c.SILENCE_SECONDS = 600; from facelens_ui.cli import main; main()"
    with MjpegServer(clip, "door:s3cret") as server:
        arguments = ["--library", workspace.library.folder, "--models", models, "watch", server.address, "--json"]
        with subprocess.Popen([sys.executable, "-c", program, *arguments], stdout=-1, stderr=-1, text=True) as watch:
            try:
                wait_until(lambda: sightings(workspace, date.today(), "s4"))
                if stalled:
                    server.flowing.clear()
                    wait_until(lambda: server.stalled)
                watch.send_signal(signal.SIGINT)
                out, err = watch.communicate(timeout=60)
            finally:
                watch.kill()
    assert watch.returncode == 0, err
    assert '"name": "s4"' in out


def test_a_file_waits_until_the_library_is_described(video, workspace, monkeypatch):
    capture, events, recognizer = Capture(VideoFile(video)), [], workspace.index.recognizer()
    monkeypatch.setattr(workspace.index, "recognizer", lambda *_: events.append("described") or recognizer)
    monkeypatch.setattr(capture, "start", lambda: events.append("started"))
    session = Session(workspace.index, capture, "embedding", Recorder(workspace.library, capture.source))
    session.start()
    wait_until(lambda: "started" in events)
    session.stop()
    session.join()
    assert events[:2] == ["described", "started"]


def test_saved_streams_are_watched_together_and_their_addresses_stay_in_the_keyring(
    clip, cli, watch_until_seen, workspace, orl, keys, fresh_settings
):
    enrol_actors(workspace, orl, 4)
    with MjpegServer(clip, "door:s3cret") as front, MjpegServer(clip) as back:
        for name, server in (("Front", front), ("Back", back)):
            assert cli("sources", "--save", name, server.address).status == 0
        result = watch_until_seen("Front", "Back")
    assert {(line["name"], line["source"]) for line in result.lines if line["name"]} == {
        ("s4", "Front"),
        ("s4", "Back"),
    }
    assert {each.place for each in sightings(workspace, date.today(), "s4")} == {"Front", "Back"}
    written = "".join(path.read_text() for path in fresh_settings.iterdir()) + cli("sources").out
    assert "s3cret" not in written and "/video" not in written
    cli("sources", "--remove", "Front")
    assert list(keys.secrets.values()) == [back.address]


@pytest.mark.parametrize("backend", [fail.Keyring, null.Keyring])
def test_without_a_keyring_only_an_address_without_a_password_is_saved(backend, cli, fresh_settings):
    keyring.set_keyring(backend())
    for secret in (
        "door:s3cret@host/live",
        "host/v?u=door&p=s3cret",
        "host/user=a_password=b",
        "host/Xq3vT8kLm2Rw9zPd",
    ):
        result = cli("sources", "--save", "Front", f"rtsp://{secret}")
        assert (result.status, "keyring is missing" in result.err, fresh_settings.exists()) == (1, True, False)
    for plain in ("host/Streaming/Channels/101", "host/cam/realmonitor?channel=2&subtype=0", "host/?action=stream"):
        assert cli("sources", "--save", "Front", f"rtsp://{plain}").status == 0
        assert find_source("Front") == Stream("Front", f"rtsp://{plain}")
    assert cli("sources", "--remove", "Front").status == 0
    assert "action" not in (fresh_settings / "sources.json").read_text()


def test_two_doors_on_one_host_get_labels_that_last(clip, watch_until_seen, workspace, orl):
    enrol_actors(workspace, orl, 4)
    with MjpegServer(clip) as server:
        host = server.address.removesuffix("/video")
        lines = watch_until_seen(f"{host}/front", f"{host}/back").lines
    assert {line["source"] for line in lines} == {host, f"{host} (2)"}
    titles = [labelled(Stream.at(f"{host}/{door}")).title for door in ("back", "typo", "side", "front")]
    assert titles == [f"{host} (2)", f"{host} (3)", f"{host} (3)", host]


def test_a_stream_that_repeats_one_frame_is_an_outage(clip, orl, started):
    with MjpegServer(clip) as server:
        capture = started(server.address)
        reaches(capture, State.PLAYING)
        server.show(Clip(orl, [Actor(4, (88, 80))], 0.1, clip.size, clip.rate))
        reaches(capture, State.RECONNECTING)
        server.show(clip)
        reaches(capture, State.PLAYING)
    lost, found = capture.outages[-1]
    assert 1.5 <= (found - lost).total_seconds() < 60


@pytest.mark.parametrize(("noise", "frozen"), [(0, True), (1, False)])
def test_a_quiet_scene_is_not_taken_for_a_frozen_one_under_heavy_compression(noise, frozen, clip, tmp_path):
    def picture(number):
        return (clip.pixels(0) + np.random.default_rng(number).normal(0, noise, (160, 176, 3))).astype(np.uint8)

    check = FreezeCheck()
    with closing(open_reader(VideoFile(write(tmp_path / "a.ts", range(100), picture, 20, qp="35")))) as reader:
        assert set([check.repeats(frame) for frame in reader.frames()][50:]) == {frozen}
