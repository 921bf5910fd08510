"""Importing a list of members, from a CSV file or from their photos."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

from facelens.archive.enrolment import enrol_each
from facelens.archive.index import FeatureIndex
from facelens.attendance.imported_names import NameQuestion, meant_members
from facelens.attendance.members import add_imported, list_title
from facelens.attendance.members_file import FileChoices, read_members
from facelens.errors import LibraryError
from facelens.library.history import editing, latest_step
from facelens.library.members import Member
from facelens.library.people import find_person, person_name, respelt
from facelens.library.register import attendees
from facelens.progress import Progress
from facelens.vision.photo_files import PICTURE_SUFFIXES, find_labelled_photos, name_in_file


@dataclass(frozen=True)
class MembersImport:
    """Members who are `faceless` cannot be recognised yet. `problems` are the photos that were not enrolled.

    The people whom the `questions` are about were left out.
    """

    members: list[Member]
    faceless: list[str]
    problems: list[str]
    questions: list[NameQuestion]


def import_members(
    index: FeatureIndex, title: str, path: Path, choices: FileChoices, answers: Mapping[str, str], progress: Progress
) -> MembersImport:
    with index.library.read() as db:
        step_before = latest_step(db)
        title = list_title(db, title)
        photos = _photos_by_name(db, path) if holds_photos(path) else []
        written = [Member(name) for name in dict.fromkeys(name for _, name in photos)]
        meant, questions = meant_members(db, title, written or read_members(path, choices, title), answers)
        vouched = {respelt(db, name) for name in answers.values() if name.strip()}

    photos = [(photo, meant[Member(name)].name) for photo, name in photos if Member(name) in meant]
    problems = []
    for outcome in enrol_each(index, photos, progress, vouched) if photos else ():
        if outcome.namesake and (name := outcome.name):
            text = f"The photo of {name} does not look like the {name} in the library. Are they one person?"
            questions.append(NameQuestion(name, name, f"{name} ({title})", text))
        elif outcome.error:
            problems.append(f"{outcome.path.name}: {outcome.error}")

    unsure = {question.name for question in questions}
    members = [member for member in dict.fromkeys(meant.values()) if member.name not in unsure]
    with index.library.read() as db:
        # Enrolling the photos and listing their people are undone together.
        step = latest_step(db)
    with editing(index.library, "", step if step != step_before else None) as edit:
        add_imported(edit, title, members)
        people = attendees(edit.db)
        listed = [people[person] for member in members if (person := find_person(edit.db, member.name))]
    faceless = [each.name for each in dict.fromkeys(listed) if not (each.recognisable or each.opted_out)]
    return MembersImport(members, faceless, problems, list(dict.fromkeys(questions)))


def holds_photos(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in PICTURE_SUFFIXES


def _photos_by_name(db: Connection, path: Path) -> list[tuple[Path, str]]:
    found = find_labelled_photos(path) if path.is_dir() else [(path, None)]
    if not found:
        raise LibraryError(f"{path} holds no photos.")
    return [(photo, name or _name_of(db, photo)) for photo, name in found]


def _name_of(db: Connection, photo: Path) -> str:
    """Digits usually count a person's photos, but 1042.jpg and "Sam Kim (1042).jpg" may give a member's number."""
    person = find_person(db, photo.stem) if any(map(str.isdigit, photo.stem)) else None
    return person_name(db, person) if person else name_in_file(photo)
