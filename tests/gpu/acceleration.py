"""Table 4 of the SR-CNN paper: the time to find, describe and match the keypoints of 200 to 1,400 faces."""

import time
from dataclasses import replace
from itertools import cycle, islice

import cv2
import numpy as np
from PIL import Image

from facelens.compute.device import CPU, to_numpy
from facelens.compute.parallel import batches, parallel_map
from facelens.features.keypoints.array_sift.extraction import extract
from facelens.features.keypoints.matching import KeypointBatch, nearest_neighbours
from facelens.features.keypoints.ritf import ritf_descriptors
from facelens.features.keypoints.sift_ritf import FACE_RITF, FACE_SIFT, sift_ritf
from facelens.vision.photo_files import find_photos
from facelens.vision.photos import read_photo
from tests.gpu.pictures import sittings

PAPER = {200: 6.06, 500: 6.37, 800: 6.51, 1100: 6.69, 1400: 6.92}
# As the sift-ritf method has them.
SIDE = 128
SIFT = replace(FACE_SIFT, limit=200)


def load_pictures(folder, count):
    """(count, SIDE, SIDE), repeated if `folder` has too few. Synthetic without a folder."""
    if folder is None:
        return sittings(-(-count // 10), 10, SIDE)[0][:count]
    photos = [Image.fromarray(read_photo(path).pixels) for path in islice(find_photos([folder]), count)]
    if not photos:
        raise SystemExit(f"{folder} holds no pictures.")
    return np.array(list(islice(cycle(np.array(each.convert("L").resize((SIDE, SIDE))) for each in photos), count)))


def stored(pictures, device):
    """Features as the library keeps them."""
    return sift_ritf(pictures, device, SIFT, packed=True)


def match_counts(probe, others):
    nearest = nearest_neighbours(probe, others, 0.6, 1.6)
    return to_numpy((nearest.mutual & (nearest.ratio < 0.8)).sum(axis=1)).tolist()


def through_host(probe, pictures, device):
    """As the application works: the features come back to be kept, and are sent again for matching."""
    return match_counts(KeypointBatch.of([probe], device), KeypointBatch.of(stored(pictures, device), device))


def resident(probe, pictures, device):
    """Only the pictures go to the device, and only the counts come back."""
    xp = device.xp
    images = xp.asarray(pictures)
    found = extract(images, SIFT)
    textures = ritf_descriptors(images, found.frames, found.owners, FACE_RITF)
    ranks = xp.arange(len(found.owners)) - xp.searchsorted(found.owners, found.owners)
    most = int(ranks.max()) + 1 if len(ranks) else 1

    def padded(rows):
        block = xp.zeros((len(pictures), most, *rows.shape[1:]), rows.dtype)
        block[found.owners, ranks] = rows
        return block

    others = KeypointBatch(*map(padded, (found.frames, ranks >= 0, found.descriptors, xp.sqrt(textures))))
    return match_counts(KeypointBatch.of([probe], device), others)


def routes(probe, gpu):
    """Each way to count the matches between `probe` and every one of some pictures."""

    def singly(pictures):
        return [count for picture in pictures for count in through_host(probe, picture[None], CPU)]

    def on_gpu(route):
        return lambda pictures: gpu.in_batches(
            "Table 4", lambda part: route(probe, pictures[part], gpu), len(pictures), gpu.batch
        )

    found = {
        "Serial CPU": singly,
        "All cores": lambda pictures: [count for part in parallel_map(singly, batches(pictures, 4)) for count in part],
    }
    return found | {"GPU": on_gpu(through_host), "GPU, resident": on_gpu(resident)} if gpu else found


def print_table(pictures, counts, gpu, repeats):
    """The best of `repeats` runs. Every route ends with its results on the host, so no GPU work is left uncounted."""
    cv2.setNumThreads(1)
    ways = routes(stored(pictures[:1], CPU)[0], gpu)
    # The first call compiles the GPU's kernels.
    matches = {name: sum(route(pictures[:32])) for name, route in ways.items()}
    print("Matches in the first 32 faces: " + ", ".join(f"{name} {total}" for name, total in matches.items()))
    print(f"{'Faces':>6}" + "".join(f"{name:>22}" for name in ways) + f"{'Paper':>8}")
    for count in counts:
        seconds = [min(_timed(route, pictures[:count]) for _ in range(repeats)) for route in ways.values()]
        cells = "".join(f"{f'{each:.3f} s ({seconds[0] / each:.1f}×)':>22}" for each in seconds)
        print(f"{count:>6}{cells}" + (f"{PAPER[count]:>7}×" if count in PAPER else ""), flush=True)


def _timed(route, pictures):
    started = time.perf_counter()
    route(pictures)
    return time.perf_counter() - started
