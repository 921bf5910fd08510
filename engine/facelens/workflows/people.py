"""Looking after the people in the library. Each edit returns the title of its undo step.

A person is given by their name, as loosely as `library.people.find_person` allows, or by their number.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import date

from facelens.dates import PartialDate, Precision
from facelens.errors import UsageError
from facelens.library import answers
from facelens.library.faces import FaceRecord, faces_of_person
from facelens.library.file_names import answer_file_names
from facelens.library.history import Edit, History, editing, read_history, take_step
from facelens.library.people import (
    Person,
    Who,
    describe_person,
    find_person,
    hidden_by_name,
    list_people,
    mark_different,
    merge_person,
    person_name,
    rename_person,
    require_person,
    respelt,
)
from facelens.names import clean_name, natural_key
from facelens.workflows.workspace import Workspace

FaceEdit = Callable[[Workspace, Sequence[int], str], str]


def people(workspace: Workspace) -> list[Person]:
    """Everybody, by name."""
    with workspace.library.read() as db:
        return sorted(list_people(db), key=lambda person: natural_key(person.name))


def person(workspace: Workspace, name: Who) -> Person:
    with workspace.library.read() as db:
        return list_people(db, require_person(db, name))[0]


def names(workspace: Workspace) -> dict[str, bool]:
    """Everybody's name, with whether they are hidden. It is far quicker than `people`."""
    with workspace.library.read() as db:
        return hidden_by_name(db)


def name_of(workspace: Workspace, name: Who) -> str:
    """As the library spells it."""
    with workspace.library.read() as db:
        return person_name(db, name)


def faces_of(workspace: Workspace, name: Who) -> list[FaceRecord]:
    with workspace.library.read() as db:
        return faces_of_person(db, require_person(db, name))


def rename(workspace: Workspace, name: Who, new_name: str) -> str:
    """Raises `NameTaken` if someone else has `new_name`."""
    with editing(workspace.library, "") as edit:
        edit.title = f"Rename {person_name(edit.db, name)} to {clean_name(new_name)}"
        rename_person(edit, require_person(edit.db, name), new_name)
    return edit.title


def merge(workspace: Workspace, names: Who | Sequence[Who], into: Who) -> str:
    with editing(workspace.library, "") as edit:
        merged = dict.fromkeys(require_person(edit.db, who) for who in ([names] if isinstance(names, Who) else names))
        kept = require_person(edit.db, into)
        edit.title = (
            f"Merge {', '.join(person_name(edit.db, each) for each in merged)} into {person_name(edit.db, kept)}"
        )
        for person in merged:
            merge_person(edit, person, kept)
    return edit.title


def keep_apart(workspace: Workspace, first: Who, second: Who) -> str:
    """They are two people, however alike."""
    with editing(workspace.library, "") as edit:
        edit.title = f"Keep {person_name(edit.db, first)} and {person_name(edit.db, second)} apart"
        mark_different(edit, require_person(edit.db, first), require_person(edit.db, second))
    return edit.title


def set_birthday(workspace: Workspace, name: Who, birthday: PartialDate | date | str | None) -> str:
    """A year, such as "1987", or a month is enough. None takes the birthday away."""
    born = None if birthday is None else PartialDate.of(birthday)
    if born and born.start.date() > date.today():
        raise UsageError(f"{born.in_words()} is in the future, so it is nobody’s birthday.")
    if born and born.precision is Precision.SECOND:
        born = PartialDate.of(born.start.date())
    return _describe(workspace, name, "Set the birthday of {}", birthday=born and str(born))


def set_favourite(workspace: Workspace, name: Who, favourite: bool = True) -> str:
    title = "Add {} to the favourites" if favourite else "Take {} out of the favourites"
    return _describe(workspace, name, title, favourite=favourite)


def hide(workspace: Workspace, name: Who) -> str:
    """Their photos are left out of every search but one for them. Nothing is erased, and they are still recognised."""
    return _describe(workspace, name, "Hide {}", hidden=True)


def unhide(workspace: Workspace, name: Who) -> str:
    return _describe(workspace, name, "Show {} again", hidden=False)


def choose_portrait(workspace: Workspace, name: Who, face: int) -> str:
    if face not in [each.id for each in faces_of(workspace, name)]:
        raise UsageError(f"Face {face} is not one of {name_of(workspace, name)}’s.")
    return _describe(workspace, name, "Choose the portrait of {}", portrait=face)


def name_faces(workspace: Workspace, faces: Sequence[int], name: Who, new: bool = False) -> str:
    """Confirm a suggestion, name a group, move faces to another person, or split them off as a new one.

    A name that is nearly somebody's raises `NearName`, unless it is known to be a `new` person's.
    """
    with editing(workspace.library, "") as edit:
        edit.title = f"Name {_counted(faces)} as {_shown(edit, name)}"
        answers.name_faces(edit, faces, name, new)
    return edit.title


def name_each(workspace: Workspace, faces: Mapping[str, Sequence[int]]) -> str:
    """Confirm the faces of several people, by their names, as one step."""
    with editing(workspace.library, f"Confirm {_counted([face for own in faces.values() for face in own])}") as edit:
        for name, own in faces.items():
            answers.name_faces(edit, own, name)
    return edit.title


def reject_faces(workspace: Workspace, faces: Sequence[int], name: Who) -> str:
    with editing(workspace.library, "") as edit:
        edit.title = f"Reject {_counted(faces)} as {_shown(edit, name)}"
        _reject(edit, faces, name)
    return edit.title


def reject_each(workspace: Workspace, faces: Mapping[str, Sequence[int]]) -> str:
    with editing(workspace.library, f"Reject {_counted([face for own in faces.values() for face in own])}") as edit:
        for name, own in faces.items():
            _reject(edit, own, name)
    return edit.title


def ignore_faces(workspace: Workspace, faces: Sequence[int]) -> str:
    """They lose any name, and are neither grouped nor suggested."""
    with editing(workspace.library, f"Ignore {_counted(faces)}") as edit:
        answers.ignore_faces(edit, faces)
    return edit.title


def unignore_faces(workspace: Workspace, faces: Sequence[int]) -> str:
    with editing(workspace.library, f"Stop ignoring {_counted(faces)}") as edit:
        answers.unignore_faces(edit, faces)
    return edit.title


def ungroup_faces(workspace: Workspace, faces: Sequence[int]) -> str:
    with editing(workspace.library, f"Take {_counted(faces)} out of a group") as edit:
        answers.ungroup_faces(edit, faces)
    return edit.title


def vouch_for_faces(workspace: Workspace, faces: Sequence[int]) -> str:
    """They are not misfiled, however they look."""
    with editing(workspace.library, f"Keep {_counted(faces)}") as edit:
        answers.vouch_for_faces(edit, faces)
    return edit.title


def history(workspace: Workspace) -> History:
    with workspace.library.read() as db:
        return read_history(db)


def undo(workspace: Workspace) -> str:
    """Take back the last edit, whichever program made it, and return its title."""
    return take_step(workspace.library, redo=False)


def redo(workspace: Workspace) -> str:
    return take_step(workspace.library, redo=True)


def _describe(workspace: Workspace, who: Who, title: str, **values: object) -> str:
    with editing(workspace.library, "") as edit:
        edit.title = title.format(person_name(edit.db, who))
        describe_person(edit, require_person(edit.db, who), **values)
    return edit.title


def _reject(edit: Edit, faces: Sequence[int], who: Who) -> None:
    # A name that only a file has offered is nobody's yet.
    was_offered = answer_file_names(edit, faces, _shown(edit, who))
    if person := find_person(edit.db, who) if was_offered else require_person(edit.db, who):
        answers.reject_faces(edit, faces, person)


def _shown(edit: Edit, who: Who) -> str:
    return person_name(edit.db, who) if isinstance(who, int) else respelt(edit.db, who)


def _counted(faces: Sequence[int]) -> str:
    return "1 face" if len(faces) == 1 else f"{len(faces):,} faces"
