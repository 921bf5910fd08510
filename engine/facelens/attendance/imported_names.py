"""Whom each name in an imported list means, and what to ask where that is not sure."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from sqlite3 import Connection

from facelens.attendance.members import find_list, number_key, numbered_name, own_name, same_number
from facelens.library.erased import erased_name
from facelens.library.members import Member, member_numbers
from facelens.library.people import find_person, near_names, respelt
from facelens.names import name_key


@dataclass(frozen=True)
class NameQuestion:
    """An import is not sure whether `name` is the person `known`. As somebody else, they would be called `other`.

    Nobody is `known` if the question is whether to bring back someone who was erased.
    """

    name: str
    known: str | None
    other: str
    text: str


def meant_members(
    db: Connection, title: str, members: Sequence[Member], answers: Mapping[str, str]
) -> tuple[dict[Member, Member], list[NameQuestion]]:
    """Each member under the name that the library is to use, but for those who are asked about or answered with ""."""
    answered = {name_key(asked): answer for asked, answer in answers.items()}
    # An earlier import may have settled it: on the list Blue, Sam Kim is "Sam Kim (Blue)".
    listed = {name_key(member.name): member.name for member in find_list(db, title)[1]}
    namesakes = defaultdict(set)
    for member in members:
        namesakes[name_key(member.name)].add(member.number)
    numbers = member_numbers(db)

    names = {}
    for member in members:
        name = listed.get(name_key(f"{member.name} ({title})")) or own_name(db, member)
        name = respelt(db, name)
        if member.number and len(namesakes[name_key(member.name)] - {None}) > 1 and name not in numbers:
            name = respelt(db, numbered_name(member.name, member.number))
        names[member] = name

    doubts = _Doubts(db, numbers, set(names.values()))
    meant = {}
    questions = []
    for member, name in names.items():
        answer = answered.get(name_key(name), answered.get(name_key(member.name)))
        if answer is None and (question := doubts.about(member, name)):
            questions.append(question)
        elif answer is None or answer.strip():
            meant[member] = replace(member, name=respelt(db, answer or name))
    return meant, questions


class _Doubts:
    """Someone whose own name is `in_file` is nobody else in it."""

    def __init__(self, db: Connection, numbers: Mapping[str, str], in_file: set[str]) -> None:
        self._db = db
        self._numbers = numbers
        self._in_file = in_file
        self._holders = defaultdict(list)
        self._numbered = defaultdict(list)
        for name, number in numbers.items():
            self._holders[number_key(number)].append(name)
            self._numbered[name_key(name.removesuffix(f" ({number})"))].append(name)

    def about(self, member: Member, name: str) -> NameQuestion | None:
        db = self._db
        if find_person(db, name):
            return None
        number = member.number
        holders = self._holders[number_key(number)] if number else []
        if holder := next((each for each in holders if each not in self._in_file), None):
            return NameQuestion(name, holder, name, f"“{name}” has the number of “{holder}”. Are they one person?")
        for known in (*near_names(db, member.name), *self._numbered[name_key(member.name)]):
            theirs = self._numbers.get(known)
            if known not in self._in_file and not (number and theirs and not same_number(number, theirs)):
                return NameQuestion(name, known, name, f"Is “{name}” the same person as “{known}”?")
        if erased_name(db, name):
            return NameQuestion(
                name, None, name, f"Someone called {name} was erased from this library. Add them again?"
            )
        return None
