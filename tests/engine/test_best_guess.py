import math

import facelens
from facelens.recognition.decision import Candidate, Verdict
from facelens.recognition.guess import best_guesses


def unnamed(**scores):
    return Verdict(None, tuple(Candidate(name, score, -math.inf) for name, score in scores.items()))


def test_a_person_is_guessed_for_the_nearest_unnamed_face_only():
    named = Verdict("Ben", (Candidate("Ben", 0.9, 1),))
    verdicts = [unnamed(Ada=0.2, Ben=0.1), unnamed(Ada=0.3, Ben=0.1), named, unnamed(Ben=0.4, Ada=0.1)]
    assert best_guesses(verdicts) == [None, "Ada", None, None]


def test_there_is_no_guess_without_a_favourite():
    assert best_guesses([Verdict(), unnamed(Ada=0.0), unnamed(Ada=0.1, Ben=0.1)]) == [None] * 3


def test_the_papers_methods_guess_and_the_default_one_only_if_asked(workspace, orl):
    for name, person in (("Ada", 22), ("Ben", 2)):
        facelens.enroll(workspace, orl / f"s{person}" / "1.pgm", name)

    def stranger(*arguments, **options):
        (face,) = facelens.identify(workspace, orl / "s35" / "1.pgm", *arguments, **options)[0].as_json()["faces"]
        assert face["name"] is None
        return face["guess"] and face["guess"] == face["candidates"][0]["name"]

    assert stranger("sift-ritf")
    assert stranger(guess=True)
    assert stranger() is None
    assert stranger("sift-ritf", guess=False) is None
