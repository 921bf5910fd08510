"""Portraits on the wall and photos in the hand, beside people who sit still or turn their heads."""

import math
from datetime import date

import pytest

from facelens.video import stillness
from facelens.workflows.sightings import sightings
from tests.support.clips import Actor, Clip, enrol_actors, swaying
from tests.support.data import needs_shared
from tests.support.held import Held
from tests.support.room import Room
from tests.support.showing import Showing

LEFT, RIGHT = (90, 96), (326, 96)


@pytest.fixture
def club(workspace, orl):
    enrol_actors(workspace, orl, 4, 7)
    return workspace


@pytest.fixture(scope="module")
def photo(orl_face):
    """photo(person, number) gives the pixels, and the face's place in them."""

    def pixels_and_place(person, number=2):
        face = orl_face(person, number)
        return face.image, face.detection

    return pixels_and_place


def watched(workspace, scene, turn_asked=False):
    showing = Showing(workspace)
    showing.pipeline.turn_asked = turn_asked
    for frame in scene.frames():
        showing.show(frame)
    showing.sightings += showing.pipeline.finish()
    showing.recorder.flush()
    return showing


def outcomes(showing, name):
    return {(each.picture, each.counts) for each in showing.sightings if each.name == name}


def arrived(showing):
    return [each.name for each in showing.arrivals]


@pytest.mark.parametrize("seed", [1, 5])
def test_a_portrait_is_not_present_whatever_passes_before_it(seed, club, photo):
    shown = watched(club, Room(photo(4), photo(13), seed, side=90, seconds=14, rate=6))
    assert (outcomes(shown, "s4"), arrived(shown)) == ({("still", False)}, [])


@pytest.mark.parametrize("life", [{"sway": 0.01}, {"blinks": True}])
def test_someone_who_sits_still_counts_from_when_they_came(life, club, photo):
    shown = watched(club, Room(photo(7), photo(13), 1, side=90, seconds=9, **life))
    first = min((each for each in shown.sightings if each.name == "s7"), key=lambda each: each.start)
    assert (first.start, first.counts) == (0, True)
    assert sightings(club, date.today(), "s7")


def test_people_who_sway_together_before_a_plain_wall_are_no_trembling_camera(club, orl):
    def in_step(x):
        return lambda time: (x + 2 * math.sin(2 * time), 96)

    actors = [Actor(4, in_step(70)), Actor(13, in_step(240)), Actor(21, in_step(350))]
    (arrival,) = watched(club, Clip(orl, actors, 2, rate=10)).arrivals
    assert arrival.end < 1


def test_a_portrait_takes_no_name_from_its_sitter(club, orl):
    actors = [Actor(4, LEFT, photo=3), Actor(4, swaying(*RIGHT), 3, 5), Actor(13, swaying(*RIGHT), 7)]
    shown = watched(club, Clip(orl, actors, 11, rate=6))
    (sitter,) = [each for each in shown.sightings if each.name == "s4" and each.counts]
    assert (sitter.start, sitter.end) == pytest.approx((3, 5), abs=0.4)
    assert ("still", False) in outcomes(shown, "s4")


def test_a_portrait_in_an_empty_room_is_in_doubt_until_it_has_stayed_for_long(club, orl, monkeypatch):
    clip = Clip(orl, [Actor(4, (88, 80))], 14, (176, 160), rate=2)
    assert outcomes(watched(club, clip), "s4") == {("maybe", True)}
    monkeypatch.setattr(stillness, "_PROOF_SECONDS", 12)
    assert outcomes(watched(club, clip), "s4") == {("still", False)}


def test_a_face_that_was_taken_for_a_picture_counts_once_it_moves(club, orl, monkeypatch):
    monkeypatch.setattr(stillness, "_PROOF_SECONDS", 10)
    sleeper = Actor(4, lambda time: (88 + 12 * max(time - 12, 0), 80))
    (sighting,) = watched(club, Clip(orl, [sleeper], 14, (176, 160), rate=4)).sightings
    assert (sighting.start, sighting.counts) == (0, True)


def test_a_tilted_photo_is_marked_and_counts_unless_a_turn_is_asked_for(club, photo):
    def held():
        return Held(*photo(4), seed=3, side=110, tilt=30, seconds=3, size=(320, 240))

    shown = watched(club, held(), turn_asked=True)
    assert (outcomes(shown, "s4"), arrived(shown)) == ({("maybe", False)}, [])
    shown = watched(club, held())
    assert (outcomes(shown, "s4"), arrived(shown)) == ({("maybe", True)}, ["s4"])


@pytest.mark.parametrize(("degrees", "counts"), [(3, False), (30, True)])
def test_a_head_is_not_marked_and_passes_only_if_it_turns(degrees, counts, club, photo):
    head = Held(*photo(4), seed=3, side=110, tilt=degrees, relief=True, seconds=3, size=(320, 240))
    shown = watched(club, head, turn_asked=True)
    assert (outcomes(shown, "s4"), arrived(shown)) == ({(None, counts)}, ["s4"] * counts)


@pytest.mark.parametrize(("number", "picture"), [(1, "maybe"), pytest.param(5, None, marks=needs_shared)])
def test_the_very_photo_that_was_enrolled_is_marked_without_being_tilted(number, picture, club, orl):
    shown = watched(club, Clip(orl, [Actor(4, swaying(88, 80), photo=number)], 2.5, (176, 160), rate=10))
    assert outcomes(shown, "s4") == {(picture, True)}


def test_watch_tells_arrivals_by_the_clock_and_leaves_the_portrait_out(club, orl, cli, tmp_path):
    path = Clip(orl, [Actor(7, LEFT), Actor(4, swaying(*RIGHT), 2, 5)], 12, rate=6).save(tmp_path / "door.mp4")
    watch = ("watch", path, "--recorded", "2026-03-02 18:00")
    assert cli(*watch, "--arrivals").out == "2026-03-02 18:00:02  s4\n1 arrival.\n"
    (line,) = cli(*watch, "--arrivals", "--json").lines
    assert (line["name"], line["time"][:19], line["source"]) == ("s4", "2026-03-02T18:00:02", "door.mp4")
    assert [line["name"] for line in cli(*watch, "--json").lines if line["picture"] == "still"] == ["s7"]
    assert [line["name"] for line in cli("register", "--week", "2026-03-02", "--json").lines if line["present"]] == [
        "s4"
    ]
