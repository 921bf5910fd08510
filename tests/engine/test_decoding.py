"""Files as cameras, phones and recorders write them: each frame at its time, what is missing, and their digests."""

import math
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

import av
import cv2
import numpy as np
import pytest
from av.video.reformatter import ColorPrimaries, ColorTrc

from facelens.errors import PhotoError
from facelens.video.digest import picture_digest
from facelens.video.reader import frame_at, open_reader
from facelens.video.sources import VideoFile
from facelens.video.survey import survey
from tests.support.clips import Actor, Clip, swaying
from tests.support.data import SHARED, needs_shared
from tests.support.videos import CODECS, RATE, number_of, numbered, write


def remux(source, target, **metadata):
    with av.open(str(source)) as old, av.open(str(target), "w") as new:
        new.metadata.update(metadata)
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in old.demux(video=0):
            if packet.size:
                packet.stream = stream
                new.mux(packet)
    return target


def spoilt(path, folder, start, end=None):
    """A copy with zeros between two shares of its bytes, or cut off at `start`."""
    data = bytearray(path.read_bytes())
    first = round(len(data) * start)
    if end is None:
        del data[first:]
    else:
        data[first : round(len(data) * end)] = bytes(round(len(data) * end) - first)
    (copy := folder / f"spoilt{path.suffix}").write_bytes(data)
    return copy


def read(path, start=0, every=0):
    with closing(open_reader(VideoFile(path))) as reader:
        return list(reader.frames(start, every)), reader.gaps


@pytest.fixture(scope="module", params=CODECS)
def whole(request, tmp_path_factory):
    return write(tmp_path_factory.mktemp("whole") / f"whole.{request.param}")


def test_every_frame_comes_at_its_time(whole):
    frames, gaps = read(whole)
    assert [number_of(frame.pixels) for frame in frames] == list(range(200))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(200) / RATE, abs=1.01 / RATE)
    assert gaps == []


def test_a_frame_is_found_again_by_its_time(whole):
    frames, _ = read(whole)
    for number in (0, 1, 39, 40, 41, 118, 199):
        assert number_of(frame_at(whole, round(frames[number].time, 3))) == number
    assert number_of(frame_at(whole, 1000)) == 199


@pytest.mark.parametrize("kind", ["mp4", "mkv", "ts"])
def test_a_varying_frame_rate_is_no_damage_and_a_seek_gives_the_frame_on_show(kind, tmp_path):
    numbers = [*range(0, 100, 10), *range(100, 160), *range(300, 330)]
    path = write(tmp_path / f"varying.{kind}", numbers)
    for seconds in (0.5, 3.99, 4.5, 9, 12.1):
        assert number_of(frame_at(path, seconds)) == max(each for each in numbers if each <= seconds * RATE)
    assert read(path)[1] == read(path, every=1)[1] == []


def test_samples_are_true_frames_about_a_step_apart(whole):
    exact = {frame.time: frame.pixels for frame in read(whole)[0]}
    samples, gaps = read(whole, every=1)
    assert gaps == [] and samples[-1].time > 6.8
    assert all(0.65 < later.time - earlier.time < 1.2 for earlier, later in pairwise(samples))
    assert all(np.array_equal(frame.pixels, exact[frame.time]) for frame in samples)


@pytest.mark.parametrize("every", [0, 1])
def test_a_middle_that_is_still_zeros_is_a_gap(whole, every, tmp_path):
    frames, gaps = read(spoilt(whole, tmp_path, 0.3, 0.6), every=every)
    ((start, end),) = gaps
    assert 1 < start < 2.8 and 4.4 < end < 6.6
    assert frames[-1].time == pytest.approx(number_of(frames[-1].pixels) / RATE, abs=0.1)


@pytest.mark.parametrize("every", [0, 1])
@pytest.mark.parametrize("zeros_to", [None, 1])
def test_a_file_that_is_cut_off_or_ends_in_zeros_has_a_gap_to_its_end(whole, zeros_to, every, tmp_path):
    ((start, end),) = read(spoilt(whole, tmp_path, 0.55, zeros_to), every=every)[1]
    assert 3 < start < 4.8
    assert end == (math.inf if whole.suffix in (".ts", ".mpg") else pytest.approx(8, abs=0.2))


def test_a_transport_stream_that_is_cut_between_its_units_is_known_by_its_last_frame(tmp_path):
    data = (path := write(tmp_path / "cut.ts")).read_bytes()
    with av.open(str(path)) as file:
        last_key = [packet.pos for packet in file.demux() if packet.is_keyframe][-1]
    path.write_bytes(data[: last_key + 3 * 188])
    assert read(path)[1][0][1] == read(path, every=1)[1][0][1] == math.inf


def test_recordings_that_were_joined_play_one_after_the_other(tmp_path):
    (joined := tmp_path / "joined.ts").write_bytes(2 * write(tmp_path / "part.ts", range(100)).read_bytes())
    frames, gaps = read(joined)
    assert (len(frames), frames[-1].time, gaps) == (200, pytest.approx(8, abs=0.2), [])
    assert read(joined, every=1)[0][-1].time > 6.8


def test_bare_frames_without_a_container_are_read(tmp_path):
    path = write(tmp_path / "bare.h264", codec="libx264", bf="0")
    assert [number_of(frame.pixels) for frame in read(path)[0]] == list(range(200))
    assert number_of(frame_at(path, 3)) == 75


def test_a_survey_gives_each_person_once_from_when_they_came(workspace, orl, tmp_path):
    actors = [Actor(4, swaying(90, 96)), Actor(7, (326, 96), 1.5, 3.5), Actor(13, (326, 96), 3.5)]
    clip = Clip(orl, actors, 6, rate=10)
    people = survey(workspace.method(), clip.save(tmp_path / "party.mp4")).people
    firsts = {name: first for seen, first in people for name in clip.actors_at(seen.face.in_photo, seen.spot.seconds)}
    assert (len(people), firsts) == (3, pytest.approx({"s4": 0, "s7": 2, "s13": 4}, abs=0.6))


def test_a_survey_tells_what_it_could_not_see(workspace, tmp_path):
    path = write(tmp_path / "whole.mp4")
    assert survey(workspace.method(), path).gaps == []
    assert survey(workspace.method(), spoilt(path, tmp_path, 0.33)).gaps[0][1] == 8


@pytest.mark.parametrize("marked", [True, False])
def test_interlaced_movement_leaves_no_comb(marked, tmp_path):
    def combed(number):
        pixels = np.zeros((480, 160, 3), np.uint8)
        for field in (0, 1):
            left = 4 * (2 * number + field)
            pixels[100 + field : 300 : 2, left : left + 40] = 255
        return pixels

    path = write(tmp_path / "tape.ts", range(12), combed, qp="10", **({"flags": "+ildct+ilme"} if marked else {}))
    frames, _ = read(path)
    assert len(frames) == 12
    assert cv2.absdiff(frames[6].pixels[110:290:2], frames[6].pixels[111:290:2]).max() < 60


@pytest.mark.parametrize(("curve", "coded"), [(ColorTrc.ARIB_STD_B67, 191), (ColorTrc.SMPTE2084, 148)])
def test_paper_white_is_bright_in_hdr(curve, coded, tmp_path):
    tags = {"color_trc": curve, "color_primaries": ColorPrimaries.BT2020, "pix_fmt": "yuv420p10le"}
    path = write(tmp_path / "hdr.mov", range(3), lambda _: np.full((64, 64, 3), coded, np.uint8), tags=tags)
    assert frame_at(path, 0) == pytest.approx(191, abs=8)


@pytest.mark.parametrize(("kind", "keyframes"), [("mp4", 1), ("mp4", 30), ("mov", 30)])
def test_the_digest_survives_retagging_and_remuxing(kind, keyframes, tmp_path):
    path = write(tmp_path / f"a.{kind}", range(700), keyframes=keyframes)
    copies = [remux(path, tmp_path / f"b.{other}", title="Holiday") for other in ("mp4", "mkv", "ts")]
    assert {picture_digest(each) for each in copies} == {picture_digest(path)}


def test_the_digest_tells_other_pictures_a_hole_and_a_cut(whole, tmp_path):
    other = write(tmp_path / f"other{whole.suffix}", picture=lambda number: numbered(number + (number == 90)))
    digests = [picture_digest(spoilt(whole, tmp_path, *part)) for part in ((0.45, 0.55), (0.9,))]
    assert len({picture_digest(whole), picture_digest(other), *digests}) == 4


@pytest.mark.parametrize("content", [b"", bytes(5000), b"Some text.\n" * 500])
def test_what_is_no_video_has_no_frame_and_no_digest(content, tmp_path):
    for name in ("a.mp4", "a.txt"):
        (tmp_path / name).write_bytes(content)
        for ask in (picture_digest, lambda path: frame_at(path, 0)):
            with pytest.raises(PhotoError, match="holds no video"):
                ask(tmp_path / name)


def test_a_playlist_on_the_disk_opens_no_connection(tmp_path):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        lines = ["#EXTM3U", "#EXT-X-TARGETDURATION:1", "#EXTINF:1,", f"http://127.0.0.1:{server.server_port}/a.ts"]
        (tmp_path / "a.m3u8").write_text("\n".join([*lines, "#EXT-X-ENDLIST"]))
        try:
            with pytest.raises(PhotoError):
                frame_at(tmp_path / "a.m3u8", 0)
        finally:
            server.shutdown()
    assert asked == []


@needs_shared
def test_everybody_in_an_interlaced_recording_is_named(cli):
    case = SHARED / "cases" / "interlaced"
    cli("enroll", case / "people")
    result = cli("watch", case / "interlaced.ts", "--json", "--no-keep")
    assert (result.status, len({line["name"] for line in result.lines} - {None})) == (0, 8)
