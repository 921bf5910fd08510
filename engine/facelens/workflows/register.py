"""The register: who was there on which day."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from facelens.errors import UsageError
from facelens.library import register as stored
from facelens.library.history import editing
from facelens.library.members import Member
from facelens.library.people import as_known, list_people, require_person
from facelens.workflows.members import member_lists, members_of
from facelens.workflows.people import people
from facelens.workflows.workspace import Workspace

MAX_SHOWN_DAYS = 732


@dataclass(frozen=True)
class Attendance:
    """One person on one day. `tick` is the user's own word, if they gave one.

    Unless it is `timed`, they were seen only in a recording whose time of day is not known.
    """

    name: str
    first_seen: datetime | None
    last_seen: datetime | None
    tick: bool | None
    expected: bool
    timed: bool = True

    @property
    def present(self) -> bool:
        return self.first_seen is not None if self.tick is None else self.tick

    @property
    def absent(self) -> bool:
        return not self.present and (self.expected or self.tick is not None)

    @property
    def overruled(self) -> bool:
        return self.present != (self.first_seen is not None)

    @property
    def stay(self) -> timedelta:
        if not self.timed:
            return timedelta()
        return self.last_seen - self.first_seen if self.present and self.first_seen and self.last_seen else timedelta()


Register = dict[date, list[Attendance]]


def register(
    workspace: Workspace,
    first: date = date.min,
    last: date = date.max,
    members: str | None = None,
    every_day: bool = False,
) -> Register:
    """The same people, by name, for each day on which one of them was seen or ticked. A single day always counts.

    They are those on the list `members` and any guests who are on no other, or else everybody in the library. With
    `every_day`, the other days are there too, and nobody is expected on them.
    """
    if first > last:
        raise UsageError("The period ends before it begins.")
    if every_day and (last - first).days >= MAX_SHOWN_DAYS:
        raise UsageError("The register shows at most two years at once.")
    everybody, listed = people(workspace), [each for own in member_lists(workspace).values() for each in own]
    terms: dict[str, list[Member]] = defaultdict(list)
    for member in members_of(workspace, members) if members else listed:
        terms[member.name].append(member)
    with workspace.library.read() as db:
        stays, ticks = stored.stays(db, first, last), stored.ticks(db, first, last)
        newest = stored.newest_people(db, first, last)
    noted = {day: {*stays.get(day, ()), *ticks.get(day, ())} for day in {*stays, *ticks}}
    if members:
        others = {each.name for each in listed} - {*terms}
        # A guest on the evening of another list is that list's.
        noted = {day: own - others for day, own in noted.items() if own & {*terms} or not own & others}
        shown = {name for name, own in terms.items() if any(each.belongs(first, last) for each in own)}
        everybody = [person for person in everybody if person.name in shown.union(*noted.values())]
    held = {first} if first == last else {*noted}

    def entry(day: date, name: str, number: int) -> Attendance:
        if name in terms:
            expected = any(term.belongs(day, day) for term in terms[name])
        else:
            expected = not members and number <= newest.get(day, math.inf)
        if day not in held:
            return Attendance(name, None, None, None, False)
        came, went, timed = stays.get(day, {}).get(name, (None, None, True))
        return Attendance(name, came, went, ticks.get(day, {}).get(name), expected, timed)

    days = [first + timedelta(n) for n in range((last - first).days + 1)] if every_day else sorted(held)
    return {day: [entry(day, person.name, person.id) for person in everybody] for day in days}


def tick(workspace: Workspace, name: str, day: date, present: bool) -> str:
    """Say by hand whether someone was there. Saying what the sightings say leaves it to them again."""
    with editing(workspace.library, "") as edit:
        name = as_known(name, [person.name for person in list_people(edit.db)])
        edit.title = f"Mark {name} {'present' if present else 'absent'} on {day}"
        seen = name in stored.stays(edit.db, day, day).get(day, {})
        stored.set_tick(edit, require_person(edit.db, name), day, None if present == seen else present)
    return edit.title


def clear_register(workspace: Workspace, first: date = date.min, last: date = date.max) -> None:
    """Delete the period's sightings, thumbnails and ticks for good."""
    with workspace.library.write() as db:
        stored.clear_days(db, first, last)
