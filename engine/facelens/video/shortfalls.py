"""What a watch did not see, in words."""

import math
from collections.abc import Sequence

from facelens.video.capture import Capture
from facelens.video.clock import clock
from facelens.video.frames import Span

_MOST_LISTED = 5


def unseen(title: str, gaps: Sequence[Span]) -> str:
    """Empty if there are no gaps."""
    parts = [_span(start, end) for start, end in gaps]
    more = f" and in {len(parts) - _MOST_LISTED} more places" if len(parts) > _MOST_LISTED else ""
    where = ", ".join(parts[:_MOST_LISTED]) + more
    return f"{title} is cut off or damaged: it gave no picture {where}, so nobody was seen there." if gaps else ""


def _span(start: float, end: float) -> str:
    return f"after {clock(start)}" if math.isinf(end) else f"from {clock(start)} to {clock(max(end + 0.5, start + 1))}"


def reconnecting(title: str) -> str:
    return f"{title} sends no picture. Reconnecting…"


def outages(capture: Capture) -> str:
    """Empty if there were none."""
    when = ", ".join(f"from {start:%H:%M:%S} to {end:%H:%M:%S}" for start, end in capture.outages)
    return when and f"{capture.source.title} sent no picture {when}, so nobody was seen then."
