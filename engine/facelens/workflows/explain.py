"""Why does this face get that name, or none?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from facelens.archive.grounds import Grounds, grounds_for
from facelens.archive.shown_faces import shown_faces
from facelens.archive.suggestions import Freshness
from facelens.errors import LibraryError, UsageError
from facelens.explanation.rarity import PRIOR_TRIALS, Rarity
from facelens.explanation.verdicts import Evidence, Explanation, Standing, Subject, naming_words, standing_words
from facelens.library.faces import faces_with_ids
from facelens.library.people import person_name
from facelens.library.sightings import SightingRecord
from facelens.methods.base import CLEAR, Features, Method
from facelens.methods.registry import DEFAULT_METHOD, MethodChoice
from facelens.recognition.decision import candidate, decide, one_face_per_name
from facelens.vision.photos import decode_photo
from facelens.workflows import people
from facelens.workflows.compare import PhotoFaces, compare_faces, faces_in
from facelens.workflows.other_faces import OtherFaces, library_face
from facelens.workflows.portraits import subjects
from facelens.workflows.workspace import Workspace

NEAREST = 4
_GONE = "This face is no longer in the library."


@dataclass(frozen=True)
class WhyQuestion:
    """Is `subject`, a face or a library face's id, the person `name`? Without a name, the likeliest is asked about.

    `features` are those that decided, if they are at hand, and the name may be `taken` by a face beside it. `against`
    chooses the enrolled face to set beside it. `otherwise` says how it came by the name if it does not earn it alone.

    With a face `beside` it, the question is instead why the two are in one group. `confirm` gives a name to a subject
    that is not in the library, and returns the edit's title.
    """

    subject: Subject | int
    name: str | None = None
    method: str | MethodChoice = DEFAULT_METHOD
    features: Features | None = None
    taken: bool = False
    against: int | None = None
    otherwise: str = ""
    beside: int | None = None
    confirm: Callable[[Workspace, str], str] | None = None


def explain(
    workspace: Workspace,
    photo: str | Path,
    name: str | None = None,
    method: str | MethodChoice = DEFAULT_METHOD,
    face: int = 1,
) -> Explanation:
    """Explain the verdict on one of a photo's faces, which are numbered from 1 as `identify` lists them."""
    found = numbered_faces(workspace, photo, face)
    recognizer = workspace.index.recognizer(method)
    features = recognizer.method.describe(found.faces)
    taken = one_face_per_name(recognizer.identify(features))[face - 1].taken
    # A model that was trained on a folder knows people whom the library does not.
    if name is not None and name not in recognizer.names:
        with workspace.library.read() as db:
            name = person_name(db, name)
    return answer(workspace, WhyQuestion(found.subject(found.faces[face - 1]), name, method, features[face - 1], taken))


def numbered_faces(workspace: Workspace, photo: str | Path, wanted: int) -> PhotoFaces:
    """The faces of a photo, which must have the `wanted` one, counted from 1."""
    found = faces_in(workspace, Path(photo))
    if not 1 <= wanted <= len(found.faces):
        raise UsageError(f"There is no face {wanted} in {photo}, which shows {len(found.faces)}.")
    return found


def sighting_question(workspace: Workspace, sighting: SightingRecord, method: str) -> WhyQuestion:
    """Only a small picture is kept of a sighting, so that is what is explained."""
    found = faces_in(workspace, decode_photo(sighting.thumbnail or b""))
    named = f"The sighting scored {sighting.score:.3f} on sharper frames. Only this small picture of it was kept."
    return WhyQuestion(Subject(found.faces[0]), sighting.name, method, otherwise=named)


def say_yes(workspace: Workspace, question: WhyQuestion, name: str) -> str:
    """Returns the edit's title. A face that already has the name is no longer doubted."""
    if not isinstance(question.subject, int):
        assert question.confirm is not None
        return question.confirm(workspace, name)
    if _standing(workspace, question.subject, name) is Standing.NAMED:
        return people.vouch_for_faces(workspace, [question.subject])
    return people.name_faces(workspace, [question.subject], name, new=True)


def answer(workspace: Workspace, question: WhyQuestion) -> Explanation:
    if question.beside is not None:
        return _explain_grouping(workspace, question, question.beside)
    recognizer = workspace.index.recognizer(question.method)
    method = recognizer.method
    model = recognizer.model
    names = recognizer.names
    if model is None:
        raise LibraryError("Nobody is enrolled yet, so there is no name to explain.")
    subject, probe = _probe(workspace, method, question)
    others = OtherFaces(workspace, recognizer, question.method, subject, probe)
    scores, remark = others.scores()
    if others.owner and question.name in (None, others.owner) and not others.of(others.owner):
        only = f"It is the only face of {others.owner}, so there is nothing to compare it with. Add another photo."
        return Explanation(method, subject, None, "same", f"You named it {others.owner}", [only], name=others.owner)

    thresholds = recognizer.thresholds(model.condition(probe))
    verdict = decide(names, scores, thresholds)
    verdict = replace(verdict, name=None, taken=True) if question.taken else verdict
    grounds = None if verdict.name else _grounds(workspace, method, subject)
    name = question.name or (grounds.name if grounds else verdict.candidates[0].name)
    if name not in names:
        raise LibraryError(f"{method.title} knows no face of {name} to compare this one with.")
    asked = candidate(names, scores, thresholds, names.index(name))
    outcome, headline, reason = naming_words(subject.face, asked, verdict, method.guesses)
    otherwise = "" if outcome == "same" else question.otherwise
    if grounds and grounds.name == name:
        outcome = "borderline"
        headline = f"Probably {name}"
        reason = grounds.in_words()
        otherwise = ""
    elif subject.id is not None and method.name == DEFAULT_METHOD:
        if standing := _standing(workspace, subject.id, name):
            headline, reason = standing_words(standing, name, outcome, reason)
        elif outcome == "different" and not verdict.name:
            headline = f"Probably not {name}" if question.name else "Probably nobody whom you have named"

    nearest = others.nearest(name, NEAREST)
    other = next((each for each in nearest if each.id == question.against), next(iter(nearest), None))
    rival = next((each for each in verdict.candidates if each.name != name and np.isfinite(each.score)), None)
    prior = model.prior(CLEAR)
    held_out = model.held_out(CLEAR)
    trials = len(held_out.labels) if held_out and (method.trained or not prior) else PRIOR_TRIALS
    rarity = Rarity.of(
        asked.score,
        asked.threshold,
        recognizer.risk,
        thresholds.impostors,
        method.typical or prior,
        held_out,
        others.own(name),
        trials,
    )
    return Explanation(
        method,
        subject,
        other,
        outcome,
        headline,
        [reason, remark, otherwise],
        Evidence.of(
            method,
            model,
            subject.face,
            other.face if other else None,
            names,
            name,
            (subject.age, other.age if other else None),
        ),
        rarity,
        name,
        nearest,
        next(iter(others.nearest(rival.name, 1)), None) if rival else None,
        rival.score if rival else None,
        grounds.as_json() if grounds and grounds.name == name else None,
    )


def _probe(workspace: Workspace, method: Method, question: WhyQuestion) -> tuple[Subject, Features]:
    subject = question.subject
    if isinstance(subject, Subject):
        return subject, question.features or method.describe([subject.face])[0]
    if not (found := subjects(workspace, [subject])):
        raise LibraryError(_GONE)
    return found[0], workspace.index.features(method, [subject])[subject]


def _explain_grouping(workspace: Workspace, question: WhyQuestion, beside: int) -> Explanation:
    assert isinstance(question.subject, int)
    if len(pair := subjects(workspace, [question.subject, beside])) < 2:
        raise LibraryError(_GONE)
    told = compare_faces(workspace, pair[0], pair[1], question.method, explain=True).explanation
    assert told is not None
    linked = "" if told.verdict == "same" else "They are in one group because other faces are like them both."
    return replace(told, headline="Why these are in one group", remarks=[*told.remarks, linked])


def _standing(workspace: Workspace, face: int, name: str) -> Standing | None:
    with workspace.library.read() as db:
        beside = (each for record in faces_with_ids(db, [face]) for each in shown_faces(db, record.photo))
        shown = next((each for each in beside if each.record.id == face), None)
    if shown and shown.name == name:
        return Standing.AUTOMATIC if shown.automatic else Standing.NAMED
    if shown and shown.may_be == name:
        return Standing.SUGGESTED if shown.probable else Standing.NEAR_MISS
    return None


def _grounds(workspace: Workspace, method: Method, subject: Subject) -> Grounds | None:
    if method.name != DEFAULT_METHOD or (face := library_face(workspace, subject)) is None:
        return None
    workspace.suggester.refresh(Freshness.IF_CHEAP)
    return grounds_for(workspace.index, face)
