"""Faces that blurred copies leave sharp: python -m tests.benchmarks.blurring [MODELS]

Each photo is scanned, its largest face is named, and everybody else is blurred. The same blurring is applied to a
chequered picture, which shows exactly what was touched. A labelled face of 24 px or more is sharp if over a tenth of
the oval in its box keeps its pattern, outside the chosen face's. That one is blurred if its middle has changed.
"""

import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from facelens.vision.faces import overlap
from facelens.vision.photos import Photo
from facelens.workflows.export import find_heads
from facelens.workflows.find import faces_shown, photos_at
from facelens.workflows.people import name_faces
from facelens.workflows.scan import scan
from facelens.workflows.workspace import Workspace
from scripts.face_network.split import is_held_out
from tests.benchmarks.detection import labelled
from tests.support.data import SHARED

SMALLEST = 24


def kept_pattern(blurring):
    """For each pixel, from 0 where it is blurred to 1 where it is not."""
    rows, columns = np.indices(blurring.size[::-1])
    signs = (rows + columns) % 2 * 2 - 1
    board = np.repeat((128 + 100 * signs).astype(np.uint8)[..., None], 3, axis=2)
    return (blurring.applied_to(Photo.from_pixels(board))[..., 0].astype(float) - 128) * signs / 100


def oval(shape, box, grow=1.0):
    x, y, width, height = box
    return (
        cv2.ellipse(
            np.zeros(shape, np.uint8), ((x + width / 2, y + height / 2), (grow * width, grow * height), 0), 1, -1
        )
        > 0
    )


def measure(workspace, photos):
    scan(workspace, [path for path, _ in photos])
    sharp = faces = spoilt = chosen = seconds = 0
    needless = []
    for path, truth in photos:
        (photo,) = photos_at(workspace, [path])
        largest = max(
            (each.record for each in faces_shown(workspace, photo)), key=lambda face: face.box[3], default=None
        )
        if largest:
            name_faces(workspace, [largest.id], f"Chosen {photo}")
        started = time.perf_counter()
        blurring = find_heads(workspace, photo)
        seconds += time.perf_counter() - started
        blurring = blurring.sparing([head.person for head in blurring.heads if head.person])
        kept = kept_pattern(blurring) > 0.5
        own = max(truth, key=lambda each: overlap(each[0], largest.box))[0] if largest else None
        others = [box for box, ignored in truth if box is not own and not ignored and min(box[2:]) >= SMALLEST]
        faces += len(others)
        shown = kept & ~oval(kept.shape, own) if own else kept
        sharp += sum(shown[oval(kept.shape, box)].mean() > 0.1 for box in others)
        if largest:
            chosen += 1
            spoilt += not kept[oval(kept.shape, largest.box, 0.7)].all()
        heads = np.any([oval(kept.shape, box, 2.5) for box, _ in truth], axis=0)
        needless.append((~kept & ~heads).mean())
    return (
        f"{sharp} of {faces} faces sharp ({sharp / faces:.1%}), {spoilt} of {chosen} chosen faces blurred, "
        f"{np.mean(needless):.1%} of the picture blurred needlessly, {seconds / len(photos):.2f} s a photo"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder), Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models")
        for name in ("scenes", "masked-scenes"):
            for half, held_out in (("tuning", False), ("held out", True)):
                photos = [each for each in labelled(SHARED / "data" / name) if is_held_out(each[0].name) == held_out]
                print(f"{name}, {half}: {measure(workspace, photos)}")
