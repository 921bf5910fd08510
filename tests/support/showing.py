"""The live pipeline on one thread, so that a test decides what it sees."""

import math
from dataclasses import replace

from facelens.attendance.recorder import Recorder
from facelens.video.cameras import Camera
from facelens.video.pipeline import Pipeline
from facelens.video.search import LIVE


class Showing:
    """Plays clips as the window does, but on one thread. `labels` has (time, detection, name) of each face shown."""

    def __init__(self, workspace, method="embedding"):
        self.workspace, self.method = workspace, method
        self.recorder = Recorder(workspace.library, Camera(0))
        pace = replace(LIVE, search_share=math.inf)
        self.arrivals = []
        self.pipeline = Pipeline(workspace.index, pace, "", self.recorder, self.arrivals.append)
        self.labels, self.sightings, self.tracks = [], [], set()

    def show(self, frame):
        namer = self.pipeline.namer
        self.scene = scene = self.pipeline.track(frame)
        namer.use(self.workspace.index.recognizer(self.method))
        while namer.update(scene):
            pass
        self.sightings += self.pipeline.log(scene)
        self.tracks |= {face.track for face in scene.faces}
        names = [each.verdict and each.verdict.name for each in namer.judgements(scene)]
        shown = [
            (frame.time, f.detection, name if f.sure else None) for f, name in zip(scene.faces, names, strict=True)
        ]
        self.labels += shown
        return [name for *_, name in shown]

    def play(self, clip):
        for frame in clip.frames():
            self.show(frame)
        self.sightings += self.pipeline.finish()
        assert not [(t, name) for t, found, name in self.labels if name and name not in clip.actors_at(found, t)]
        return self

    def spans(self, name):
        return [(each.start, each.end) for each in self.sightings if each.name == name]

    def names_at(self, time):
        return {name for at, _, name in self.labels if at == time}
