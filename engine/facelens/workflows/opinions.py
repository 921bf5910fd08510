"""One face under every method, side by side."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from facelens.errors import LibraryError, ModelError
from facelens.explanation.verdicts import Subject
from facelens.library.people import person_name
from facelens.methods.registry import MethodChoice
from facelens.progress import Progress, Step, silent
from facelens.recognition.decision import Verdict, decide
from facelens.recognition.guess import best_guesses
from facelens.workflows.explain import numbered_faces
from facelens.workflows.methods import method_choices
from facelens.workflows.other_faces import OtherFaces
from facelens.workflows.workspace import Workspace


@dataclass(frozen=True)
class Opinion:
    """One method's answer, or the `problem` that keeps it from giving one.

    `rank` is the place of the person `sought` among the method's `people`, if it knows them. `seconds` went into
    describing and scoring the face. `nearest` is an enrolled face of the method's first candidate.
    """

    choice: MethodChoice
    verdict: Verdict | None = None
    problem: str | None = None
    sought: str | None = None
    rank: int | None = None
    people: int = 0
    seconds: float = 0.0
    nearest: Subject | None = None
    remark: str = ""

    @property
    def guess(self) -> str | None:
        return best_guesses([self.verdict])[0] if self.verdict else None

    def as_json(self) -> dict[str, Any]:
        verdict = self.verdict or Verdict()
        return {
            "method": self.choice.name,
            "preset": self.choice.preset or "default",
            "name": verdict.name,
            "maybe": verdict.maybe,
            "guess": self.guess,
            "score": round(verdict.score, 4) if verdict.candidates else None,
            "sought": self.sought,
            "rank": self.rank,
            "people": self.people,
            "seconds": round(self.seconds, 4),
            "error": self.problem,
        }


def ask_all_methods(
    workspace: Workspace, photo: str | Path, name: str | None = None, face: int = 1, progress: Progress = silent
) -> list[Opinion]:
    """Every method's opinion on one of a photo's faces, which are numbered from 1 as `identify` lists them."""
    found = numbered_faces(workspace, photo, face)
    if name is not None:
        with workspace.library.read() as db:
            name = person_name(db, name)
    return list(opinions(workspace, found.subject(found.faces[face - 1]), name, progress))


def opinions(
    workspace: Workspace, subject: Subject, sought: str | None, progress: Progress = silent
) -> Iterator[Opinion]:
    """Each as soon as it is ready. Unless someone is `sought`, it is the first candidate of the first method."""
    choices = method_choices(workspace)
    for done, (key, usable) in enumerate(choices.items()):
        choice = MethodChoice.of(key)
        progress(Step(f"Asking {choice.title}", done, len(choices)))
        if usable:
            try:
                opinion = _ask(workspace, choice, subject, sought, progress)
            except (LibraryError, ModelError) as error:
                opinion = Opinion(choice, problem=str(error))
            sought = sought or opinion.sought
            yield opinion
        elif not any(MethodChoice.of(other).name == key for other in choices.keys() - {key}):
            yield Opinion(choice, problem="It has not been trained.")


def _ask(
    workspace: Workspace, choice: MethodChoice, subject: Subject, sought: str | None, progress: Progress
) -> Opinion:
    recognizer = workspace.index.recognizer(choice, progress)
    method = recognizer.method
    model = recognizer.model
    names = recognizer.names
    if model is None:
        raise LibraryError("Nobody is enrolled yet.")
    (probe,) = method.describe([subject.face])
    others = OtherFaces(workspace, recognizer, choice, subject, probe)
    scores, remark = others.scores()
    # Only now, when whatever a first use loads has been loaded.
    started = time.perf_counter()
    recognizer.scores(method.describe([subject.face]))
    seconds = time.perf_counter() - started

    verdict = decide(names, scores, recognizer.thresholds(model.condition(probe)))
    verdict = replace(verdict, candidates=tuple(each for each in verdict.candidates if np.isfinite(each.score)))
    first = verdict.candidates[0].name if verdict.candidates else None
    sought = sought or others.owner or first
    # A tie counts against the person, as in an evaluation.
    rank = int((scores >= scores[names.index(sought)]).sum()) if sought in names else None
    nearest = next(iter(others.nearest(first, 1)), None) if first else None
    return Opinion(choice, verdict, None, sought, rank, len(names), seconds, nearest, remark)
