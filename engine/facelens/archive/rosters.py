"""Importing a list of members, from a CSV file or from their photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from facelens.archive.enrolment import enrol_each
from facelens.archive.index import FeatureIndex
from facelens.attendance.members import NameQuestion, add_imported, find_list, near_name_questions
from facelens.attendance.members_file import DateOrder, read_members
from facelens.errors import LibraryError
from facelens.library.history import editing, latest_step
from facelens.library.members import Member
from facelens.library.people import list_people, respelt
from facelens.names import name_key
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
    index: FeatureIndex, title: str, path: Path, order: DateOrder | None, answers: Mapping[str, str], progress: Progress
) -> MembersImport:
    photos = _photos_by_name(path) if path.is_dir() or path.suffix.lower() in PICTURE_SUFFIXES else []
    members = [Member(name) for name in dict.fromkeys(name for _, name in photos)] or read_members(path, order)
    with index.library.read() as db:
        step_before = latest_step(db)
        title, listed = find_list(db, title)
        meant = {member.name: respelt(db, _meant(member.name, title, listed, answers)) for member in members}
        answered = {respelt(db, name) for name in answers.values()}
        questions = near_name_questions(db, [name for name in meant.values() if name not in answered])

    unsure = {question.name for question in questions}
    photos = [(photo, meant[name]) for photo, name in photos if meant[name] not in unsure]
    problems = []
    for outcome in enrol_each(index, photos, progress, vouched=answered) if photos else ():
        if outcome.namesake and outcome.name:
            questions.append(NameQuestion(outcome.name, outcome.name, f"{outcome.name} ({title})"))
        elif outcome.error:
            problems.append(f"{outcome.path.name}: {outcome.error}")

    unsure = {question.name for question in questions}
    members = list(dict.fromkeys(replace(each, name=meant[each.name]) for each in members))
    members = [member for member in members if member.name not in unsure]
    with index.library.read() as db:
        # Enrolling the photos and listing their people are undone together.
        step = latest_step(db)
    with editing(index.library, "", step if step != step_before else None) as edit:
        add_imported(edit, title, members)
        with_faces = {name_key(person.name) for person in list_people(edit.db) if person.faces}
    faceless = [member.name for member in members if name_key(member.name) not in with_faces]
    return MembersImport(members, faceless, problems, list(dict.fromkeys(questions)))


def _photos_by_name(path: Path) -> list[tuple[Path, str]]:
    found = find_labelled_photos(path) if path.is_dir() else [(path, None)]
    if not found:
        raise LibraryError(f"{path} holds no photos.")
    return [(photo, name or name_in_file(photo)) for photo, name in found]


def _meant(name: str, title: str, listed: Sequence[Member], answers: Mapping[str, str]) -> str:
    """The user's answer, which an earlier import may have given: on the list Blue, Sam Kim is "Sam Kim (Blue)"."""
    namesakes = (member.name for member in listed if name_key(member.name) == name_key(f"{name} ({title})"))
    given = (answer for asked, answer in answers.items() if name_key(asked) == name_key(name))
    return next(given, None) or next(namesakes, name)
