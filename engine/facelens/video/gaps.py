"""Which parts of a recording gave no picture."""

from contextlib import suppress
from pathlib import Path

# Less than this hides nobody.
_NOTICED_SECONDS = 0.5
_NOTICED_FRAMES = 4

Span = tuple[float, float]


class Gaps:
    """Is told the time of each frame. A recording that states its `duration` and has all its frames has no gap."""

    def __init__(self, duration: float, period: float) -> None:
        self._duration, self._period = duration, period
        self._least = max(_NOTICED_SECONDS, _NOTICED_FRAMES * period)
        self._jumps: list[Span] = []
        self._frames = 0
        self._last: float | None = 0.0

    def see(self, time: float) -> None:
        if self._last is not None and time - self._last > self._least:
            self._jumps.append((self._last, time))
        self._last, self._frames = time, self._frames + 1

    def skip(self) -> None:
        """The user seeks, which loses nothing."""
        self._last = None

    def found(self, ended: bool, path: Path | None) -> list[Span]:
        """So far, and with what is missing after the last frame if the reading has `ended`."""
        if ended and self._duration and self._frames >= self._duration / self._period - 1:
            return []
        cut = ended and self._last is not None and self._duration - self._last > self._least
        if cut and self._last is not None and not (path and self._only_sound_follows(path, self._last)):
            return sorted({*self._jumps, (self._last, self._duration)})
        return sorted(set(self._jumps))

    def _only_sound_follows(self, path: Path, time: float) -> bool:
        """Whether the file is whole, and merely longer than its pictures."""
        import av  # Slow to import.

        with suppress(OSError, av.FFmpegError), path.open("rb") as file, av.open(file, "r") as container:
            ends, start = {"video": 0.0}, (container.start_time or 0) / av.time_base
            missing = sum(stream.frames for stream in container.streams.video[:1])
            for packet in container.demux():
                missing -= packet.stream.type == "video"
                if packet.pts is not None and packet.time_base and packet.size:
                    end = float((packet.pts + (packet.duration or 0)) * packet.time_base) - start
                    ends[packet.stream.type] = max(ends.get(packet.stream.type, 0), end)
            stated = (container.duration or 0) / av.time_base
            return missing <= 0 and max(ends["video"] - time, stated - max(ends.values())) <= self._least
        return False
