"""The SR-CNN paper's Table 4: how long the CPU and the GPU take to recognise many faces."""

import time
from collections.abc import Sequence
from itertools import cycle, islice

from facelens.compute.parallel import batches
from facelens.methods.base import Method, Model
from facelens.progress import Progress, Step
from facelens.vision.faces import Face

PUBLISHED_SPEED_UPS = {200: 6.06, 500: 6.37, 800: 6.51, 1100: 6.69, 1400: 6.92}

# Large enough to keep every core busy, and small enough to be cancelled within seconds.
_SMALLEST_BATCH = 100


def seconds_to_recognise(
    method: Method, model: Model, faces: Sequence[Face], counts: Sequence[int], progress: Progress
) -> list[float]:
    """For each of `counts`, the time to describe and score so many of `faces`, which are repeated if they are few."""
    size = max(method.models.device.batch, _SMALLEST_BATCH)

    def timed(count: int) -> float:
        started = time.perf_counter()
        for batch in batches(list(islice(cycle(faces), count)), size):
            progress(Step("Timing"))
            model.score(method.describe(batch))
        return time.perf_counter() - started

    # The first run compiles the GPU's kernels.
    timed(min(counts))
    return [timed(count) for count in counts]
