"""Pictures of faces before a camera, and real people: python -m tests.benchmarks.live_pictures [MODELS]

The pictures are LFW's, of people whose names begin with R or later, filmed by a simulated camera. The constants were
chosen on people from A to C. Each is enrolled from another photo, unless the row says otherwise.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from facelens.video.playback import Playback
from facelens.video.sources import VideoFile
from facelens.vision.photo_files import find_labelled_photos
from facelens.vision.photos import read_photo
from facelens.vision.prominence import main_face
from facelens.workflows.enroll import enroll, enroll_faces
from facelens.workflows.workspace import Workspace
from tests.support.data import SHARED
from tests.support.held import Held
from tests.support.room import Room
from tests.support.showing import Showing

PEOPLE = 100
SEEDS = 2000


def shots(workspace):
    """Two photos of each person, with their faces."""
    people = defaultdict(list)
    for path, name in find_labelled_photos(SHARED / "data" / "lfw"):
        people[name].append(path)
    chosen = [own[:2] for name, own in sorted(people.items()) if name >= "R" and len(own) > 1][:PEOPLE]
    photos = [list(map(read_photo, own)) for own in chosen]
    return [[(each, main_face(workspace.models.detector.find(each), each.size)) for each in own] for own in photos]


def watched(workspace, frames, turn_asked=False):
    showing = Showing(workspace)
    showing.pipeline.turn_asked = turn_asked
    for frame in frames:
        showing.show(frame)
    return showing.sightings + showing.pipeline.finish()


def held_up(workspace, title, photos, **how):
    marked = named = passed = 0
    for number, (photo, face) in enumerate(photos):
        seen = watched(workspace, Held(photo.pixels, face.in_photo, SEEDS + number, **how).frames(), turn_asked=True)
        own = [each for each in seen if each.name == str(number)]
        marked += any(each.picture for each in own or seen)
        named += bool(own)
        passed += any(each.name and each.counts for each in seen)
    print(f"{title}: {marked} of {len(photos)} marked; {named} named, of whom {passed} pass the head turn", flush=True)


def in_a_room(workspace, title, photos, **how):
    outcomes = []
    for number, (photo, face) in enumerate(photos):
        passer, its_face = photos[number - 1]
        room = Room((photo.pixels, face.in_photo), (passer.pixels, its_face.in_photo), SEEDS + number, **how)
        if own := [each for each in watched(workspace, room.frames()) if each.name == str(number)]:
            outcomes.append(any(each.counts for each in own))
    print(f"{title}: {sum(outcomes)} of the {len(outcomes)} who were named count", flush=True)


def real_people(workspace):
    videos = SHARED / "data" / "video"
    enroll(workspace, videos / "hamilton" / "enrol")
    seen = []
    for path in sorted(each for each in videos.rglob("*") if each.suffix in (".mp4", ".mkv")):
        seen += watched(workspace, Playback(VideoFile(path)).frames())
    large = sum(each.best.face.in_photo.side >= 100 for each in seen)
    print(
        f"Real people: {sum(bool(each.picture) for each in seen)} of {len(seen)} sightings marked",
        f"({large} have 100 px or more), and {sum(not each.counts for each in seen)} not counted",
        flush=True,
    )


def measure(models, folder):
    real_people(Workspace(folder / "real", models))
    workspace = Workspace(folder / "library", models)
    enrolled, others = zip(*shots(workspace), strict=True)
    for number, shot in enumerate(enrolled):
        enroll_faces(workspace, str(number), [shot])
    held_up(workspace, "Tilted by 15° to 35°", others)
    held_up(workspace, "Tilted by 10°", others[:30], tilt=10)
    held_up(workspace, "Tilted by 55°, and bent hard", others[:30], tilt=55, bend=0.3)
    held_up(workspace, "The enrolled photo, not tilted", enrolled[:30], tilt=0, bend=0)
    held_up(workspace, "A modelled head that turns by 30°", others[:30], tilt=30, relief=True)
    in_a_room(workspace, "A portrait on the wall", others[:20])
    in_a_room(workspace, "A sitter who sways by a hundredth of their face", others[:20], sway=0.01, blinks=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models", Path(scratch))
