"""Recordings: when they were made, their shape, and what is missing from them."""

import os
import shutil
import threading
from datetime import UTC, date, datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import av
import pytest

from facelens.errors import LibraryError
from facelens.workflows.recordings import find_recording
from facelens.workflows.sightings import sightings
from tests.support.clips import Actor, Clip, enrol_actors, swaying
from tests.support.data import SHARED, needs_shared

KINDS = {"mp4": "libx264", "mkv": "libx264", "avi": "mjpeg", "ts": "libx264"}


@pytest.fixture(scope="module")
def clip(orl):
    return Clip(orl, [Actor(4, swaying(88, 80, 4), end=1.5)], 8, (176, 160), rate=10)


@pytest.fixture
def club(workspace, orl):
    enrol_actors(workspace, orl, 4)
    return workspace


def encode(clip, path, sound=0, frames=None, **metadata):
    """Every frame takes the same room, so that a share of the bytes is that share of the time."""
    with av.open(str(path), "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as file:
        file.metadata.update(metadata)
        codec = KINDS[path.suffix[1:]]
        video = file.add_stream(codec, clip.rate, {"g": "1", "qp": "8"})
        video.width, video.height, video.pix_fmt = *clip.size, "yuvj420p" if codec == "mjpeg" else "yuv420p"
        audio = file.add_stream("aac", 8000, layout="mono") if sound else None
        for number in frames or range(clip.seconds * clip.rate):
            frame = av.VideoFrame.from_ndarray(clip.pixels(number / clip.rate), "rgb24")
            frame.pts = number
            file.mux(video.encode(frame))
        file.mux(video.encode())
        if audio:
            silence = av.AudioFrame("fltp", "mono", 8000 * sound)
            silence.planes[0].update(bytes(silence.planes[0].buffer_size))
            silence.sample_rate, silence.pts = 8000, 0
            file.mux([*audio.encode(silence), *audio.encode()])
    return path


@pytest.mark.parametrize("kind", KINDS)
def test_a_whole_file_passes_and_a_hole_is_reported(kind, clip, club, cli, tmp_path):
    data = bytearray((path := encode(clip, tmp_path / f"door.{kind}")).read_bytes())
    assert cli("watch", path, "--no-keep").status == 0
    start, end = len(data) * 5 // 10, len(data) * 8 // 10
    data[start:end] = bytes(end - start)
    path.write_bytes(data)
    result = cli("watch", path)
    assert (result.status, "s4" in result.out) == (1, True)
    assert "gave no picture from 0:0" in result.err
    assert [each.name for each in sightings(club, date.min, last=date.max)] == ["s4"]


@pytest.mark.parametrize("kind", ["mp4", "mkv", "avi"])
def test_a_file_that_is_cut_off_says_from_where(kind, clip, club, cli, tmp_path):
    data = (path := encode(clip, tmp_path / f"door.{kind}")).read_bytes()
    path.write_bytes(data[: len(data) * 8 // 10])
    result = cli("watch", path)
    assert (result.status, "to 0:08" in result.err) == (1, True)
    assert cli("watch", path, "--seconds", 2).status == 0


def test_longer_sound_and_a_varying_frame_rate_are_no_damage(clip, cli, tmp_path):
    assert cli("watch", encode(clip, tmp_path / "sound.mkv", sound=12)).status == 0
    assert cli("watch", encode(clip, tmp_path / "pauses.mp4", frames=[*range(20), *range(60, 80)])).status == 0


def test_a_download_that_drops_is_reported(clip, club, cli, tmp_path):
    encode(clip, tmp_path / "door-20260302-093000.mp4")

    class Dropping(SimpleHTTPRequestHandler):
        def copyfile(self, source, target):
            target.write((data := source.read())[: len(data) * 4 // 10])

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Dropping, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        result = cli("watch", f"http://127.0.0.1:{server.server_port}/door-20260302-093000.mp4")
        server.shutdown()
    assert (result.status, "to 0:08" in result.err) == (1, True)
    assert sightings(club, date.today()) == []


def test_sightings_that_the_library_refuses_are_reported(clip, club, cli, tmp_path, monkeypatch):
    def refuse(*arguments):
        raise LibraryError("The disk is full.")

    monkeypatch.setattr("facelens.attendance.recorder.keep_sighting", refuse)
    result = cli("watch", encode(clip, tmp_path / "door.mp4"))
    assert (result.status, "s4" in result.out) == (1, True)
    assert "door.mp4 from 0:00 to 0:01 were not kept. The disk is full." in result.err


def test_a_missing_file_stops_no_other(clip, club, cli, tmp_path):
    result = cli("watch", tmp_path / "gone.mp4", encode(clip, tmp_path / "door.mp4"))
    assert (result.status, "s4" in result.out, "gone.mp4 does not exist" in result.err) == (1, True, True)


def test_the_time_comes_from_the_name_the_metadata_or_the_saving(clip, workspace, tmp_path):
    stated = datetime(2026, 3, 4, 12, 15)
    path = encode(clip, tmp_path / "a.mp4", creation_time=stated.astimezone(UTC).isoformat().replace("+00:00", "Z"))
    plain = encode(clip, tmp_path / "plain.mp4")
    os.utime(plain, (0, datetime(2026, 3, 5, 10, 0, 8).timestamp()))
    copies = [
        shutil.copy(path, tmp_path / f"{name}.mp4") for name in ("ch1_20260302093000", "2026-03-04", "2026-03-03")
    ]
    assert [find_recording(workspace, each).started for each in (path, *copies, plain)] == [
        stated,
        datetime(2026, 3, 2, 9, 30),
        stated,
        datetime(2026, 3, 3),
        datetime(2026, 3, 5, 10),
    ]


def test_a_recording_from_a_recorder_without_a_clock_is_watched(clip, club, cli, tmp_path):
    os.utime(path := encode(clip, tmp_path / "door.mp4"), (0, 0))
    result = cli("watch", path)
    assert (result.status, "s4" in result.out) == (0, True), result.err
    assert find_recording(club, path).started.year <= 1970


def test_another_time_moves_the_sightings_and_a_copy_counts_once(clip, club, cli, tmp_path):
    path = encode(clip, tmp_path / "door 2026-03-02 09.30.mp4")
    assert "from 2026-03-02 09:30:00, as its name says" in cli("watch", path).err
    cli("watch", path, "--recorded", "2026-03-03 10:00")
    cli("watch", shutil.copy(path, tmp_path / "copy.mp4"))
    assert [each.started for each in sightings(club, date.min, last=date.max)] == [datetime(2026, 3, 3, 10)]


@needs_shared
def test_a_squeezed_recording_is_noticed_stretched_and_remembered(cli):
    case = SHARED / "cases" / "squeezed-recorder-video"

    def watched(name, *more):
        result = cli("watch", case / name, "--json", "--no-keep", *more)
        return {line["name"] for line in result.lines} - {None}, "--aspect 16:9" in result.err

    cli("enroll", case / "people")
    everybody, _ = watched("control.mp4")
    assert len(everybody) == 6 and watched("squeezed.mp4")[1]
    assert watched("squeezed.mp4", "--aspect", "16:9") == watched("squeezed.mp4") == (everybody, False)
    assert cli("watch", case / "squeezed.mp4", "--aspect", "wide").status == 2


def test_a_renamed_recording_follows_its_new_name(clip, club, cli, tmp_path):
    path = encode(clip, tmp_path / "door 2026-03-02 09.30.mp4")
    for name, started in (("door 2026-03-03 18.00", (3, 18)), ("door", (3, 18)), ("door 2026-03-04", (4, 0))):
        cli("watch", path)
        cli("watch", path := path.rename(tmp_path / f"{name}.mp4"))
        (only,) = sightings(club, date.min, last=date.max)
        assert (only.file, only.started) == (path, datetime(2026, 3, *started))


def test_a_damaged_part_is_an_outage_on_the_sheet(clip, club, cli, tmp_path):
    data = bytearray((path := encode(clip, tmp_path / "door 2026-03-02 18.00.mp4")).read_bytes())
    data[len(data) // 2 : len(data) * 8 // 10] = bytes(len(data) * 8 // 10 - len(data) // 2)
    path.write_bytes(data)
    cli("members", "Club", "--add", "s4")
    cli("meetings", "Club", "--every", "mon", "--at", "18:00-19:00")
    cli("watch", path)
    assert "Mon 2 Mar, 18:00: No camera was watching from 18:00:0" in cli("register").out


@needs_shared
@pytest.mark.parametrize(
    ("case", "place", "expected"),
    [
        ("midnight", "Europe/Berlin", [("2026-03-06T22:00", hours) for hours in (2.5, 2.5, 1.67, 1.67)]),
        ("clock-change", "Europe/Berlin", [("2026-10-25T00:30", 7), (None, 0)]),
        ("utc-file-names", "America/New_York", [("2026-03-10T20:30", 0)] * 2),
    ],
)
def test_nights_clock_changes_and_names_in_utc_give_one_meeting(case, place, expected, cli, zone):
    zone(place)
    cli("members", "Club", "--import", SHARED / "cases" / case / "people")
    cli("watch", *sorted((SHARED / "cases" / case).glob("*.mp4")))
    lines = cli("register", "--json").lines
    assert [(line["arrived"] and line["arrived"][:16], line["hours"]) for line in lines] == expected


@needs_shared
def test_a_phones_and_a_cameras_video_get_the_clock_of_the_place(workspace, zone):
    zone("America/New_York")
    found = [find_recording(workspace, path).started for path in sorted((SHARED / "cases/video-times").iterdir())]
    assert found == [datetime(2009, 6, 14, 2, 30), datetime(2022, 8, 30, 20, 31, 37)]
