"""Tracks, names and sightings, frame by frame, on clips where the truth is known."""

from datetime import date
from itertools import groupby

import cv2
import numpy as np
import pytest

from facelens.attendance.recorder import Recorder
from facelens.recognition.decision import Verdict
from facelens.video.cameras import Camera
from facelens.video.guided_enrolment import POSES, Guide
from facelens.video.pipeline import Pipeline
from facelens.video.search import RECORDED
from facelens.video.voting import Judgement
from facelens.workflows.enroll import enroll_faces, find_clash
from facelens.workflows.erase import forget
from facelens.workflows.people import rename
from facelens.workflows.sightings import sightings
from facelens.workflows.workspace import Workspace
from tests.support.clips import Actor, Clip, enrol_actors, swaying
from tests.support.data import needs_shared
from tests.support.showing import Showing

LEFT, RIGHT = (90, 96), (326, 96)
ONE_FACE = (176, 160)


@pytest.fixture
def club(workspace, orl):
    enrol_actors(workspace, orl, 4, 7)
    return workspace


def about(*spans):
    return [pytest.approx(span, abs=0.11) for span in spans]


def test_a_new_face_is_named_soon_and_the_name_holds(club, orl):
    shown = Showing(club).play(Clip(orl, [Actor(4, swaying(88, 80), start=0.35)], 1.6, ONE_FACE))
    assert [name for name, _ in groupby(name for *_, name in shown.labels)] == [None, "s4"]
    assert min(time for time, _, name in shown.labels if name) <= 0.35 + 0.3
    assert len(shown.tracks) == 1
    assert shown.spans("s4") == [(0.35, 1.55)]


def test_a_face_that_comes_into_focus_is_named_soon(club, orl):
    showing = Showing(club)
    for frame in Clip(orl, [Actor(4, (88, 80))], 1.4, ONE_FACE).frames():
        if frame.time < 1:
            frame.pixels[:] = cv2.GaussianBlur(frame.pixels, None, 5)
        showing.show(frame)
    assert showing.names_at(1.3) == {"s4"}


@pytest.mark.parametrize(("front", "name"), [(7, "s7"), (13, None)])
def test_names_stay_with_people_who_cross(club, orl, front, name):
    actors = [Actor(4, lambda t: (90 + 120 * t, 96)), Actor(front, lambda t: (326 - 120 * t, 96))]
    shown = Showing(club).play(Clip(orl, actors, 2))
    assert shown.names_at(0.4) == shown.names_at(1.9) == {"s4", name}
    assert shown.spans("s4") == about((0, 1.95))


@pytest.mark.parametrize(("after", "name"), [(7, "s7"), (13, None)])
def test_a_name_does_not_survive_a_cut_to_someone_else_in_the_same_place(club, orl, after, name):
    shown = Showing(club).play(Clip(orl, [Actor(4, (88, 80), end=0.65), Actor(after, (88, 80), 0.65)], 1.4, ONE_FACE))
    assert [(each.name, each.start, each.end) for each in shown.sightings] == [("s4", 0, 0.6), (name, 0.65, 1.35)]


def test_a_name_does_not_survive_a_dissolve(club, orl):
    first, second = (Clip(orl, [Actor(person, (88, 80))], 2.6, ONE_FACE) for person in (4, 13))
    showing = Showing(club)
    for old, new in zip(first.frames(), second.frames(), strict=True):
        share = np.clip(old.time - 0.5, 0, 1)
        old.pixels[:] = old.pixels * (1 - share) + new.pixels * share
        showing.show(old)
    assert showing.names_at(0.5) == {"s4"}
    assert not [name for time, _, name in showing.labels if time > 2.1 and name]


def test_only_a_seconds_absence_ends_a_sighting(club, orl):
    actors = [Actor(4, (88, 80), start, end) for start, end in ((0, 0.5), (1.2, 1.6), (2.7, 3.2))]
    assert Showing(club).play(Clip(orl, actors, 3.2, ONE_FACE)).spans("s4") == about((0, 1.55), (2.7, 3.15))


def test_a_stranger_who_is_hidden_for_a_while_is_one_sighting_and_the_next_is_another(club, orl):
    place = swaying(88, 80)
    actors = [Actor(13, place, 0, 0.8), Actor(13, place, 2.2, 3, photo=3), Actor(21, place, 3.3, 4)]
    shown = Showing(club).play(Clip(orl, actors, 4, ONE_FACE, rate=10))
    assert shown.spans(None) == about((0, 2.9), (3.3, 3.9))


@needs_shared
def test_a_piece_too_poor_to_name_joins_the_named_one_that_follows(club, orl):
    place = swaying(88, 80)
    showing = Showing(club)
    for frame in Clip(orl, [Actor(4, place, 0, 0.7), Actor(4, place, 1.1)], 1.8, ONE_FACE, rate=10).frames():
        if frame.time < 1:
            frame.pixels[:] = cv2.GaussianBlur(frame.pixels, None, 2.8)
        showing.show(frame)
    assert showing.names_at(0.6) == {None}
    assert [(each.name, each.start) for each in showing.sightings + showing.pipeline.finish()] == [("s4", 0)]


def test_look_alikes_who_were_in_view_together_stay_two(club, orl):
    actors = [Actor(13, swaying(*LEFT), 0, 1), Actor(13, swaying(190, 96), 0.5, 1.5, photo=3)]
    assert len(Showing(club).play(Clip(orl, actors, 1.5, rate=10)).spans(None)) == 2


def test_a_withdrawn_name_becomes_a_question_in_the_library_too(club, orl, monkeypatch):
    showing = Showing(club)
    for frame in Clip(orl, [Actor(4, swaying(88, 80))], 1.5, ONE_FACE, rate=10).frames():
        if frame.time == 1:
            assert [each.name for each in sightings(club, date.today())] == ["s4"]
            monkeypatch.setattr(showing.pipeline.namer, "_judgement", lambda _: Judgement(Verdict(), withdrawn=True))
        showing.show(frame)
        showing.recorder.flush()
    (ended,) = showing.pipeline.finish()
    showing.recorder.flush()
    assert [(each.name, each.maybe) for each in (ended, *sightings(club, date.today()))] == [(None, "s4")] * 2


def test_an_arrival_is_told_once_and_long_before_the_sighting_ends(club, orl):
    shown = Showing(club).play(Clip(orl, [Actor(4, swaying(88, 80), start=0.35)], 1.6, ONE_FACE))
    assert [(each.name, each.end < 0.8) for each in shown.arrivals] == [("s4", True)]


def test_a_tilting_head_keeps_its_track_and_its_box_turns(club, orl):
    actor = Actor(4, (88, 80), angle=lambda t: max(0, 90 * (t - 0.3)))
    shown = Showing(club).play(Clip(orl, [actor], 2, ONE_FACE))
    time, found, name = shown.labels[-1]
    assert (name, len(shown.tracks)) == ("s4", 1)
    assert found.angle == pytest.approx(actor.at("angle", time), abs=22)


def test_a_computer_that_tracks_one_frame_in_two_seconds_still_names(club, orl):
    assert Showing(club).play(Clip(orl, [Actor(4, (88, 80))], 8, ONE_FACE, rate=0.5)).spans("s4") == [(0, 6)]


def test_two_faces_never_show_one_name(club, orl):
    shown = Showing(club).play(Clip(orl, [Actor(4, LEFT), Actor(4, RIGHT, photo=3)], 0.4))
    assert sorted(str(name) for time, _, name in shown.labels if time == 0.35) == ["None", "s4"]


def test_the_next_frame_reflects_every_change_to_the_library(workspace, orl):
    frames, showing = Clip(orl, [Actor(4, (88, 80))], 1, ONE_FACE).frames(), Showing(workspace)
    assert [showing.show(next(frames)) for _ in range(4)][-1] == [None]
    enrol_actors(workspace, orl, 4)
    assert showing.show(next(frames)) == ["s4"]
    rename(workspace, "s4", "Ada")
    assert showing.show(next(frames)) == ["Ada"]
    forget(workspace, "Ada")
    assert showing.show(next(frames)) == [None]
    showing.pipeline.finish()
    showing.recorder.flush()
    assert sightings(workspace, date.today()) == []


def test_the_built_in_pair_tracks_and_names(tmp_path, orl):
    (tmp_path / "empty").mkdir()
    workspace = Workspace(tmp_path / "library", tmp_path / "empty")
    enrol_actors(workspace, orl, 4)
    clip = Clip(orl, [Actor(4, swaying(88, 80), end=0.6, photo=3), Actor(13, swaying(88, 80), 0.6)], 1.2, ONE_FACE)
    assert [each.name for each in Showing(workspace).play(clip).sightings] == ["s4", None]


def test_another_method_gives_the_names(workspace, orl):
    enrol_actors(workspace, orl, 4, 7)
    shown = Showing(workspace, "sift-ritf").play(Clip(orl, [Actor(4, (88, 80), photo=3)], 0.3, ONE_FACE))
    assert shown.names_at(0.25) == {"s4"}


@needs_shared
def test_a_small_face_in_a_large_frame_is_not_missed(club, orl):
    pipeline = Pipeline(club.index, RECORDED, "", Recorder(club.library, Camera(0)))
    for frame in Clip(orl, [Actor(13, (900, 500), 0.5, 1.5, scale=0.4)], 1.6, (1920, 1080), rate=10).frames():
        pipeline.log(pipeline.track(frame))
    (sighting,) = pipeline.finish()
    assert sighting.end == 1.4


def test_enrolment_guides_one_person_after_another_and_ignores_a_bystander(workspace, orl):
    actors = [
        Actor(13, (300, 60), scale=0.6),
        Actor(4, (150, 96), end=10, photo=lambda t: 1 + int(t / 1.5) % 4, scale=1.2),
        Actor(7, (150, 96), start=11, scale=1.2),
    ]
    clip, showing, guide = Clip(orl, actors, 13, (352, 192), rate=3), Showing(workspace), Guide(workspace.method())
    frames, steps = clip.frames(), []
    while not (steps and steps[-1].done):
        showing.show(next(frames))
        steps.append(guide.see(showing.scene))
    shots = steps[-1].shots
    assert showing.scene.frame.time < 10
    assert {pose.instruction for pose in POSES} <= {step.instruction for step in steps}
    assert 3 <= len(shots) == len({shot.photo.digest for shot in shots})
    assert all(clip.actors_at(shot.face.in_photo, 0) == {"s4"} for shot in shots)

    enroll_faces(workspace, "s4", [(shot.photo, shot.face) for shot in shots])
    assert set(showing.show(next(frames))) == {"s4", None}
    clash = find_clash(workspace, "S4", [shot.face for shot in shots])
    assert (clash.face_of, clash.name_of) == ("s4", "s4")

    guide = Guide(workspace.method(), previous=shots[0])
    for frame in frames:
        showing.show(frame)
        guidance = guide.see(showing.scene)
        assert frame.time >= 11 or (guidance.instruction, guidance.shots) == ("Next person, please", ())
    assert clip.actors_at(guidance.shots[0].face.in_photo, 12) == {"s7"}
    assert find_clash(workspace, "s7", [shot.face for shot in guidance.shots]).face_of is None


def test_enrolment_leaves_out_blurred_shots(workspace, orl):
    clip = Clip(orl, [Actor(4, (88, 80), photo=lambda t: 1 + int(t))], 4, ONE_FACE, rate=3)
    showing, guide, blurred = Showing(workspace), Guide(workspace.method()), []
    for frame in clip.frames():
        if frame.time < 2.5:
            frame.pixels[:] = cv2.blur(frame.pixels, (9, 5))
            blurred.append(frame.pixels)
        showing.show(frame)
        shots = guide.see(showing.scene).shots
    assert shots
    assert not [shot for shot in shots if any(shot.photo.pixels is pixels for pixels in blurred)]
