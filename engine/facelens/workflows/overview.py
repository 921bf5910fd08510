"""The library at a glance, and the order in which its faces are shown."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facelens.archive.review import Kind, Pile
from facelens.errors import UsageError
from facelens.library import lives
from facelens.library.faces import Status, faces_of_person
from facelens.library.finding import count_photos
from facelens.library.folders import scanned_folders
from facelens.library.people import Who, person_name, require_person
from facelens.library.suggestions import GroupingState, grouping_state
from facelens.methods.recognizer import Recognizer
from facelens.progress import Progress, silent
from facelens.workflows.workspace import Workspace

_MOST_COMPARED = 200


class Holdings(NamedTuple):
    photos: int
    folders: list[Path]


def holdings(workspace: Workspace) -> Holdings:
    with workspace.library.read() as db:
        return Holdings(count_photos(db), sorted(scanned_folders(db)))


def grouping(workspace: Workspace) -> GroupingState:
    """It is quick to read, and differs whenever the piles may."""
    with workspace.library.read() as db:
        return grouping_state(db)


def clearest_first(workspace: Workspace, piles: Sequence[Pile]) -> list[Pile]:
    """The same piles, with each group's faces in that order. Other piles have an order of their own."""
    with workspace.library.read() as db:
        ordered = lives.clearest_first(db, [face for pile in piles if pile.kind == Kind.GROUP for face in pile.faces])
    rank = {face: place for place, face in enumerate(ordered)}
    return [
        replace(pile, faces=sorted(pile.faces, key=lambda face: rank.get(face, 0))) if pile.kind == Kind.GROUP else pile
        for pile in piles
    ]


def largest_first(workspace: Workspace, faces: Sequence[int]) -> list[int]:
    with workspace.library.read() as db:
        return lives.largest_first(db, faces)


def newest_first(workspace: Workspace, faces: Sequence[int]) -> list[int]:
    with workspace.library.read() as db:
        return lives.newest_first(db, faces)


def most_alike_first(workspace: Workspace, faces: Sequence[int], name: Who, progress: Progress = silent) -> list[int]:
    """By their likeness to a person, however slight."""
    with workspace.library.read() as db:
        own = [face.id for face in faces_of_person(db, require_person(db, name)) if face.status == Status.ENROLLED]
        if not own:
            raise UsageError(f"{person_name(db, name)} has no face that is clear enough to compare with.")
    method = workspace.method()
    known = list(workspace.index.features(method, own[:: len(own) // _MOST_COMPARED + 1]).values())
    probes = workspace.index.features(method, faces, progress)
    if not probes:
        return []
    scores = Recognizer.fit(method, known, [""] * len(known)).scores(list(probes.values()))[:, 0]
    return np.array(list(probes))[np.argsort(-scores, kind="stable")].tolist()
