"""From a track's frames to its name."""

import numpy as np
import pytest

from facelens.methods.recognizer import Recognizer
from facelens.video.voting import Ballot


@pytest.fixture(scope="module")
def method(models):
    from facelens.workflows.workspace import Workspace

    return Workspace(models=models).method()


@pytest.fixture(scope="module")
def shot(method, orl_face):
    return lambda person, number=1: method.describe([orl_face(person, number)])[0]


@pytest.fixture(scope="module")
def recognizer(method, shot):
    return Recognizer.fit(method, [shot(4), shot(7)], ["Ada", "Bob"])


def names_after(recognizer, frames):
    ballot = Ballot(recognizer)
    return [(ballot.add(*frame), ballot.verdict and ballot.verdict.name)[1] for frame in frames]


def noisy(features, recognizer, margin, seed):
    """The face under as much noise as brings it down to `margin`."""
    noise = np.random.default_rng(seed).standard_normal(features["vector"].shape, np.float32)
    length = np.linalg.norm(features["vector"])
    for share in np.arange(0, 4, 0.01, dtype=np.float32):
        vector = features["vector"] + noise * (share * length / np.linalg.norm(noise))
        spoilt = features | {"vector": vector * (length / np.linalg.norm(vector))}
        if recognizer.identify([spoilt])[0].candidates[0].margin < margin:
            return spoilt
    raise AssertionError


def test_a_name_waits_for_three_frames_and_outlasts_worse_ones(recognizer, shot):
    assert names_after(recognizer, [(shot(4), 2)] * 3 + [(shot(13), 1)] * 20) == [None] * 2 + ["Ada"] * 21


def test_a_track_that_passes_to_someone_else_takes_their_name(recognizer, shot):
    assert names_after(recognizer, [(shot(4), 2)] * 5 + [(shot(7), 1)] * 3)[-2:] == ["Ada", "Bob"]


def test_what_one_photo_names_is_named_however_late_it_comes(recognizer, shot):
    barely, poor = noisy(shot(4), recognizer, 0.8, 0), noisy(shot(4), recognizer, -3, 0)
    assert recognizer.identify([barely])[0].name == "Ada"
    assert names_after(recognizer, [(poor, 1)] * 300 + [(barely, 2)])[-2:] == [None, "Ada"]


def test_frames_that_each_fall_short_name_together(recognizer, shot):
    frames = [noisy(shot(4), recognizer, -0.5, seed) for seed in range(3)]
    assert [verdict.maybe for verdict in recognizer.identify(frames)] == ["Ada"] * 3
    assert names_after(recognizer, [(frame, 1) for frame in frames])[-1] == "Ada"


def test_one_lucky_frame_names_no_stranger_but_two_in_a_row_name(recognizer, shot):
    stranger, ada = [(shot(13), 2)] * 5, (shot(4), 1)
    assert set(names_after(recognizer, [*stranger, ada, *stranger])) == {None}
    assert names_after(recognizer, [*stranger, ada, ada])[-1] == "Ada"


def test_a_lingering_stranger_gets_no_new_chance_from_time_or_from_a_changed_library(recognizer, shot):
    ballot, barely = Ballot(recognizer), noisy(shot(4), recognizer, 0.8, 0)
    for frame in [(shot(13), 2)] * 20 + [(barely, 1)] * 3:
        ballot.add(*frame)
    assert ballot.verdict.name is ballot.again(recognizer).verdict.name is None


def test_clear_frames_that_speak_against_a_name_withdraw_it_but_only_at_first(recognizer, shot):
    passing = [(noisy(shot(4), recognizer, 0.8, 0), 1.8)]
    clearer = [(shot(13), 2)] * 6
    assert names_after(recognizer, passing * 3 + clearer)[2::6] == ["Ada", None]
    assert names_after(recognizer, passing * 30 + clearer)[-1] == "Ada"
    assert names_after(recognizer, [(shot(4), 1.8)] * 3 + clearer)[-1] == "Ada"
