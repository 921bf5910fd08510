"""Finding the meetings of a list that has no timetable, from when its members passed the door."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise

from facelens.library.register import Visit

_LONGEST_LULL = timedelta(hours=3)
_LONGEST_NIGHT_SHIFT = timedelta(hours=10)
_LONGEST_MEETING = timedelta(hours=20)
# Someone who is seen again this much later has come and gone.
_SHORTEST_MEETING = timedelta(minutes=15)
# In a large school, far fewer than a quarter are no passers-by.
_ALWAYS_ENOUGH = 50

_Moment = tuple[datetime, int]


@dataclass
class Stretch:
    """`seen` has the first and the last time of each person."""

    start: datetime
    end: datetime
    seen: dict[int, tuple[datetime, datetime]] = field(default_factory=dict)

    @property
    def over(self) -> bool:
        """Whether most of its people have come and gone."""
        gone = sum(last - first >= _SHORTEST_MEETING for first, last in self.seen.values())
        return 2 * gone > len(self.seen)

    def extend(self, other: "Stretch") -> None:
        self.end = other.end
        for person, (first, last) in other.seen.items():
            self.seen[person] = (self.seen.get(person, (first,))[0], last)


def is_fair_part(came: int, expected: int) -> bool:
    return 4 * came > expected or came >= _ALWAYS_ENOUGH


def busy_stretches(visits: Iterable[Visit], is_meeting: Callable[[Stretch], bool]) -> list[Stretch]:
    """A door is busy when people arrive and when they leave, so such bursts are put together."""
    moments = sorted((moment, visit.person) for visit in visits for moment in (visit.start, visit.end))
    stretches: list[Stretch] = []
    for burst in map(_stretch, _bursts(moments)):
        if stretches and _continues(stretches[-1], burst, is_meeting):
            stretches[-1].extend(burst)
        else:
            stretches.append(burst)
    return list(filter(is_meeting, stretches))


def _bursts(moments: Sequence[_Moment]) -> Iterator[Sequence[_Moment]]:
    """They end at a long lull. A door that is never quiet for long is divided at its quietest."""
    lulls = [later[0] - earlier[0] for earlier, later in pairwise(moments)]
    cuts = [0, *(at + 1 for at, lull in enumerate(lulls) if lull > _LONGEST_LULL), len(moments)]
    waiting = list(pairwise(cuts))[::-1] if moments else []
    while waiting:
        first, beyond = waiting.pop()
        if moments[beyond - 1][0] - moments[first][0] <= _LONGEST_MEETING:
            yield moments[first:beyond]
        else:
            cut = max(range(first, beyond - 1), key=lulls.__getitem__) + 1
            waiting += [(cut, beyond), (first, cut)]


def _stretch(moments: Sequence[_Moment]) -> Stretch:
    firsts = {person: moment for moment, person in reversed(moments)}
    seen = {person: (firsts[person], moment) for moment, person in moments}
    return Stretch(moments[0][0], moments[-1][0], seen)


def _continues(earlier: Stretch, burst: Stretch, is_meeting: Callable[[Stretch], bool]) -> bool:
    if burst.end - earlier.start > _LONGEST_MEETING:
        return False
    if is_meeting(burst) and not is_meeting(earlier):
        return False
    if burst.start.date() != earlier.start.date():
        same_people = 2 * len(burst.seen.keys() & earlier.seen.keys()) > len(burst.seen)
        return same_people and not earlier.over and burst.start - earlier.end <= _LONGEST_NIGHT_SHIFT
    # Those who went out for lunch seemed to have gone, until they leave in the evening.
    return not earlier.over or (is_meeting(burst) and not burst.over)
