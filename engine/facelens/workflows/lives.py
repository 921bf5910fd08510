"""A person over time: whom they are often with, and how they grew up."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facelens.archive import growing_up as years
from facelens.archive.growing_up import Year
from facelens.dates import PartialDate
from facelens.errors import UsageError
from facelens.library import lives
from facelens.library.people import Person, Who, find_person, list_people, person_name, require_person
from facelens.progress import Progress, counted, silent
from facelens.workflows.search import find_more
from facelens.workflows.workspace import Workspace


def often_with(workspace: Workspace, name: Who, most: int = 6) -> list[Person]:
    """The people who share the most photos with this one."""
    with workspace.library.read() as db:
        return [list_people(db, other)[0] for other in lives.companions(db, require_person(db, name), most)]


def count_may_be(workspace: Workspace, name: Who, progress: Progress = silent) -> int:
    """How many faces without a name are worth a look as theirs. After a change of models, none are looked for."""
    if not workspace.suggester.same_models():
        return 0
    return sum((hit.match or hit.maybe) and not hit.name for hit in find_more(workspace, name, progress))


def growing_up(workspace: Workspace, name: Who) -> list[Year]:
    """Their best face of each year of their life, youngest first. Without a birthday, of each calendar year."""
    with workspace.library.read() as db:
        return years.years_of(db, require_person(db, name))


def looks_at(workspace: Workspace, name: str, when: PartialDate, other_than: int) -> Year | None:
    """A known face of theirs from about that time, in a photo `other_than` this one."""
    with workspace.library.read() as db:
        person = find_person(db, name)
        return years.nearest_year(db, person, when, other_than) if person else None


def year_picture(workspace: Workspace, year: Year, side: int) -> np.ndarray:
    """(side, side, RGB), lined up by the eyes."""
    with workspace.library.read() as db:
        return years.large_picture(db, year, side)


def save_growing_up(workspace: Workspace, name: Who, path: str | Path, progress: Progress = silent) -> Sequence[Year]:
    """As an MP4 video, in which each year fades into the next. Returns the years that it shows."""
    from facelens.archive.slide_film import SIDE, save_film

    if len(found := growing_up(workspace, name)) < 2:
        with workspace.library.read() as db:
            raise UsageError(f"A video needs dated photos of {person_name(db, name)} from at least two years.")
    shown = counted(found, "Saving the video", len(found), progress)
    save_film(((year_picture(workspace, year, SIDE), year.caption) for year in shown), Path(path))
    return found
