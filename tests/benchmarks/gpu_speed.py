"""A whole scan and Live on the GPU, beside the CPU and the peer: python -m tests.benchmarks.gpu_speed [MODELS]

Put `taskset -c 0-3` before it to see what a computer with four cores gets. The peer always runs on the CPU. Loading the
models is timed apart, and a scan's time is the better of two.
"""

import argparse
import tempfile
import time
from pathlib import Path

from facelens_ui.cli import tune_process

tune_process()

import cv2
import numpy as np

import facelens
from facelens.compute.parallel import CORES
from facelens.video.sources import VideoFile
from facelens.workflows.watch import open_watch
from tests.benchmarks.peer import Peer
from tests.benchmarks.phone_photos import phone_photos
from tests.support.data import SHARED, sface_replica

CROWD = SHARED / "data" / "video" / "crowd-1080p.mp4"
LIVE_SECONDS = 4


def timed(work):
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def peer_frame_rate(peer):
    video = cv2.VideoCapture(str(CROWD))
    began = time.perf_counter()
    frames = 0
    while time.perf_counter() - began < LIVE_SECONDS / 2 and (frame := video.read()[1]) is not None:
        peer.faces(frame)
        frames += 1
    return frames / (time.perf_counter() - began)


def live(workspace):
    """The crowd plays at its own speed, and frames that come while the last is being tracked are dropped."""
    session = open_watch(workspace, VideoFile(CROWD), "embedding").session
    session.start()
    scene = session.scenes.after(None, 30)
    began = time.monotonic()
    delays = {}
    while time.monotonic() - began < LIVE_SECONDS:
        scene = session.scenes.after(scene, 0.1)
        delays.setdefault(scene.frame.number, time.monotonic() - scene.frame.captured)
    session.stop()
    session.join()
    usual, high = 1000 * np.quantile(list(delays.values()), [0.5, 0.95])
    return f"{len(delays) / LIVE_SECONDS:.1f} frames/s, delay {usual:.0f} ms (95%: {high:.0f})"


def main(options, scratch):
    photos = phone_photos(options.photos)
    peer = Peer(options.models)
    cv2.setNumThreads(CORES)
    theirs, faces = timed(lambda: sum(len(peer.faces(peer.read(path))) for path in photos))
    print(f"{options.models.name}, {CORES} cores, OpenCV {cv2.__version__}, {len(photos)} photos")
    print(f"  peer: {1000 * theirs / len(photos):.1f} ms, {faces} faces; Live {peer_frame_rate(peer):.1f} frames/s")
    cv2.setNumThreads(1)
    for device in options.devices:
        measure(options.models, device, photos, theirs, scratch)


def measure(folder, device, photos, theirs, scratch):
    loading, models = timed(lambda: facelens.Workspace(scratch, folder, device).models)
    for network in models.device.networks:
        network.start()

    def fresh():
        workspace = facelens.Workspace(tempfile.mkdtemp(dir=scratch), folder, device)
        workspace.index._models = models
        return workspace

    seconds, scanned = min((timed(lambda: facelens.scan(fresh(), photos)) for _ in range(2)), key=lambda run: run[0])
    print(
        f"  {device}: {1000 * seconds / len(photos):.1f} ms, {theirs / seconds:.1f}x,",
        f"{sum(each.faces for each in scanned)} faces; Live {live(fresh())}; loading {loading:.1f} s",
    )
    if device != "cpu":
        print(f"    {models.device.status}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("models", nargs="?", type=Path, default=sface_replica())
    parser.add_argument("--devices", nargs="+", default=["cpu", "gpu", "auto"])
    parser.add_argument("--photos", type=int, default=100)
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args(), Path(folder))
