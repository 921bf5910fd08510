"""The best guess: the nearest person, however unlike. It is only ever shown, and is never logged as a name."""

import math
from collections.abc import Sequence

from facelens.recognition.decision import Verdict


def best_guesses(verdicts: Sequence[Verdict]) -> list[str | None]:
    """For faces seen together. A named face needs none, and a person is guessed for one face at most."""
    guesses: list[str | None] = [None] * len(verdicts)
    used = {verdict.name for verdict in verdicts}
    for index in sorted(range(len(verdicts)), key=lambda index: -verdicts[index].score):
        verdict = verdicts[index]
        if not verdict.name and _has_favourite(verdict) and verdict.candidates[0].name not in used:
            guesses[index] = verdict.candidates[0].name
            used.add(guesses[index])
    return guesses


def _has_favourite(verdict: Verdict) -> bool:
    """A face that matches nothing scores 0 for everybody, which is no reason to pick the first."""
    tied = [each for each in verdict.candidates if each.score == verdict.score]
    return len(tied) == 1 and verdict.score != 0 and math.isfinite(verdict.score)
