"""What typed words may mean, as in "Emma at 5", "Emma or Noah 2019" and "lisbon without Dad"."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from facelens.dates import PartialDate
from facelens.errors import UsageError
from facelens.names import folded
from facelens_ui.phrases import spelt_date
from facelens_ui.search.terms import (
    ANY_OF_THEM,
    Term,
    age_term,
    folder_term,
    period_term,
    person_term,
    without_term,
)

_MOST_READINGS = 8
_LONGEST_PHRASE_WORDS = 8
_FILLERS = {"and", "&", "+", "with", "in", "at", "on", "of"}
_AGE = re.compile(r"(?:(?:at|aged?|at age) )?(\d{1,2}|1[0-2]\d)(?: ?(?:y|years?|years? old))?")
_WITHOUT = re.compile(r"(?:without |not |-)(.+)")
_RANGE = re.compile(r"(?:from )?(.+?)(?: to | until | ?- ?(?=\d{4}))(.+)")
_LEADING_DATE = re.compile(r"^\d{4}[\d_. -]*[_ -](?=[^\W\d_])")
_OPEN_ENDED = re.compile(r"(from|since|until) (.+)")


class Vocabulary:
    """The library's people, each with whether they are hidden, and the names of its folders."""

    def __init__(self, people: Mapping[str, bool], folders: Iterable[str] = ()) -> None:
        self._people = {name: folded(name) for name in people}
        self._hidden = {name for name, hidden in people.items() if hidden}
        # "2019-07 Lisbon" and "2021-08 Lisbon" are offered as one.
        titles = sorted({_LEADING_DATE.sub("", name) for name in folders})
        self._folders = {title: _plain(title) for title in titles}

    def readings(self, text: str) -> list[list[Term]]:
        """The likeliest first. They differ in what they make of the last words, which may be unfinished."""
        words = text.replace(",", " ").split()
        terms: list[Term] = []
        last: list[Term] = []
        while words:
            length, meanings = self._next_phrase(words)
            words = words[length:]
            if meanings:
                terms += last[:1]
                last = meanings
        found = [[*terms, meaning] for meaning in last]
        whole = [[term] for term in self._folders_like(text) if terms]
        return (found + whole)[:_MOST_READINGS]

    def _next_phrase(self, words: list[str]) -> tuple[int, list[Term]]:
        """How many of the first words belong together, and what they may mean. A filler means nothing."""
        lengths = range(min(len(words), _LONGEST_PHRASE_WORDS), 0, -1)
        phrases = {length: " ".join(words[:length]) for length in lengths}
        first = words[0].lower()
        for length, phrase in phrases.items():
            if length == 1 and len(words) > 1 and (first in _FILLERS or first == "or"):
                return 1, [ANY_OF_THEM] if first == "or" else []
            if meanings := self._people_dates_and_ages(phrase):
                return length, meanings + self._folders_like(phrase)
        for length, phrase in phrases.items():
            if folders := self._folders_like(phrase):
                return length, folders
        return 1, [] if first in _FILLERS else [folder_term(words[0])]

    def _people_dates_and_ages(self, phrase: str) -> list[Term]:
        plain = _plain(phrase)
        if (excluded := _WITHOUT.fullmatch(plain)) and (names := self._people_like(excluded[1])):
            return list(map(without_term, names))
        names = self._people_like(plain)
        exact = [name for name in names if self._people[name] == plain]
        numbers = [age_term(int(age[1]))] if (age := _AGE.fullmatch(plain)) else _periods(plain)
        return [*map(person_term, exact), *numbers, *map(person_term, names[len(exact) :])]

    def _people_like(self, plain: str) -> list[str]:
        """The very name, then those that start so, then those with such a word. Only their name finds the hidden."""
        found = [
            name
            for name, own in self._people.items()
            if own == plain or (f" {plain}" in f" {own}" and name not in self._hidden)
        ]
        found.sort(key=lambda name: (self._people[name] != plain, not self._people[name].startswith(plain), name))
        return found[:_MOST_READINGS]

    def _folders_like(self, phrase: str) -> list[Term]:
        """Where several match, the text itself comes first, since it finds them all."""
        plain = _plain(phrase)
        names = [name for name, own in self._folders.items() if f" {plain}" in f" {own}"]
        return list(map(folder_term, dict.fromkeys([phrase.strip(), *names[:_MOST_READINGS]] if names[1:] else names)))


def _plain(text: str) -> str:
    return folded(text.replace(",", " "))


def _periods(plain: str) -> list[Term]:
    if when := _date(plain):
        return [period_term(when, when)]
    if (span := _RANGE.fullmatch(plain)) and (first := _date(span[1])) and (last := _date(span[2])):
        return [period_term(*sorted((first, last), key=lambda each: each.start))]
    if (span := _OPEN_ENDED.fullmatch(plain)) and (when := _date(span[2])):
        return [period_term(None, when) if span[1] == "until" else period_term(when, None)]
    return []


def _date(plain: str) -> PartialDate | None:
    if re.fullmatch(r"[12]\d{3}([-/.]\d{1,2}){0,2}", plain):
        with suppress(UsageError):
            return PartialDate.of(plain)
    return spelt_date(plain)
