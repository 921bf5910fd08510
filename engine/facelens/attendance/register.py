"""The register: who was there on which day."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from sqlite3 import Connection

from facelens.attendance.members import member_lists, require_list
from facelens.errors import UsageError
from facelens.library import register as stored
from facelens.library.history import Edit
from facelens.library.members import Member
from facelens.library.people import Who, names_by_number, person_name, require_person
from facelens.library.sightings import SightingRecord, list_near_misses
from facelens.names import natural_key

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
    person: int | None = None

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


def register(db: Connection, first: date, last: date, members: str | None, every_day: bool = False) -> Register:
    if first > last:
        raise UsageError("The period ends before it begins.")
    if every_day and (last - first).days >= MAX_SHOWN_DAYS:
        raise UsageError("The register shows at most two years at once.")
    names = names_by_number(db)
    shown = sorted(names, key=lambda person: natural_key(names[person]))
    listed = [each for own in member_lists(db).values() for each in own]
    terms: dict[int | None, list[Member]] = defaultdict(list)
    for member in require_list(db, members)[1] if members else listed:
        terms[member.person].append(member)
    stays = stored.stays(db, first, last)
    ticks = stored.ticks(db, first, last)
    newest = stored.newest_people(db, first, last)
    noted = {day: {*stays.get(day, ()), *ticks.get(day, ())} for day in {*stays, *ticks}}
    if members:
        others = {each.person for each in listed} - {*terms}
        # A guest on the evening of another list is that list's.
        noted = {day: own - others for day, own in noted.items() if own & {*terms} or not own & others}
        belonging = {person for person, own in terms.items() if any(each.belongs(first, last) for each in own)}
        concerned = belonging.union(*noted.values())
        shown = [person for person in shown if person in concerned]
    held = {first} if first == last else {*noted}

    def entry(day: date, person: int) -> Attendance:
        if person in terms:
            expected = any(term.belongs(day, day) for term in terms[person])
        else:
            expected = not members and person <= newest.get(day, math.inf)
        if day not in held:
            return Attendance(names[person], None, None, None, False, person=person)
        came, went, timed = stays.get(day, {}).get(person, (None, None, True))
        return Attendance(names[person], came, went, ticks.get(day, {}).get(person), expected, timed, person)

    days = [first + timedelta(n) for n in range((last - first).days + 1)] if every_day else sorted(held)
    return {day: [entry(day, person) for person in shown] for day in days}


def tick(edit: Edit, who: Who, day: date, present: bool) -> None:
    person = require_person(edit.db, who)
    edit.title = f"Mark {person_name(edit.db, person)} {'present' if present else 'absent'} on {day}"
    seen = person in stored.stays(edit.db, day, day).get(day, {})
    stored.set_tick(edit, person, day, None if present == seen else present)


def near_misses(db: Connection, first: date, last: date, members: str | None) -> list[SightingRecord]:
    found = list_near_misses(db, first, last)
    missed = {
        (day, entry.person)
        for day in {each.started.date() for each in found}
        for entry in register(db, day, day, members)[day]
        if entry.absent and entry.tick is None
    }
    return [each for each in found[::-1] if (each.started.date(), each.person) in missed]
