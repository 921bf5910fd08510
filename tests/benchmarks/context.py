"""Suggestions and groups that rest on events and birthdays, through scan and Review.

python -m tests.benchmarks.context [--models FOLDER] [--tuning] [ROW...]

The rows are profiles, relatives, childhoods, door and spoilt. Constants were chosen on the people and the kinds of
damage that --tuning takes, and the figures are of the others.
"""

import argparse
import csv
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import numpy as np

import facelens
from facelens.vision.faces import overlap
from facelens.vision.photos import read_photo
from facelens.workflows.records import Kind
from facelens.workflows.review import piles
from tests.support import damage
from tests.support.albums import Snap, album
from tests.support.data import SHARED
from tests.support.hard_faces import SPOILT, labelled_photos, spoil

DATA = SHARED / "data"
START = datetime(2015, 1, 1, 12)
LIBRARIES = 12


def drawn(rng, items):
    items = list(items)
    return [items[index] for index in rng.permutation(len(items))]


def by_person(photos):
    people = defaultdict(list)
    for path, person, remark in photos:
        people[person].append((path, remark))
    return people


def during(rng, event):
    return START + timedelta(days=10 * event, seconds=int(rng.integers(3600)))


def redated(rng, snaps, dates):
    taken = [snap.taken for snap in snaps]
    taken = {"true": taken, "shuffled": drawn(rng, taken), "all alike": [START] * len(taken), "no": [None] * len(taken)}
    return [snap._replace(taken=when) for snap, when in zip(snaps, taken[dates], strict=True)]


def shares(tally):
    strangers = tally["guest"] + tally["passer-by"]
    named = tally["guest", False] + tally["passer-by", False]
    return (
        f"{tally['known', True] / tally['known']:.1%} rightly, {tally['known', False] / tally['known']:.2%} wrongly, "
        f"{named / strangers:.2%} of strangers ({tally['passer-by', False] / tally['passer-by']:.2%} of passers-by)"
    )


def cfp_events(rng, people):
    """Half are known from six frontal photos. At each event are four of them, two guests and two passers-by."""
    people = drawn(rng, people)
    known, strangers = people[: len(people) // 2], people[len(people) // 2 :]
    fronts, sides = ({p: drawn(rng, sorted((p / view).iterdir())) for p in people} for view in ("frontal", "profile"))
    enrolled = [Snap(fronts[person].pop(), f"No {person.name}") for person in known for _ in range(6)]
    snaps = []
    for event in range(len(known)):
        there = [sorted(drawn(rng, pool), key=lambda person: -len(sides[person]))[:4] for pool in (known, strangers)]
        for person, role in zip(there[0] + there[1], ["known"] * 4 + ["guest"] * 2 + ["passer-by"] * 2, strict=True):
            snaps.append(Snap(sides[person].pop(), f"No {person.name}", during(rng, event), role))
            if role != "passer-by":
                snaps.append(Snap(fronts[person].pop(), f"No {person.name}", during(rng, event)))
    return enrolled, drawn(rng, snaps)


def profiles(models, tuning):
    people = [folder for folder in sorted(DATA.glob("cfp/*/")) if int(folder.name) % 2 == tuning]
    for dates in ("true", "shuffled", "all alike", "no"):
        tally = Counter()
        for seed in range(LIBRARIES):
            known, snaps = cfp_events(rng := np.random.default_rng(seed), people)
            with album(models, redated(rng, snaps, dates), known) as scanned:
                tally += scanned.tally()
        yield f"Profiles, {dates} dates", shares(tally)


def family_events(rng, families):
    """Each family has an event, with a spoilt photo of everybody. Half are known, and some have no other photo."""
    known, snaps = [], []
    for event, members in enumerate(families):
        for place, (name, photos) in enumerate(drawn(rng, members.items())):
            *others, (poor, _) = photos
            role = ("passer-by", "guest", "known")[min(len(others), (2, 1, 2, 0)[place % 4])]
            name = name.replace("/", " ")
            pixels = cv2.copyMakeBorder(read_photo(poor).pixels, *[50] * 4, cv2.BORDER_REPLICATE)
            snaps.append(Snap(spoil(pixels, SPOILT[len(snaps) % 3], len(snaps)), name, during(rng, event), role))
            if role != "passer-by":
                snaps.append(Snap(others[-1][0], name, during(rng, event)))
            if role == "known":
                known.append(Snap(others[0][0], name))
    return known, snaps


def relatives(models, tuning):
    families = defaultdict(list)
    for photo in labelled_photos(not tuning)["families"]:
        families[photo[2]].append(photo)
    families = [by_person(own) for own in families.values()]
    for dates in ("true", "no"):
        tally = Counter()
        for first in range(0, len(families) - 7, 8):
            known, snaps = family_events(rng := np.random.default_rng(first), families[first : first + 8])
            with album(models, redated(rng, snaps, dates), known) as scanned:
                tally += scanned.tally()
        yield f"Spoilt photos at family events, {dates} dates", shares(tally)


def childhood(models, rng, children, known, birthdays, dates):
    """Each known child's largest pile is named. Then right suggestions are confirmed and others rejected, twice."""
    born = {name: datetime(1980, 1, 1) + timedelta(days=int(rng.integers(12 * 365))) for name in children}
    snaps = [
        Snap(path, f"Child {name}", born[name] + timedelta(days=365.25 * (age + rng.uniform(0.01, 0.99))))
        for name, photos in children.items()
        for path, age in photos
    ]
    names = [f"Child {name}" for name in list(children)[:known]]
    with album(models, redated(rng, snaps, dates)) as scanned:
        workspace, faces = scanned.workspace, scanned.faces
        groups = scanned.groups() + [[face] for face in faces]
        right, wrong = set(), set()
        for name, day in zip(names, born.values(), strict=False):
            largest = max(([face for face in group if faces[face].person == name] for group in groups), key=len)
            facelens.name_faces(workspace, largest, name, new=True)
            right.update(largest)
            if birthdays:
                facelens.set_birthday(workspace, name, str(day.year))
        for answering in (True, True, False):
            suggested = scanned.suggested()
            for name in names:
                theirs = [face for face, own in suggested.items() if own == name == faces[face].person]
                others = [face for face, own in suggested.items() if own == name != faces[face].person]
                right.update(theirs)
                wrong.update(others)
                if answering and theirs:
                    facelens.name_faces(workspace, theirs, name)
                if answering and others:
                    facelens.reject_faces(workspace, others, name)
    strangers_named = sum(faces[face].person not in names for face in wrong)
    return len(right), sum(snap.person in names for snap in snaps), len(wrong), strangers_named, len(snaps)


def childhoods(models, tuning):
    photos = [each for each in labelled_photos()["fgnet"] if each[2] <= 18 and (int(each[1]) % 4 == 1) == tuning]
    children = by_person(photos)
    for title, count, known, birthdays, dates, others_photos in (
        ("Six children among six others", 12, 6, True, "true", None),
        ("The same without birthdays", 12, 6, False, "true", None),
        ("The same with shuffled dates", 12, 6, True, "shuffled", None),
        ("Six children among 14 who are seen once", 20, 6, True, "true", 1),
        ("Twenty children, all named", 20, 20, True, "true", None),
    ):
        counts = np.zeros(5)
        for seed in range(LIBRARIES if known < count else 2):
            rng = np.random.default_rng(seed)
            chosen = drawn(rng, children.items())[:count]
            if others_photos:
                chosen[known:] = [(name, drawn(rng, own)[:others_photos]) for name, own in chosen[known:]]
            counts += childhood(models, rng, dict(chosen), known, birthdays, dates)
        right, theirs, wrong, strangers_named, faces = counts
        strangers = f"{strangers_named / max(faces - theirs, 1):.2%} of strangers"
        yield title, f"{right / theirs:.1%} rightly, {wrong / faces:.2%} of all faces wrongly, {strangers}"


def door_stills(first):
    """Every tenth frame, and the labelled boxes in each."""
    boxes = defaultdict(list)
    with (DATA / "video/chokepoint/tracks.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            boxes[int(row["frame"])].append((int(row["person"]), tuple(float(row[key]) for key in "xywh")))
    clip = cv2.VideoCapture(str(DATA / "video/chokepoint/door.mp4"))
    frames = enumerate(iter(lambda: (clip.read()[1],), None))
    for number, (pixels,) in frames:
        if pixels is None:
            return
        if number % 10 == first:
            yield Snap(pixels[..., ::-1].copy(), "", START + timedelta(seconds=number // 30)), boxes[number]


def door(models, tuning):
    for dates in ("true", "no"):
        together = wrong = total = 0
        for first in (0, 5):
            snaps, boxes = zip(*door_stills(first), strict=True)
            with album(models, redated(np.random.default_rng(0), snaps, dates)) as scanned:
                labelled = dict(zip(scanned.snaps, boxes, strict=True))
                people = {}
                for place in scanned.places:
                    shared, person = max(((overlap(place.box, b), p) for p, b in labelled[place.path]), default=(0, 0))
                    if shared > 0.3:
                        people[place.face] = person
                found = [pile.faces for pile in piles(scanned.workspace) if pile.kind == Kind.GROUP]
            groups = [Counter(people[face] for face in own if face in people) for own in found]
            for person in {person for person in people.values() if person % 2 == tuning}:
                together += max([1, *(group[person] for group in groups)])
                wrong += sum(group[person] for group in groups if group and group.most_common(1)[0][0] != person)
                total += list(people.values()).count(person)
        yield f"Door stills, {dates} dates", f"{together / total:.1%} in the largest pile, {wrong / total:.1%} wrongly"


def spoilt(models, tuning):
    """80 strangers who are spoilt in one way, by themselves on one day, and undated among 300 sound photos."""
    people = by_person(labelled_photos(not tuning)["lfw"])
    firsts = [Snap(own[0][0], name) for name, own in people.items()]
    kinds = damage.FOR_TUNING if tuning else (damage.shaken_sideways, *damage.HELD_OUT)
    totals = Counter()
    for number, kind in enumerate(kinds):
        chosen = firsts[80 * number : 80 * number + 80]
        poor = [
            Snap(damage.damaged(read_photo(snap.source).pixels, kind, seed), snap.person, START, "spoilt")
            for seed, snap in enumerate(chosen)
        ]
        mixed = drawn(np.random.default_rng(0), [snap._replace(taken=None) for snap in poor] + firsts[-300:])
        found = Counter()
        for snaps in (poor, mixed):
            with album(models, snaps) as scanned:
                groups = [group for group in scanned.groups() if len(group) > 1]
                found["grouped"] += sum(scanned.faces[face].role == "spoilt" for group in groups for face in group)
                found["faces"] += sum(snap.role == "spoilt" for snap in scanned.faces.values())
        totals += found
        yield f"Strangers, {kind.__name__.replace('_', ' ')}", f"{found['grouped']} of {found['faces']} grouped"
    yield "Spoilt strangers in all", f"{totals['grouped'] / totals['faces']:.2%} grouped"


if __name__ == "__main__":
    cv2.setNumThreads(1)
    rows = {row.__name__: row for row in (profiles, relatives, childhoods, door, spoilt)}
    parser = argparse.ArgumentParser()
    parser.add_argument("rows", nargs="*", default=list(rows))
    parser.add_argument("--models", type=Path, default=SHARED / "models")
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    for name in options.rows:
        for title, figures in rows[name](options.models, options.tuning):
            print(f"{title:46} {figures}", flush=True)
