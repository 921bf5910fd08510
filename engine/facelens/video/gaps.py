"""Which parts of a recording gave no picture."""

import math

from facelens.video.frames import Span

# Less than this hides nobody.
_NOTICED_SECONDS = 0.5
_NOTICED_FRAMES = 4


class Gaps:
    """A gap is a pause between two frames in which damage was met. Any other pause is a frame that stays on show.

    It adds to `found`. Frames are at most `period` apart when nothing is missing, or `every` if only some are read.
    """

    def __init__(self, found: list[Span], period: float, start: float, every: float) -> None:
        self.least = max(_NOTICED_SECONDS, _NOTICED_FRAMES * period)
        self._found = found
        self._longest_pause = max(self.least, 1.25 * every)
        self._last = start
        self._damaged: list[float] = []

    def damage(self, time: float) -> None:
        """Packets are read ahead of their frames, so this may lie some frames in the future."""
        self._damaged.append(time)

    def frame(self, time: float) -> None:
        if self._damaged and min(self._damaged) <= time + self.least and time - self._last > self._longest_pause:
            self._add(time)
        self._damaged = [each for each in self._damaged if each > time]
        self._last = time

    def end(self, duration: float, cut: bool) -> None:
        """There are no more frames. A recording that is `cut` was to go on, until `duration` if it says how long."""
        if (cut or self._damaged) and duration - self._last > self._longest_pause:
            self._add(duration)
        elif cut:
            self._add(math.inf)

    def _add(self, end: float) -> None:
        # A part may be played more than once.
        if not any(start < end and self._last < known_end for start, known_end in self._found):
            self._found.append((self._last, end))
            self._found.sort()
