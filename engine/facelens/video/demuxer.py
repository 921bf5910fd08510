"""A picture stream's packets, with times that start at 0 and go on, and what they tell of damage."""

import os
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

import av
from av.container import InputContainer

from facelens.video.containers import packets_from, read_packets, stamp
from facelens.video.gaps import Gaps

_USUAL_PERIOD = 1 / 25
# A container's own headers take at most this share of the packets' bytes, and so many bytes more.
_OVERHEAD_SHARE = 0.25
_OVERHEAD_BYTES = 2048
# Their length is only that of the packets that are there, and their clock may start again anywhere.
_BROADCAST_FORMATS = ("mpegts", "mpeg")
# MPEG-TS is made of units. Each pair is a unit's size, and how far from its end it has the sync byte.
_TS_UNITS = ((188, 188), (192, 188), (204, 204))
_TS_SYNC = 0x47


class Demuxer:
    """`path` is None for a stream. The `duration` is 0 if it is unknown, as for a live one."""

    def __init__(self, container: InputContainer, stream: av.VideoStream, path: Path | None) -> None:
        assert stream.time_base is not None
        self._container = container
        self._stream = stream
        self._path = path
        self._format = container.format.name.split(",")[0]
        self._tick = float(stream.time_base)
        rate = float(stream.average_rate or stream.guessed_rate or 0)
        self.period = 1 / rate if 0.01 < rate < 1000 else _USUAL_PERIOD
        # FFmpeg shortens the duration of an AVI that is cut off, but not its count of frames.
        ticks = max(stream.duration or 0, stream.frames if self._format == "avi" else 0)
        self._stated = ticks * self._tick or max(container.duration or 0, 0) / av.time_base
        self._states_pictures = ticks > 0
        self.duration = self._stated
        self.open_ended = not self._stated or self._format in _BROADCAST_FORMATS
        """Whether the format does not say how long the recording was meant to be."""
        self._untouched = True
        self._count = 0
        self._picture_end = 0.0
        self._any_end = 0.0

    def packets(self, start: float, gaps: Gaps) -> Generator[av.Packet, None, None]:
        """From a keyframe at or before `start`."""
        fresh = self._untouched and start <= 0
        self._untouched = False
        self._count = 0
        self._picture_end = 0.0
        shift = -(self._stream.start_time or 0)
        order: int | None = None
        position: int | None = None
        explained = 0
        source = read_packets(self._container) if fresh else packets_from(self._container, self._stream, start)
        with closing(source) as packets:
            for packet in packets:
                self._note_end(packet)
                if packet.stream is not self._stream:
                    explained += packet.size
                    continue
                order, shift = self._retime(packet, order, shift)
                time = (packet.pts or 0) * self._tick
                paused = time - self._picture_end > gaps.least
                if packet.is_corrupt or (paused and self._skipped_bytes(position, packet.pos, explained)):
                    gaps.damage(time)
                if packet.pos is not None:
                    position = packet.pos
                    explained = 0
                explained += packet.size
                self._count += 1
                self._picture_end = max(self._picture_end, time + (packet.duration or 0) * self._tick)
                yield packet

    def cut_off(self, gaps: Gaps) -> bool:
        """Whether the packets, which have all been read, ended before they were meant to."""
        if 0 < self._stream.frames <= self._count:
            return False
        # Sound may go on after the last picture.
        reached = self._picture_end if self._states_pictures else max(self._picture_end, self._any_end)
        if self._stated - reached > gaps.least:
            return True
        return self._format == "mpegts" and self._path is not None and not _ends_with_whole_units(self._path)

    def _retime(self, packet: av.Packet, order: int | None, shift: int) -> tuple[int, int]:
        """Gives its time in the order of decoding, and the shift, which grows where the recorder's clock fell back."""
        following = 0 if order is None else order + max(round(self.period / self._tick), 1)
        shown = stamp(packet)
        if shown is None:
            packet.pts = packet.dts = following
            return following, shift
        decoded = shown if packet.dts is None else packet.dts
        if self.open_ended and packet.dts is not None and order is not None and decoded + shift < order:
            shift = following - decoded
        packet.pts = shown + shift
        packet.dts = decoded + shift
        return packet.dts, shift

    def _note_end(self, packet: av.Packet) -> None:
        if packet.pts is not None and packet.time_base:
            self._any_end = max(self._any_end, float((packet.pts + (packet.duration or 0)) * packet.time_base))

    def _skipped_bytes(self, before: int | None, after: int | None, explained: int) -> bool:
        """Whether FFmpeg passed over bytes that made no sense. In MP4 it follows an index, and passes over none."""
        if before is None or after is None or self._format == "mov":
            return False
        return after - before > (1 + _OVERHEAD_SHARE) * explained + _OVERHEAD_BYTES


def _ends_with_whole_units(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        file.seek(-1024, os.SEEK_END)
        tail = file.read()
        return any(tail[-last] == tail[-last - size] == _TS_SYNC for size, last in _TS_UNITS)
    return False
