"""Opening a file or a stream with FFmpeg, and finding a place in it."""

import os
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import av
from av.container import InputContainer

from facelens.errors import SourceError
from facelens.video.certificates import check_certificate, secured
from facelens.video.sources import Stream, VideoFile, missing_file, no_picture

SILENCE_SECONDS = 8.0
"""A stream that sends nothing for so long is given up."""

# A damaged stretch of a file can fail so many reads in a row before its packets go on.
_MOST_FAILED_READS = 200
# A playlist may not lead from the disk to the network. With `sortdts`, AVI keeps its times across a hole.
_FILE_OPTIONS = {"protocol_whitelist": "file", "fflags": "+sortdts"}
# Measuring the frame rate would delay the first picture.
_STREAM_OPTIONS = {"rtsp_flags": "prefer_tcp", "fpsprobesize": "0", "analyzeduration": "1000000"}


@contextmanager
def open_video(source: VideoFile | Stream) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """The container, and its main picture stream."""
    with ExitStack() as stack:
        opened = _open_file(source.path) if isinstance(source, VideoFile) else _open_stream(source, stack)
        container = stack.enter_context(opened)
        stream = container.streams.best("video")
        # FFmpeg would play a text file as scrolling letters.
        if not isinstance(stream, av.VideoStream) or not stream.codec_context or container.format.name == "tty":
            raise no_picture(source)
        yield container, stream


def read_packets(container: InputContainer) -> Generator[av.Packet, None, None]:
    """Those of every stream, past any damage, until the end or a timeout."""
    failures = 0
    while failures < _MOST_FAILED_READS:
        try:
            with closing(container.demux()) as packets:  # type: ignore[type-var]
                for packet in packets:
                    if packet.size:
                        failures = 0
                        yield packet
            return
        except av.InvalidDataError:
            failures += 1
        except av.FFmpegError:
            return


def packets_from(container: InputContainer, stream: av.VideoStream, seconds: float) -> Generator[av.Packet, None, None]:
    """The packets of every stream, from a keyframe that is no later than `seconds` into the picture stream.

    Some formats seek to any packet near the time, and a file that is cut off has none there, so it tries ever earlier.
    """
    assert stream.time_base is not None
    zero = stream.start_time or 0
    wanted = zero + round(seconds / stream.time_base)
    for attempt in _ever_earlier(seconds):
        from_start = attempt < 0
        try:
            container.seek(zero + round(attempt / stream.time_base), stream=stream)
        except av.FFmpegError:
            # A stream of bare frames has no times to seek by.
            with suppress(av.FFmpegError):
                container.seek(0, unsupported_byte_offset=True)
        with closing(read_packets(container)) as packets:
            key = next((each for each in packets if each.stream is stream and each.is_keyframe), None)
            if key is not None and (from_start or (stamp(key) or 0) <= wanted):
                yield key
                yield from packets
                return


def stamp(packet: av.Packet) -> int | None:
    """When it is shown, in its stream's time base."""
    return packet.dts if packet.pts is None else packet.pts


def _ever_earlier(seconds: float) -> Iterator[float]:
    """It ends before the start, since the first frame is decoded a little before it is shown."""
    early = 0.0
    while early < seconds:
        yield seconds - early
        early = 2 * early + 1
    yield from (0, -1)


def _open_file(path: Path) -> InputContainer:
    if not os.path.isfile(path):  # noqa: PTH113 (never raises, as for a name that is too long)
        raise SourceError(f"{path} is not a video file.") if os.path.lexists(path) else missing_file(path)
    if not os.access(path, os.R_OK):
        raise SourceError(f"You are not allowed to read {path}.")
    try:
        return av.open(f"file:{path.absolute()}", container_options=_FILE_OPTIONS, metadata_errors="replace")
    except av.FFmpegError as error:
        raise no_picture(VideoFile(path)) from error


def _open_stream(stream: Stream, stack: ExitStack) -> InputContainer:
    address, options = stack.enter_context(secured(stream))
    # FFmpeg's own timeouts. PyAV's call into Python while they wait, which crashes a program that is quitting.
    timeouts = dict.fromkeys(("timeout", "rw_timeout"), str(round(1e6 * SILENCE_SECONDS)))
    try:
        return av.open(address, container_options=_STREAM_OPTIONS | timeouts | options, metadata_errors="replace")
    except av.FFmpegError as error:
        # FFmpeg's error quotes the address, password included, so it goes no further.
        timed_out = isinstance(error, av.TimeoutError)
    if not timed_out:
        check_certificate(stream)
    raise SourceError(
        f"{stream.title} gives no video. Check that the camera is on, and the address, user name and password."
    )
