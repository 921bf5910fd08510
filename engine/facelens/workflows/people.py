"""Looking after the people in the library. Each edit returns the title of its undo step."""

from collections.abc import Callable, Mapping, Sequence

from facelens.errors import UsageError
from facelens.library import answers
from facelens.library.faces import FaceRecord, faces_of_person
from facelens.library.history import Edit, History, editing, read_history, take_step
from facelens.library.people import (
    Person,
    find_person,
    list_people,
    mark_different,
    merge_person,
    rename_person,
    require_person,
)
from facelens.names import clean_name
from facelens.vision.photo_files import natural_key
from facelens.workflows.workspace import Workspace

FaceEdit = Callable[[Workspace, Sequence[int], str], str]


def people(workspace: Workspace) -> list[Person]:
    """Everybody, by name."""
    with workspace.library.read() as db:
        return sorted(list_people(db), key=lambda person: natural_key(person.name))


def faces_of(workspace: Workspace, name: str) -> list[FaceRecord]:
    with workspace.library.read() as db:
        require_person(db, name)
        return faces_of_person(db, clean_name(name))


def rename(workspace: Workspace, name: str, new_name: str) -> str:
    """Raises `NameTaken` if someone else has `new_name`."""
    with editing(workspace.library, f"Rename {clean_name(name)} to {clean_name(new_name)}") as edit:
        rename_person(edit, require_person(edit.db, name), new_name)
    return edit.title


def merge(workspace: Workspace, names: str | Sequence[str], into: str) -> str:
    names = [names] if isinstance(names, str) else names
    with editing(workspace.library, f"Merge {', '.join(map(clean_name, names))} into {clean_name(into)}") as edit:
        for person in [require_person(edit.db, name) for name in names]:
            merge_person(edit, person, require_person(edit.db, into))
    return edit.title


def keep_apart(workspace: Workspace, first: str, second: str) -> str:
    """They are two people, however alike."""
    with editing(workspace.library, f"Keep {clean_name(first)} and {clean_name(second)} apart") as edit:
        mark_different(edit, require_person(edit.db, first), require_person(edit.db, second))
    return edit.title


def name_faces(workspace: Workspace, faces: Sequence[int], name: str) -> str:
    """Confirm a suggestion, name a group, move faces to another person, or split them off as a new one."""
    with editing(workspace.library, f"Name {_counted(faces)} as {clean_name(name)}") as edit:
        answers.name_faces(edit, faces, name)
    return edit.title


def reject_faces(workspace: Workspace, faces: Sequence[int], name: str) -> str:
    with editing(workspace.library, f"Reject {_counted(faces)} as {clean_name(name)}") as edit:
        _reject(edit, faces, name)
    return edit.title


def remove_faces(workspace: Workspace, faces: Sequence[int]) -> str:
    """Ignore them: they lose any name, and are neither grouped nor suggested."""
    with editing(workspace.library, f"Ignore {_counted(faces)}") as edit:
        answers.ignore_faces(edit, faces)
    return edit.title


def restore_faces(workspace: Workspace, faces: Sequence[int]) -> str:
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


def choose_portrait(workspace: Workspace, name: str, face: int) -> str:
    with editing(workspace.library, f"Choose the portrait of {clean_name(name)}") as edit:
        person = require_person(edit.db, name)
        if face not in [each.id for each in faces_of_person(edit.db, clean_name(name))]:
            raise UsageError(f"Face {face} is not one of {clean_name(name)}’s.")
        edit.set("people.portrait", face, [person])
    return edit.title


def name_each(workspace: Workspace, faces: Mapping[str, Sequence[int]]) -> str:
    """Confirm the faces of several people, by their names, as one step."""
    with editing(workspace.library, f"Confirm {_counted([face for own in faces.values() for face in own])}") as edit:
        for name, own in faces.items():
            answers.name_faces(edit, own, name)
    return edit.title


def reject_each(workspace: Workspace, faces: Mapping[str, Sequence[int]]) -> str:
    with editing(workspace.library, f"Reject {_counted([face for own in faces.values() for face in own])}") as edit:
        for name, own in faces.items():
            _reject(edit, own, name)
    return edit.title


def history(workspace: Workspace) -> History:
    with workspace.library.read() as db:
        return read_history(db)


def undo(workspace: Workspace) -> str:
    """Take back the last edit, whichever program made it, and return its title."""
    return take_step(workspace.library, redo=False)


def redo(workspace: Workspace) -> str:
    return take_step(workspace.library, redo=True)


def _reject(edit: Edit, faces: Sequence[int], name: str) -> None:
    answers.answer_xmp_names(edit, faces, clean_name(name))
    # A name that was only offered by XMP is nobody's yet.
    if person := find_person(edit.db, name) if edit.step else require_person(edit.db, name):
        answers.reject_faces(edit, faces, person)


def _counted(faces: Sequence[int]) -> str:
    return "1 face" if len(faces) == 1 else f"{len(faces):,} faces"
