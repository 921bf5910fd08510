"""What makes a video the same video: its coded pictures, whatever container and tags they come in."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import av
from av.container import InputContainer

from facelens.errors import PhotoError, SourceError
from facelens.video.containers import open_video, packets_from, stamp
from facelens.video.sources import VideoFile, no_picture

# A video gives between half as many samples and this many. It is no whole number, so that no usual length lies on the
# edge between two steps.
_MOST_SAMPLES = 23.3
# Containers round times differently, so a step ends between two frames at the usual rates.
_OFF_FRAME_SECONDS = 0.0083
# A stream that has hardly any keyframes is sampled by its first packets after each.
_MOST_PACKETS = 600
# For each codec whose containers add units of their own: the filter to one framing, and which units are picture data.
_SLICES = {
    "h264": ("h264_mp4toannexb", lambda header: 1 <= header & 31 <= 5),
    "hevc": ("hevc_mp4toannexb", lambda header: header >> 1 < 32),
}


def picture_digest(path: Path) -> str:
    """SHA-256 of up to 25 groups of pictures, spread over the whole length. A short video is covered whole.

    Retagging or remuxing leaves it as it is. It changes when the video is cut, or when a missing part arrives that
    reaches into a sample, as any twelfth of the length does. Raises `PhotoError` if the file holds no video.
    """
    digest = hashlib.sha256()
    try:
        with open_video(VideoFile(path)) as (container, stream):
            for group in _sampled_groups(container, stream):
                for data in _picture_data(stream, group):
                    digest.update(data)
    except SourceError as error:
        raise PhotoError(str(error)) from error
    if digest.digest() == hashlib.sha256().digest():
        raise PhotoError(str(no_picture(VideoFile(path))))
    return digest.hexdigest()


def _sampled_groups(container: InputContainer, stream: av.VideoStream) -> Iterator[list[av.Packet]]:
    last, _ = _group_at(container, stream, (container.duration or 0) / av.time_base)
    if not last:
        return
    length = max(_seconds(stream, packet) for packet in last)
    step = 2.0 ** math.ceil(math.log2(max(length, 1) / _MOST_SAMPLES)) + _OFF_FRAME_SECONDS
    wanted = 0.0
    for _ in range(math.ceil(_MOST_SAMPLES) + 1):
        group, following = _group_at(container, stream, wanted)
        yield group
        if following is None or following > length:
            break
        wanted = max(_seconds(stream, group[0]) + step, following + _OFF_FRAME_SECONDS)
    yield last


def _group_at(container: InputContainer, stream: av.VideoStream, time: float) -> tuple[list[av.Packet], float | None]:
    """The packets from the last keyframe up to `time`, and the time of the next keyframe."""
    group: list[av.Packet] = []
    with closing(packets_from(container, stream, time)) as packets:
        for packet in (each for each in packets if each.stream is stream):
            if packet.is_keyframe:
                if group and (stamp(packet) is None or _seconds(stream, packet) > time):
                    return group, _seconds(stream, packet)
                group = []
            if len(group) < _MOST_PACKETS:
                group.append(packet)
    return group, None


def _picture_data(stream: av.VideoStream, packets: list[av.Packet]) -> Iterator[bytes]:
    if stream.codec_context.name not in _SLICES:
        yield from map(bytes, packets)
        return
    name, is_slice = _SLICES[stream.codec_context.name]
    # What cannot be parsed is damaged, and adds nothing.
    with suppress(av.FFmpegError):
        framing = av.BitStreamFilterContext(name, stream)
        for packet in packets:
            with suppress(av.FFmpegError):
                # The filter empties the packet that it is given.
                framed = framing.filter(av.Packet(bytes(packet)))
                units = b"".join(map(bytes, framed)).split(b"\0\0\1")
                yield from (unit.rstrip(b"\0") for unit in units[1:] if unit and is_slice(unit[0]))


def _seconds(stream: av.VideoStream, packet: av.Packet) -> float:
    return float(((stamp(packet) or 0) - (stream.start_time or 0)) * packet.time_base)
