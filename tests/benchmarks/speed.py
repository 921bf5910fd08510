"""Identifying photos beside the peer, in one run: python -m tests.benchmarks.speed [MODELS]

Times are the best of three, with 100 LFW people enrolled. Start-up is left out, except from the command line's.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from facelens_ui.cli import tune_process

tune_process()

import cv2
import numpy as np

import facelens
from facelens.compute.parallel import CORES
from facelens.vision.faces import overlap
from facelens.vision.photos import file_header
from tests.benchmarks.detection import labelled
from tests.benchmarks.peer import Peer
from tests.benchmarks.phone_photos import phone_photos
from tests.support.data import SHARED, sface_replica


def best_time(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def through_window(window, paths):
    from PySide6.QtWidgets import QApplication

    window.context.show_files.emit(paths)
    while not window.context.jobs.idle:
        QApplication.processEvents()
        time.sleep(0.002)


def real_faces(workspace, peer, paths):
    """How many labelled faces of the enlarged scenes each side finds, at an IoU of 0.4, and how many other boxes."""
    labels = {path.name: (path, boxes) for path, boxes in labelled(SHARED / "data" / "scenes")}
    counts = {"peer": np.zeros(2, int), "FaceLens": np.zeros(2, int)}
    for result in facelens.identify(workspace, paths):
        source, boxes = labels.get(result.path.name, (result.path, []))
        truth = [np.multiply(box, result.size[0] / file_header(source).width) for box, _ in boxes]
        theirs = [row[:4] for row in peer.detect(peer.read(result.path))]
        ours = [face.detection.bounds(result.size) for face in result.faces]
        for side, found in (("peer", theirs), ("FaceLens", ours)):
            real = sum(any(overlap(box, each) >= 0.4 for each in found) for box in truth)
            counts[side] += (real, len(found) - real)
    return "; ".join(f"{side} finds {real} labelled faces and {other} others" for side, (real, other) in counts.items())


def main(models, scratch):
    os.environ["XDG_CONFIG_HOME"] = str(scratch)
    from facelens_ui.launch import application
    from facelens_ui.preferences import Preferences
    from facelens_ui.window import MainWindow

    lfw = SHARED / "data" / "lfw"
    workspace, peer = facelens.Workspace(scratch / "library", models), Peer(models)
    for person in sorted(lfw.glob("[M-Z]*"))[::19][:100]:
        facelens.enroll(workspace, min(person.iterdir()), person.name)
    application()
    window = MainWindow(Preferences(str(scratch / "library"), str(models)))
    window.show()
    command = [sys.executable, "main.py", "--library", scratch / "library", "--models", models, "identify", "--json"]

    def fresh():
        return facelens.Workspace(tempfile.mkdtemp(dir=scratch), models)

    def report(title, paths):
        cv2.setNumThreads(CORES)
        theirs, their_faces = best_time(lambda: sum(len(peer.faces(peer.read(path))) for path in paths))
        cv2.setNumThreads(1)  # As the application does, and as the manual advises for the Python API.
        api, our_faces = best_time(lambda: sum(len(result.faces) for result in facelens.identify(workspace, paths)))
        line, _ = best_time(lambda: subprocess.run([*command, *paths], check=True, capture_output=True))
        shown, _ = best_time(lambda: through_window(window, paths))
        scanned, _ = best_time(lambda: facelens.scan(fresh(), paths))
        print(f"{len(paths)} {title}: peer {1000 * theirs / len(paths):.1f} ms a photo, {their_faces} faces")
        routes = {f"Python API, {our_faces} faces": api, "command line": line, "window": shown, "scan": scanned}
        for route, seconds in routes.items():
            print(f"  {route}: {1000 * seconds / len(paths):.1f} ms, {theirs / seconds:.2f}x", flush=True)

    small = sorted(lfw.glob("[M-Z]*/*.jpg"))[::3][:1000]
    report("photos of 250 px", small)
    report("JPEGs of 12 MP", phone_photos(60))
    print(f"  {real_faces(workspace, peer, phone_photos(100))}")
    report("HEICs of 12 MP", [*phone_photos(56, ".heic"), *sorted(SHARED.glob("data/formats/*/*.[hH][eE][iI][cC]"))])
    seconds, _ = best_time(lambda: facelens.enroll(fresh(), SHARED / "data" / "orl"))
    print(f"ORL: enrolled in {seconds:.1f} s,", end=" ")
    print(f"identified in {best_time(lambda: facelens.identify(workspace, SHARED / 'data' / 'orl'))[0]:.1f} s")
    seconds, _ = best_time(lambda: subprocess.run([*command, small[0]], check=True, capture_output=True), 5)
    print(f"One photo, whole process: {seconds:.2f} s")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]) if len(sys.argv) > 1 else sface_replica(), Path(folder))
