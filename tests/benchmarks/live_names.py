"""Whether names stay with the right faces in video: python -m tests.benchmarks.live_names [SHARED]

A sighting is all the photos of one person, which differ far more than frames do, or one photo as a poor camera gives
it in twelve frames. Cuts: one face gives way to another person's in the very same place, with nothing else changed.
"""

import sys
from collections import defaultdict
from itertools import zip_longest
from operator import attrgetter
from pathlib import Path

import cv2
import numpy as np

from facelens.compute.parallel import batches, parallel_map
from facelens.methods.recognizer import Recognizer
from facelens.video.frames import Frame
from facelens.video.observation import Observer
from facelens.video.search import Pace
from facelens.video.tracking import Tracker
from facelens.video.voting import Ballot
from facelens.vision.alignment import LOOSE_POINTS, align
from facelens.vision.photo_files import find_labelled_photos
from facelens.vision.photos import Photo, decode_photo, encode_jpeg, read_photo
from facelens.vision.prominence import main_face
from facelens.workflows.workspace import Workspace
from tests.support.data import SHARED

FRAMES = 12


def names_in_turn(recognizer, observations):
    """Each is seen three times in a row, as a held pose would be."""
    ballot = Ballot(recognizer)
    names = []
    for each in observations:
        for _ in range(3 if len(observations) < 8 else 1):
            ballot.add(each.features, each.worth)
            names.append(ballot.verdict and ballot.verdict.name)
    return names


def observed(observer, pixels):
    photo = Photo.from_pixels(pixels)
    faces = observer.models.detector.find(photo)
    return [observer.observe(main_face(faces, photo.size), Frame(pixels, 0))] if faces else []


def filmed(pixels, random, scales=(0.25, 0.45), noise=8, quality=50):
    """Smaller, shaken, noisy and compressed, each by its own amount. By default, as a poor camera does it."""
    small = cv2.resize(pixels, None, fx=(scale := random.uniform(*scales)), fy=scale, interpolation=cv2.INTER_AREA)
    shaken = cv2.blur(small, tuple(random.integers(1, 4, 2).tolist())) + random.normal(0, noise, small.shape)
    return decode_photo(encode_jpeg(shaken.clip(0, 255).astype(np.uint8), quality)).pixels


def compare(title, sightings):
    """`sightings` are each a recognizer, a name or None for a stranger, and the observations."""
    print(title)
    for way, decide in (
        ("Live", lambda recognizer, own: {names_in_turn(recognizer, own)[-1]}),
        ("Live, at any moment", lambda recognizer, own: set(names_in_turn(recognizer, own))),
        (
            "identify, best frame",
            lambda recognizer, own: {recognizer.identify([max(own, key=attrgetter("worth")).features])[0].name},
        ),
        (
            "identify, any frame",
            lambda recognizer, own: {each.name for each in recognizer.identify([each.features for each in own])},
        ),
    ):
        given = [(name, decide(recognizer, own) - {None}) for recognizer, name, own in sightings if own]
        right, strangers = (
            [name in names for name, names in given if name],
            [bool(names) for name, names in given if not name],
        )
        print(f"  {way:22}{sum(right)} of {len(right)} members named, {sum(strangers)} of {len(strangers)} strangers")


def sightings_of(workspace, folder, title, least, members, visitors, poor=False):
    """So many people with at least `least` photos are enrolled from their first, and the next ones are strangers."""
    observer, people = Observer(workspace.index.default_method()), defaultdict(list)
    for path, name in find_labelled_photos(folder):
        people[name or path.name[:3]].append(path)
    chosen = [own[:8] for own in people.values() if len(own) >= least][: members + visitors]

    def seen(own):
        random, first = np.random.default_rng(0), read_photo(own[len(own) // 2]).pixels
        others = [read_photo(path).pixels for at, path in enumerate(own) if at != len(own) // 2]
        frames = [filmed(others[0], random) for _ in range(FRAMES)] if poor else others
        return observed(observer, first), [each for pixels in frames for each in observed(observer, pixels)]

    found = [each for each in parallel_map(seen, chosen) if each[0]]
    names = [str(number) for number in range(members)]
    recognizer = Recognizer.fit(observer.method, [first[0].features for first, _ in found[:members]], names)
    compare(title, [(recognizer, name, own) for name, (_, own) in zip_longest(names, found)])


def relatives(workspace, folder):
    """In each library, half of each of eight families is enrolled, and the other half are the strangers.

    Members are enrolled from one photo and seen in the others, or enrolled from two and filmed in their last.
    """
    observer = Observer(workspace.index.default_method())

    def seen(member):
        random = np.random.default_rng(0)
        photos = [read_photo(path).pixels for path in sorted(member.iterdir())]
        frames = [filmed(photos[-1], random, (0.8, 1), noise=3, quality=85) for _ in range(FRAMES)]
        return [[each for pixels in pictures for each in observed(observer, pixels)] for pictures in (photos, frames)]

    families = [
        [own for own in parallel_map(seen, sorted(each.iterdir())) if own[0]] for each in sorted(folder.iterdir())[400:]
    ]
    several, filmed_once = [], []
    for eight in batches(families, 8):
        members, others = ([own for family in eight for own in family[half::2]] for half in (0, 1))
        named = {str(number): own for number, own in enumerate(members)}
        recognizer = enrolled(observer, {name: photos[:1] for name, (photos, _) in named.items()})
        several += [(recognizer, name, photos[1:]) for name, (photos, _) in named.items()]
        several += [(recognizer, None, photos) for photos, _ in others]
        recognizer = enrolled(observer, {name: photos[:2] for name, (photos, _) in named.items()})
        filmed_once += [(recognizer, name, frames) for name, (photos, frames) in named.items() if len(photos) > 2]
        filmed_once += [(recognizer, None, frames) for _, frames in others]
    compare("Relatives, several photos", several)
    compare("Relatives, enrolled from two photos and filmed in one", filmed_once)


def enrolled(observer, people):
    faces = [(name, each.features) for name, own in people.items() for each in own]
    return Recognizer.fit(observer.method, [features for _, features in faces], [name for name, _ in faces])


def cuts(workspace, folder, count=150):
    rng, loaded, heads = np.random.default_rng(0), workspace.models, defaultdict(list)
    for path, name in find_labelled_photos(folder):
        if len(heads[name]) < 3 and (faces := loaded.detector.find(photo := read_photo(path))):
            heads[name].append(align(main_face(faces, photo.size), LOOSE_POINTS, 128))
    passed = 0
    for _ in range(count):
        pair = [heads[name][rng.integers(len(heads[name]))] for name in rng.permutation(list(heads))[:2]]
        tracker = Tracker(Observer(workspace.index.default_method()), Pace(0.1, np.inf, real_time=True))
        before, after = (tracker.update(Frame(head, at / 30)).faces for at, head in enumerate(pair))
        passed += bool({face.track for face in before} & {face.track for face in after if face.sure})
    print(f"{folder.name}: a track passed to the other person at {passed} of {count} cuts")


if __name__ == "__main__":
    shared = Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED
    workspace = Workspace(models=shared / "models")
    for name in ("orl", "yale", "jaffe", "mfr2"):
        cuts(workspace, shared / "data" / name)
    sightings_of(workspace, shared / "data" / "lfw", "LFW, several photos", 4, 100, 300)
    sightings_of(workspace, shared / "data" / "lfw", "LFW, a poor camera", 2, 100, 200, poor=True)
    relatives(workspace, shared / "data" / "families")
    sightings_of(workspace, shared / "data" / "fgnet", "FG-NET, children growing up", 4, 20, 21)
