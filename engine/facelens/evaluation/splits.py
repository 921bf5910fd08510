"""Dividing each person's photos into enrolled faces and probes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facelens.errors import FaceLensError, UsageError

MAX_REPEATS = 1000
MAX_COMPARISONS = 40_000_000


@dataclass(frozen=True)
class Split:
    """Indices of photos. `strangers` show people who are not enrolled at all."""

    enrolled: list[int]
    probes: list[int]
    strangers: list[int]


@dataclass(frozen=True)
class SplitPlan:
    """Enrol `per_person` photos of everyone who has more, but for `strangers` people, and probe with the rest."""

    per_person: int
    repeats: int = 1
    strangers: int = 0
    seed: int = 0
    first: bool = False
    """Enrol each person's first photos and leave out the last people, in place of drawing lots."""

    def __post_init__(self) -> None:
        if self.per_person < 1 or not 1 <= self.repeats <= MAX_REPEATS or min(self.strangers, self.seed) < 0:
            raise UsageError(
                f"Enrol at least one photo of each person, repeat 1 to {MAX_REPEATS} times, "
                "and give no negative number of strangers or seed."
            )
        if self.first and self.repeats > 1:
            raise UsageError("Enrolling the first photos gives one split only, so it cannot be repeated.")

    def __str__(self) -> str:
        photos = f"{'first ' * self.first}{self.per_person} photo{'s' * (self.per_person > 1)} of each person enrolled"
        strangers = f", {self.strangers} left out as strangers" if self.strangers else ""
        lots = "" if self.first else f", {self.repeats} split{'s' * (self.repeats > 1)}, seed {self.seed}"
        return photos + strangers + lots

    def splits(self, names: Sequence[str], digests: Sequence[str]) -> list[Split]:
        """Photos with one digest are never on both sides."""
        people: dict[str, dict[str, list[int]]] = {}
        for index, (name, digest) in enumerate(zip(names, digests, strict=True)):
            people.setdefault(name, {}).setdefault(digest, []).append(index)
        usable = [list(copies.values()) for copies in people.values() if len(copies) > self.per_person]
        if len(usable) < self.strangers + 2:
            raise FaceLensError(
                f"This needs {self.strangers + 2} people with at least {self.per_person + 1} different photos each. "
                f"People with that many: {len(usable)}."
            )
        if sum(map(len, usable)) * len(usable) > MAX_COMPARISONS:
            raise FaceLensError(
                f"Photos times people may come to {MAX_COMPARISONS // 10**6} million at most. Evaluate on fewer people."
            )
        return [self._split(usable, digests, repeat) for repeat in range(self.repeats)]

    def _split(self, people: list[list[list[int]]], digests: Sequence[str], repeat: int) -> Split:
        random = np.random.default_rng([self.seed, repeat])

        def order(count: int) -> list[int]:
            return list(range(count)) if self.first else random.permutation(count).tolist()

        photos = [[index for place in order(len(copies)) for index in copies[place]] for copies in people]
        unknown = set(order(len(people))[len(people) - self.strangers :])
        known = [own for person, own in enumerate(photos) if person not in unknown]
        enrolled = [index for own in known for index in own[: self.per_person]]
        seen = {digests[index] for index in enrolled}
        probes = [index for own in known for index in own[self.per_person :] if digests[index] not in seen]
        strangers = [index for person in sorted(unknown) for index in photos[person] if digests[index] not in seen]
        if not probes:
            raise FaceLensError("No photo is left to test with: all are copies of enrolled ones.")
        return Split(enrolled, probes, strangers)
