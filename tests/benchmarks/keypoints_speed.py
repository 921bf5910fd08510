"""Speed of the keypoint methods: python -m tests.benchmarks.keypoints_speed [--data DIR] [--models DIR]"""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
from PySide6.QtGui import QImage, QPainter

from facelens.explanation.keypoints.pair import FacePair
from facelens.features.keypoints.sift_ritf import sift_ritf
from facelens.features.models import Models
from facelens.methods.keypoints import Sift, SiftRitf
from facelens.methods.msift import Msift
from facelens.methods.recognizer import Recognizer
from facelens_ui.figures.matches import MatchDrawing
from facelens_ui.launch import application
from tests.benchmarks.keypoints import face_of, listed
from tests.support.data import SHARED

ENROLLED = 1000


def milliseconds(work, items):
    """The median by the clock, and in CPU time."""
    times = []
    for item in items:
        before = time.perf_counter(), time.process_time()
        work(item)
        times.append(np.subtract((time.perf_counter(), time.process_time()), before))
    return np.median(times, axis=0) * 1000


def report(title, work, items, each=1):
    clock, cpu = milliseconds(work, items) / each
    print(f"{title}: {clock:.2f} ms ({cpu:.2f} ms of CPU)")
    return clock


def match_and_draw(method, faces):
    drawing = MatchDrawing([FacePair(*faces).match(method)])
    image = QImage(*drawing.size, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        drawing.paint(painter)


def time_method(method, faces):
    pairs = zip(faces[::2], faces[1::2], strict=True)
    report(f"{method.name}, a pair described, matched and drawn", lambda pair: match_and_draw(method, pair), pairs)
    # The time does not depend on who is enrolled, so the faces are repeated under new names.
    features = method.describe(faces)
    enrolled = [features[index % (len(faces) - 20)] for index in range(ENROLLED)]
    recognizer = Recognizer.fit(method, enrolled, [str(index) for index in range(ENROLLED)])
    report(f"{method.name}, calibrating {ENROLLED:,} faces once", lambda _: recognizer.thresholds(), [None])
    title = f"{method.name}, a probe described and searched among {ENROLLED:,}"
    report(title, lambda face: recognizer.identify(method.describe([face])), faces[-20:])


def time_batch(method, faces):
    crops = [method.cut(face) for face in faces]
    pictures, masks = np.array([crop.grey() for crop in crops]), np.array([crop.mask() for crop in crops])
    plain, runs = cv2.SIFT_create(), [pictures] * 5

    def in_a_loop(batch):
        return [plain.detectAndCompute(picture, None) for picture in batch]

    loop = report("OpenCV's SIFT in a loop, a face", in_a_loop, runs, len(faces))
    for title, where in (("on the head, as the method does", masks), ("on the whole crop", None)):
        ours = report(f"SIFT/RITF {title}", lambda batch, where=where: sift_ritf(batch, masks=where), runs, len(faces))
        print(f"  {loop / ours:.2f} times as fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=SHARED / "data")
    parser.add_argument("--models", type=Path, default=SHARED / "models")
    arguments = parser.parse_args()
    application()
    loaded = Models.load(arguments.models)
    orl = [face_of(loaded, path) for path in listed(arguments.data / "orl")[0][:96]]
    time_batch(SiftRitf(loaded), orl)
    for kind in (Sift, SiftRitf, Msift):
        time_method(kind(loaded), orl)
