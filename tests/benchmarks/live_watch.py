"""`watch` on 720p files, beside the peer on every frame, and whether it misses an appearance of one second.

It also times `scan` on the clips as they are.

python -m tests.benchmarks.live_watch [MODELS]

It needs ffmpeg. Both sides decode the file, and neither's loading of models is timed.
The figures about names need a real embedder in MODELS.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from facelens.evaluation.orl import unpack_orl
from facelens.video.survey import survey
from facelens.workflows.enroll import enroll
from facelens.workflows.scan import scan
from facelens.workflows.watch import watch
from facelens.workflows.workspace import Workspace
from tests.benchmarks.peer import Peer
from tests.support.clips import Actor, Clip, enrol_actors, swaying
from tests.support.data import SHARED, sface_replica

PEOPLE = range(21, 37)


def visitors(orl):
    """Sixteen people who stay for one second each, at random moments, in faces of about 50 to 200 pixels."""
    rng, actors = np.random.default_rng(0), []
    for index, person in enumerate(PEOPLE):
        start = index // 4 * 1.5 + rng.integers(15) / 30
        place = swaying(160 + index % 4 * 320, rng.uniform(200, 520), 25)
        actors.append(Actor(person, place, start, start + 1, scale=rng.uniform(0.5, 2)))
    return Clip(orl, actors, 6, (1280, 720), 30)


def as_720p(source, target):
    fit = "scale=1280:720:force_original_aspect_ratio=increase,crop=1280:720:0:0"
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", source, "-an", "-vf", fit, "-preset", "veryfast", target], check=True
    )
    return target


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, time.perf_counter() - wall, time.process_time() - cpu


def every_frame(peer, path):
    video = cv2.VideoCapture(str(path))
    while (frame := video.read()[1]) is not None:
        peer.faces(frame)


def scans(models, folder, videos):
    """The best of three, each into a new library."""
    for name in ("crowd-1080p.mp4", "chokepoint/door.mp4", "hamilton/short_hamilton_clip.mp4", "book.mkv"):
        runs = []
        for _ in range(3):
            workspace = Workspace(Path(tempfile.mkdtemp(dir=folder)), models)
            seconds = survey(workspace.method(), videos / name).duration
            runs.append(timed(lambda workspace=workspace, name=name: list(scan(workspace, [videos / name])))[1:])
        wall, cpu = np.min(runs, axis=0)
        print(
            f"scan {name}: {seconds / wall:.1f}x its playing speed, with {cpu / seconds:.2f} s of CPU for each second"
        )


def measure(models, folder):
    orl, videos = unpack_orl(folder / "orl"), SHARED / "data" / "video"
    workspace, peer, clip = Workspace(folder / "library", models), Peer(models), visitors(orl)
    enrol_actors(workspace, orl, *PEOPLE)
    enroll(workspace, videos / "hamilton" / "enrol")
    scans(models, folder, videos)
    sources = {
        "webcam": videos / "book.mkv",
        "stage": videos / "hamilton" / "short_hamilton_clip.mp4",
        "crowd": videos / "crowd-1080p.mp4",
        "visitors": clip.save(folder / "composed.mp4"),
    }
    for title, source in sources.items():
        path = as_720p(source, folder / f"{title}.mp4")
        seen, wall, cpu = timed(lambda path=path: list(watch(workspace, path)))
        _, peer_wall, peer_cpu = timed(lambda path=path: every_frame(peer, path))
        print(
            f"{title:8} {wall:.2f} s against {peer_wall:.2f}: {peer_wall / wall:.1f}x;",
            f"CPU {cpu:.2f} s against {peer_cpu:.2f}: {peer_cpu / cpu:.1f}x",
        )
    spans = {each.name: each for each in seen}
    found = [(actor, spans[actor.name]) for actor in clip.actors if actor.name in spans]
    errors = [max(abs(each.start - actor.start), abs(each.end - actor.end + 1 / 30)) for actor, each in found]
    errors = errors or [np.nan]
    print(
        f"{len(found)} of {len(clip.actors)} one-second visitors named, in {len(seen)} sightings;",
        f"first and last frame off by {np.median(errors):.2f} s (worst: {max(errors):.2f})",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1]) if len(sys.argv) > 1 else sface_replica(), Path(scratch))
