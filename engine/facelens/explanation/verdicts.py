"""One verdict with its evidence, in words that need no training to follow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

from facelens.ages import Age
from facelens.dates import PartialDate
from facelens.explanation.conditions import conditions, raised_bar
from facelens.explanation.keypoints.pair import FacePair, PairMatches
from facelens.explanation.parts import PartAgreement, compare_parts
from facelens.explanation.rarity import Rarity
from facelens.methods.base import Comparison, Method, Model
from facelens.methods.embedding import Embedding
from facelens.methods.keypoints.base import KeypointMethod
from facelens.methods.trained.inquiry import Inquiry
from facelens.methods.trained.method import TrainedMethod, TrainedModel
from facelens.progress import Insight
from facelens.recognition.decision import Candidate, Verdict
from facelens.recognition.guess import best_guesses
from facelens.vision.faces import Face


@dataclass(frozen=True, eq=False)
class Subject:
    """A face and where it came from. `digest` is its photo's SHA-256, and `id` its number in the library.

    `date` is when it was taken, and `age` is how old its person was then.
    """

    face: Face
    path: Path | None = None
    digest: str = ""
    name: str | None = None
    id: int | None = None
    date: PartialDate | None = None
    age: Age | None = None


@dataclass(frozen=True)
class Evidence:
    """Of a pair of faces: `parts` from a method that makes vectors, or `matches` from one that matches keypoints.

    A trained method also shows the `steps` by which it came to its answer on the first face.
    """

    parts: list[PartAgreement] = field(default_factory=list)
    matches: PairMatches | None = None
    remark: str = ""
    steps: list[Insight] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        method: Method,
        model: Model | None,
        first: Face,
        second: Face | None,
        names: Sequence[str] = (),
        name: str | None = None,
        ages: tuple[Age | None, Age | None] = (None, None),
    ) -> "Evidence":
        """`name` is asked about, among the model's `names`. A model may know someone who has no `second` face."""
        steps = []
        remark = ""
        if isinstance(method, TrainedMethod) and isinstance(model, TrainedModel):
            own, *others = method.describe([first, second] if second else [first])
            steps = method.evidence(model, Inquiry(first, own, names, names.index(name) if name else None, *others))
            remark = model.mixture if name else ""
        if second is None:
            return cls(remark=remark, steps=steps)
        if isinstance(method, KeypointMethod):
            return cls(matches=FacePair(first, second).match(method))
        parts = compare_parts(partial(method.vectors, model=model), first, second)
        if not isinstance(method, Embedding):
            return cls(parts, remark=remark, steps=steps)
        one, other = method.describe([first, second])
        return cls(parts, remark=raised_bar(method.scorer, (first, second), (one, other), ages))


@dataclass(frozen=True)
class Explanation:
    """`verdict` is "same", "borderline" or "different". The `evidence` is of `subject` against `other`.

    For a name, `nearest` are the person's enrolled faces that scored highest, and `runner_up` is the best other
    person's. `other` is None if the person has no face but the subject.
    """

    method: Method
    subject: Subject
    other: Subject | None
    verdict: str
    headline: str
    remarks: list[str]
    evidence: Evidence = field(default_factory=Evidence)
    rarity: Rarity | None = None
    name: str | None = None
    nearest: list[Subject] = field(default_factory=list)
    runner_up: Subject | None = None
    runner_up_score: float | None = None
    context: dict[str, Any] | None = None
    """The event or the birthday that the library's suggestion rests on, if the face alone is not enough."""

    @property
    def parts(self) -> list[PartAgreement]:
        return self.evidence.parts

    @property
    def sentences(self) -> list[str]:
        """What follows the headline."""
        return [each for each in (self.rarity and self.rarity.words, *self.remarks, self.evidence.remark) if each]

    def parts_as_json(self) -> list[dict[str, Any]]:
        return [{"name": p.name, "agreement": p.agreement and round(p.agreement, 4)} for p in self.parts]

    def as_json(self) -> dict[str, Any]:
        rarity = self.rarity
        rival = self.runner_up
        return {
            "name": self.name,
            "verdict": self.verdict,
            "headline": self.headline,
            "reasons": self.sentences,
            "score": rarity and round(rarity.score, 4),
            "threshold": round(rarity.threshold, 4) if rarity and math.isfinite(rarity.threshold) else None,
            "context": self.context,
            "parts": self.parts_as_json(),
            "votes": [
                {"title": step.title, "shares": {label: round(share, 4) for label, share in step.shares.items()}}
                for step in self.evidence.steps
                if step.shares
            ],
            "nearest": [each.path and str(each.path) for each in self.nearest],
            "runner_up": rival and {"name": rival.name, "score": round(self.runner_up_score or 0, 4)},
        }


def explain_pair(
    method: Method, model: Model | None, first: Subject, second: Subject, comparison: Comparison, risk: float
) -> Explanation:
    evidence = Evidence.of(method, model, first.face, second.face, ages=(first.age, second.age))
    rarity = Rarity.of(comparison.score, comparison.threshold, risk, comparison.impostors, method.typical)
    return Explanation(method, first, second, comparison.verdict, comparison.words, [comparison.note], evidence, rarity)


def naming_words(face: Face, asked: Candidate, verdict: Verdict, guesses: bool = False) -> tuple[str, str, str]:
    """The verdict on one candidate, its headline, and a sentence on anything but the score that decided it."""
    name = asked.name
    best = verdict.candidates[0].name
    if guesses and not verdict.maybe and not verdict.taken and best_guesses([verdict]) == [name]:
        outcome, _, reason = naming_words(face, asked, verdict)
        return outcome, f"Best guess: {name}", f"{name} is only the nearest person, and gets no name. {reason}".strip()
    if math.isinf(asked.threshold):
        poor = " and ".join(conditions(face))
        return "borderline", "Cannot tell", f"The face is too {poor} to judge." if poor else _TOO_LITTLE
    if verdict.name == name:
        return "same", f"This is {name}", ""
    if verdict.name:
        return "different", f"This is {verdict.name}, not {name}", ""
    if verdict.taken and best == name:
        return "different", f"Not named {name}", f"Another face in this photo is more like {name}."
    if verdict.maybe == name:
        return "borderline", f"Maybe {name}", ""
    return "different", f"Not named {name}", "" if best == name else f"The face is more like {best}."


class Standing(Enum):
    """What the library says of a face and a name. Each one's value is the headline that agrees with that."""

    NAMED = "You named it {}"
    AUTOMATIC = "This is {}"
    SUGGESTED = "Probably {}"
    NEAR_MISS = "Maybe {}"


def standing_words(standing: Standing, name: str, outcome: str, reason: str) -> tuple[str, str]:
    """A headline that agrees with the library, and a sentence if the `outcome` for the face by itself does not."""
    headline = standing.value.format(name)
    if outcome == "same" and standing is Standing.NEAR_MISS:
        return headline, f"By itself this face would pass, but the other faces of its group are less like {name}."
    if outcome == "same":
        return (f"This is {name}" if standing is Standing.NAMED else headline), ""
    if standing is Standing.NAMED:
        return headline, f"By itself this face would not get that name. {reason}".strip()
    if standing is Standing.NEAR_MISS:
        return headline, reason
    return headline, f"This face alone is not enough, but it belongs to a group whose other faces are like {name}."


_TOO_LITTLE = "There is too little to judge by."
