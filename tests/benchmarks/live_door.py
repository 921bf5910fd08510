"""How many sightings a real crowd at a door leaves: python -m tests.benchmarks.live_door [MODELS]

Each person is enrolled from one frame of the clip, the clearest of every fifth, if that is clear enough to enrol.
Then everybody is enrolled, or every other one, or nobody. The tracks that say who is who are the data set's.
"""

import csv
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from facelens.recognition.scoring import can_be_judged
from facelens.video.observation import Observer
from facelens.video.reader import open_reader
from facelens.video.sources import VideoFile
from facelens.vision.photos import Photo
from facelens.workflows.enroll import enroll_faces
from facelens.workflows.watch import WatchOptions, watch
from facelens.workflows.workspace import Workspace
from tests.support.data import SHARED

FOLDER = SHARED / "data" / "video" / "chokepoint"
RATE = 30
SIZE = (800, 600)


class Truth:
    def __init__(self):
        self._boxes = defaultdict(list)
        with (FOLDER / "tracks.csv").open() as file:
            for row in csv.DictReader(file):
                self._boxes[int(row["frame"])].append((row["person"], *(int(row[key]) for key in "xywh")))

    def at(self, spot):
        """Who is there, or None for someone whom the tracks leave out."""
        x, y = spot.x * SIZE[0], spot.y * SIZE[1]
        offsets = [
            (max(abs(left + width / 2 - x) / width, abs(top + height / 2 - y) / height), person)
            for person, left, top, width, height in self._boxes[round(spot.seconds * RATE)]
        ]
        offset, person = min(offsets, default=(1, None))
        return person if offset < 0.5 else None

    def of(self, sighting):
        seen = Counter(filter(None, map(self.at, sighting.trail)))
        return seen.most_common(1)[0][0] if seen else None


def clearest_frames(method, truth):
    observer = Observer(method)
    best = {}
    with closing(open_reader(VideoFile(FOLDER / "door.mp4"))) as reader:
        for frame in (each for number, each in enumerate(reader.frames()) if number % 5 == 0):
            photo = Photo.from_pixels(frame.pixels)
            for face in method.models.detector.find(photo):
                seen = observer.observe(face, frame)
                person = truth.at(seen.spot)
                usable = person and can_be_judged(seen.features) and face.in_photo.side >= 40
                if usable and (person not in best or seen.worth > best[person][0]):
                    best[person] = (seen.worth, photo, face)
    return {person: best[person][1:] for person in sorted(best, key=int)}


def measure(models, title, enrolled, truth):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder), models)
        for person, shot in enrolled.items():
            enroll_faces(workspace, person, [shot])
        seen = [
            (each, truth.of(each)) for each in watch(workspace, FOLDER / "door.mp4", options=WatchOptions(keep=False))
        ]
    named = [(each.name, person) for each, person in seen if each.name]
    unknown = [person for each, person in seen if not each.name]
    others = [person for person in unknown if person and person not in enrolled]
    print(
        f"{title}: {len({name for name, person in named if name == person})} of {len(enrolled)} named",
        f"in {len(named)} sightings, {sum(name != person for name, person in named)} wrongly.",
        f"{len(unknown)} unknown sightings: {sum(person in enrolled for person in unknown)} of enrolled people,",
        f"{len(others)} of {len(set(others))} others, and {unknown.count(None)} of faces that the tracks leave out.",
    )
    return seen


if __name__ == "__main__":
    models = Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models"
    truth = Truth()
    people = clearest_frames(Workspace(models=models).method(), truth)
    measure(models, "Everybody", people, truth)
    for half in (0, 1):
        measure(models, "Every other one", dict(list(people.items())[half::2]), truth)
    measure(models, "Nobody", {}, truth)
