"""The Live tab on an MJPEG stream from another process: frame rate, delay, CPU, time to a name, and memory.

python -m tests.benchmarks.live_window [--seconds 20] [--models DIR] [--method M] [--small] [--streams 2]

Linux only. Run it under xvfb-run, or with QT_QPA_PLATFORM=offscreen. `--small --seconds 1200` is the long loop.
The figures about names need a real embedder in `--models`.
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from facelens.evaluation.orl import unpack_orl
from facelens.video.sources import Stream
from facelens.workflows.workspace import Workspace
from tests.support.clips import Actor, Clip, enrol_actors, swaying
from tests.support.data import sface_replica
from tests.support.streams import MjpegServer

LOOP_SECONDS = 6
BITS = 8


class NumberedClip(Clip):
    """Each frame has its number in its top left corner, so that the window's can be traced to the server's."""

    def pixels(self, time):
        pixels = super().pixels(time)
        pixels[:8, : 8 * BITS] = 255 * np.repeat(round(time * self.rate) >> np.arange(BITS) & 1, 8)[:, None]
        return pixels


def number_of(pixels):
    return int((pixels[4, 4 : 8 * BITS : 8, 1] > 127) @ (1 << np.arange(BITS)))


def make_clip(orl, small):
    """Three people stay and two take turns in a fourth place. The small clip has those two and a stranger."""
    if small:
        actors = [Actor(4, swaying(80, 90), 0, 2.2), Actor(7, swaying(80, 90), 2.2, 3.5), Actor(13, (240, 90), 4.5)]
        return NumberedClip(orl, actors, LOOP_SECONDS, (320, 180), 10)
    actors = [Actor(person, swaying(200 + 290 * at, 340, 40), scale=1.7) for at, person in enumerate((1, 2, 3))]
    turns = ((4, 0.13, 1.4), (7, 1.57, 2.8), (4, 3.1, 4.4), (7, 4.53, 5.9))
    actors += [Actor(person, swaying(1080, 340, 40), start, end, scale=1.7) for person, start, end in turns]
    return NumberedClip(orl, actors, LOOP_SECONDS, (1280, 720), 30)


def serve(orl, small, sent, pipe):
    with MjpegServer(make_clip(orl, small)) as server:
        server.sent = sent
        pipe.send(server.address)
        pipe.recv()


def measure(options, folder):
    from PySide6.QtCore import QEventLoop, QTimer

    from facelens_ui.launch import application
    from facelens_ui.preferences import Preferences
    from facelens_ui.window import MainWindow

    orl = unpack_orl(folder / "orl")
    enrol_actors(Workspace(folder / "library", options.models), orl, 1, 2, 3, 4, 7)
    clip, spawn = make_clip(orl, options.small), multiprocessing.get_context("spawn")
    streams = [(spawn.RawArray("d", 2**BITS), *spawn.Pipe()) for _ in range(options.streams)]
    for sent, _, far_end in streams:
        spawn.Process(target=serve, args=(orl, options.small, sent, far_end), daemon=True).start()

    application(offscreen=False)
    window = MainWindow(Preferences(str(folder / "library"), str(options.models)))
    window.show()
    tab = window.show_tab("Live").watching
    tab.methods.setCurrentIndex(tab.methods.findData(options.method))
    for _, pipe, _ in streams:
        tab.start(Stream.at(pipe.recv()))
    delays, waits, wrong, shown = {}, {}, [], []

    def note(picture, draw, sent, painter, transform):
        draw(painter, transform)
        view, now = picture.view, time.monotonic()
        number = number_of(view.frame.pixels)
        delays.setdefault(view.frame.number, now - sent[number])
        at = number / clip.rate
        named = {face.name for face in view.faces if face.name}
        wrong.extend(at for face in view.faces if face.name and face.name not in clip.actors_at(face.detection, at))
        for actor in (actor for actor in clip.actors if actor.present(at)):
            came = sent[int(np.ceil(actor.start * clip.rate))]
            if actor.start and actor.name in named:
                waits.setdefault(came, now - came)
            elif not actor.start and actor.end > LOOP_SECONDS:
                shown.append(actor.name in named)

    def wait(seconds):
        loop = QEventLoop()
        QTimer.singleShot(round(1000 * seconds), loop.quit)
        loop.exec()

    for pane, (sent, *_) in zip(tab.panes, streams, strict=True):
        pane.picture.overlay = partial(note, pane.picture, pane.picture.overlay, sent)
    wait(5)
    spells = max(1, round(options.seconds / 120))
    for spell in range(spells):
        for notes in (delays, waits, wrong, shown):
            notes.clear()
        began, used = time.monotonic(), time.process_time()
        wait(options.seconds / spells)
        seconds = time.monotonic() - began
        megabytes = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
        middle, high = 1000 * np.quantile(list(delays.values()), [0.5, 0.95])
        naming = [wait for came, wait in waits.items() if came > began] or [np.nan]
        print(
            f"{(spell + 1) * options.seconds / spells:5.0f} s: {len(delays) / seconds / len(streams):.1f} frames/s,",
            f"{(time.process_time() - used) / seconds:.2f} cores, {megabytes:.0f} MB,",
            f"server to screen {middle:.0f} ms (95%: {high:.0f}),",
            f"named in {np.median(naming):.2f} s (worst: {max(naming):.2f}), {len(wrong)} wrong names"
            + (f", steady faces named in {np.mean(shown):.1%} of frames" if shown else ""),
            flush=True,
        )
    window.close()
    for pane, (_, pipe, _) in zip(tab.panes, streams, strict=True):
        pane.session.join()
        pipe.send("stop")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--models", type=Path, default=sface_replica())
    parser.add_argument("--method", default="embedding")
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--streams", type=int, default=1)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FACELENS_HOME"] = scratch
        measure(parser.parse_args(), Path(scratch))
