"""Suggestions and groups that rest on events and birthdays, on made-up faces whose scores are known."""

import itertools
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import facelens
from facelens.archive.evidence import take_snapshot
from facelens.archive.grounds import grounds_for
from facelens.features.models import Models
from facelens.library.faces import FoundBy, add_face
from facelens.library.features import load_features, pack_arrays, store_features
from facelens.library.photos import PhotoRecord, add_photo
from facelens.recognition.events import NO_EVENT
from facelens.recognition.shortlists import shortlists
from facelens.recognition.templates import Templates
from facelens.vision.faces import detection_from_box
from facelens.workflows.records import Kind
from facelens.workflows.review import piles
from tests.support.albums import save_dated
from tests.support.data import SHARED, needs_shared
from tests.support.library import made_up_face, query
from tests.support.vectors import COSINE, as_features

PARTY = datetime(2009, 6, 14, 15)
LATER = PARTY + timedelta(days=30)
POOR = 0.65


class Library:
    """People are axes of the vectors. A face is made with the cosine that it is to have with each."""

    def __init__(self, workspace):
        self.workspace = workspace
        self._axes = {}
        self._photos = itertools.count()

    def _axis(self, name):
        # Pairs of opposite signs, so that no face is near the made-up embedder's ruins.
        axis = np.zeros(128, np.float32)
        place = 2 * self._axes.setdefault(name, len(self._axes))
        axis[place : place + 2] = 0.5**0.5, -(0.5**0.5)
        return axis

    def photo(self, taken, *faces, quality=1):
        """Each of `faces` is its cosines by person. They stand in a row, each further away."""
        added = []
        with self.workspace.library.write() as db:
            photo = add_photo(db, PhotoRecord(f"{next(self._photos):064}", (1000, 700), None, None))
            for place, cosines in enumerate(faces):
                own = np.sqrt(1 - sum(cosine**2 for cosine in cosines.values())) * self._axis(object())
                vector = own + sum(cosine * self._axis(name) for name, cosine in cosines.items())
                (features,) = as_features(vector[None].astype(np.float32), quality=quality)
                face = made_up_face({self.workspace.method().feature_key: features})
                face = replace(face, in_photo=detection_from_box((300 * place, 100, *[64 - 8 * place] * 2)))
                added.append(add_face(db, photo, face, FoundBy.SCAN))
        if taken:
            facelens.set_date(self.workspace, [photo], taken)
        return added

    def face(self, taken, quality=1, **cosines):
        return self.photo(taken, cosines, quality=quality)[0]

    def person(self, name, taken=None):
        facelens.name_faces(self.workspace, [self.face(taken, **{name: 1})], name, new=True)

    def suggested(self):
        found = (pile for pile in piles(self.workspace) if pile.kind == Kind.SUGGESTED)
        return {face: pile.name for pile in found for face in pile.faces}

    def groups(self):
        return sorted(pile.faces for pile in piles(self.workspace) if pile.kind == Kind.GROUP and len(pile.faces) > 1)


@pytest.fixture
def library(workspace, loaded, monkeypatch):
    monkeypatch.setattr(Models, "load", lambda *_: replace(loaded, embedder=COSINE.embedder))
    made = Library(workspace)
    for name in ("Ada", "Bob"):
        made.person(name)
    return made


def test_a_poor_face_is_suggested_only_where_its_person_surely_was(library):
    clear = library.face(PARTY, Ada=0.8)
    there, elsewhere, undated = (library.face(when, POOR, Ada=0.32) for when in (PARTY, LATER, None))
    library.face(PARTY, POOR, Bob=0.32)
    assert library.suggested() == {clear: "Ada", there: "Ada"}
    (pile,) = (pile for pile in piles(library.workspace) if pile.kind == Kind.SUGGESTED)
    assert (pile.faces, pile.automatic, pile.from_context) == ([clear, there], {clear}, {there})

    hits = facelens.find_more(library.workspace, "Ada")
    assert [(hit.place.face, hit.match, hit.maybe) for hit in hits[:2]] == [(clear, True, False), (there, True, False)]
    assert {(hit.place.face, hit.maybe) for hit in hits[2:4]} == {(elsewhere, True), (undated, True)}
    assert [hit.reason for hit in hits[:3]] == ["", "Ada was at this event", ""]


def test_the_suggestion_follows_the_date_and_an_undo(library):
    library.person("Cy", PARTY)
    face = library.face(LATER, POOR, Cy=0.32)
    assert not library.suggested()
    ((photo,),) = query(library.workspace, f"SELECT photo_id FROM faces WHERE id = {face}")
    facelens.set_date(library.workspace, [photo], PARTY + timedelta(hours=2))
    assert library.suggested() == {face: "Cy"}
    facelens.undo(library.workspace)
    assert not library.suggested()


def test_a_clear_face_that_is_only_somewhat_alike_is_a_relative(library):
    library.person("Cy", PARTY)
    library.face(PARTY, Cy=0.44)
    assert not library.suggested()


@pytest.mark.parametrize("guest_seen", [PARTY, LATER])
def test_a_guest_is_a_rival_even_if_their_date_is_wrong(library, guest_seen):
    library.person("Cy", PARTY)
    profile = library.face(PARTY, POOR, Cy=0.32, guest=0.42)
    assert library.suggested() == {profile: "Cy"}
    guest = library.face(guest_seen, guest=1)
    assert not library.suggested()
    assert library.groups() == ([[profile, guest]] if guest_seen == PARTY else [])


def test_somebody_known_who_was_not_seen_there_is_a_rival_too(library):
    library.person("Cy", PARTY)
    library.face(PARTY, POOR, Cy=0.32, Bob=0.34)
    assert not library.suggested()


def test_when_all_dates_are_alike_everybody_shares_the_risk(library):
    library.person("Cy", PARTY)
    library.face(PARTY, POOR, Cy=0.29)
    for name in ("Di", "Ed", "Flo"):
        library.person(name, LATER)
    assert library.suggested()
    facelens.set_date(
        library.workspace, [photo for (photo,) in query(library.workspace, "SELECT id FROM photos")], PARTY
    )
    assert not library.suggested()


def test_a_face_that_resembles_everybody_there_needs_more(library):
    for name in ("Cy", "Di", "Ed", "Flo"):
        library.person(name, PARTY)
    plain = library.face(PARTY, POOR, Cy=0.335)
    library.face(PARTY, POOR, Di=0.335, Cy=0.2, Ed=0.2, Flo=0.2)
    assert library.suggested() == {plain: "Cy"}


def test_context_gives_no_name_twice_in_a_photo_nor_one_that_was_rejected(library):
    library.person("Cy", PARTY)
    better, _ = library.photo(PARTY, {"Cy": 0.34}, {"Cy": 0.32}, quality=POOR)
    assert library.suggested() == {better: "Cy"}
    facelens.reject_faces(library.workspace, [better], "Cy")
    assert better not in library.suggested()
    assert better not in [hit.place.face for hit in facelens.find_more(library.workspace, "Cy")]


def test_nobody_is_suggested_before_their_birth_and_nobody_takes_their_place(library):
    before, that_year = library.face("2004-12", Ada=0.65, Bob=0.55), library.face("2005", Ada=0.6)
    assert library.suggested() == {before: "Ada", that_year: "Ada"}
    facelens.set_birthday(library.workspace, "Ada", "2005-11-02")
    assert library.suggested() == {that_year: "Ada"}
    assert [(hit.place.face, hit.match) for hit in facelens.find_more(library.workspace, "Ada")] == [
        (that_year, True),
        (before, False),
    ]


def children(library):
    """They score 0.2 against each other, which raises the threshold."""
    for name in ("Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo"):
        face = library.face(None, child=0.2**0.5, **{name: 0.8**0.5 - 1e-6})
        facelens.name_faces(library.workspace, [face], name, new=True)
    for name in ("Ada", "Bob"):
        facelens.forget(library.workspace, name)


def test_a_birthday_spares_a_child_the_second_allowance_unless_another_child_is_as_like(library):
    children(library)
    young, grown = (library.face(when, child=0.3, Cy=0.42) for when in (PARTY, "2040"))
    assert not library.suggested()
    facelens.set_birthday(library.workspace, "Cy", "2005")
    assert library.suggested() == {young: "Cy"}
    grounds = grounds_for(library.workspace.index, young)
    assert grounds.as_json() == {"basis": "birthday", "taken": "2009-06-14T15:00:00", "age": [3, 4]}
    assert "Cy was 3 or 4 at the time" in grounds.in_words()
    assert grounds_for(library.workspace.index, grown) is None

    sibling = library.face(PARTY, child=0.3, Cy=0.42, sibling=0.5)
    for _ in range(2):
        library.face(None, child=0.3, sibling=0.85)
    assert sibling not in library.suggested()


def test_a_burst_joins_poor_faces_that_stay_in_their_place(library):
    def burst(day):
        first = library.photo(day, {f"walker {day}": 0.55}, {f"friend {day}": 0.9}, {}, quality=POOR)
        second = library.photo(day, {f"walker {day}": 0.55}, {f"friend {day}": 0.9}, {}, quality=POOR)
        return [first[0], second[0]], [first[1], second[1]]

    walker, friend = burst(PARTY)
    # A day is no burst.
    _, other_friend = burst("2010-01-01")
    assert library.groups() == [walker, friend, other_friend]


def test_an_event_never_joins_two_groups_that_reach_beyond_it(library):
    ones, others = ([library.face(day, POOR, both=0.62, **{own: 0.7}) for day in (PARTY, None)] for own in "ab")
    assert library.groups() == [ones, others]
    passing = [library.face(LATER, POOR, either=0.62) for _ in range(2)]
    assert library.groups() == [ones, others, passing]


def test_events_end_at_a_pause_and_coarse_dates_make_their_own(library):
    hours = [PARTY + timedelta(hours=hour) for hour in (0, 2, 4.5, 8)]
    for when in (*hours, "2009-06-14", "2009-06-14", "2009-06-15", "2009", "1966"):
        library.face(when)
    seen = take_snapshot(library.workspace.index).scenery.seen
    assert seen.events[:2].tolist() == [NO_EVENT] * 2
    assert [len(list(run)) for _, run in itertools.groupby(seen.events[2:])] == [3, 1, 2, 1, 1, 1]
    assert (seen.latest - seen.earliest)[[2, 6, 10]].tolist() == [0, 86399, 365 * 86400 - 1]


def test_find_more_leaves_out_other_peoples_faces(library):
    bobs = library.face(None, Bob=0.8, Ada=0.3)
    unknown = library.face(None, Ada=0.1)
    assert library.suggested() == {bobs: "Bob"}
    assert [hit.place.face for hit in facelens.find_more(library.workspace, "Ada")] == [unknown]


def test_why_says_what_a_suggestion_rests_on(library):
    for name in ("Cy", "Di"):
        library.person(name, PARTY)
    face = library.face(PARTY, POOR, Cy=0.33)
    assert library.suggested() == {face: "Cy"}
    grounds = grounds_for(library.workspace.index, face)
    assert grounds.as_json() == {"basis": "event", "taken": "2009-06-14T15:00:00", "photos": 1, "others": ["Di"]}
    assert "Cy is in another photo of this event, from 14 June 2009" in grounds.in_words()


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 59), st.integers(-1, 7)), min_size=1, max_size=8))
def test_shortlists_that_are_carried_over_equal_fresh_ones(answers):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(8, 128))[np.arange(60) % 8] + 0.8 * rng.normal(size=(60, 128))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    faces = COSINE.face_set(as_features(vectors, quality=rng.uniform(0.7, 1, 60)))
    names = np.where(np.arange(60) < 14, np.arange(60) % 8, -1)
    lists = check = None
    for face, name in [(0, 0), *answers]:
        names[face] = name
        named, unnamed = np.flatnonzero(names >= 0), np.flatnonzero(names < 0)
        labels = np.unique(names[named], return_inverse=True)[1]
        templates = Templates(COSINE, faces.templates[named], labels, earlier=check)
        check = templates.check
        lists = shortlists(templates, unnamed, faces[unnamed], lists)
        fresh = Templates(COSINE, faces.templates[named], labels)
        assert np.sort(lists.people).tolist() == np.sort(shortlists(fresh, unnamed, faces[unnamed]).people).tolist()
        in_full = fresh.score(faces.templates[unnamed])
        assert lists.scores == pytest.approx(np.take_along_axis(in_full, lists.people, axis=1), abs=1e-5)


def test_features_of_several_layouts_are_read_back_as_they_were_stored(library):
    faces = [library.face(None) for _ in range(5)]
    features = [{"vector": np.arange(n, n + 6, dtype=np.float32).reshape(2, 3), "n": np.array(n)} for n in range(5)]
    features[1]["hidden"] = np.array(2, np.uint8)
    features[3]["vector"] = np.empty((0, 3), np.float16)
    with library.workspace.library.write() as db:
        store_features(db, "mixed", dict(zip(faces, features, strict=True)))
        found = load_features(db, "mixed", faces)
    assert [pack_arrays(found[face]) for face in faces] == list(map(pack_arrays, features))


def test_a_mirror_does_not_split_a_person_or_leave_them_unnamed(library):
    faces = [library.face(None, Cy=0.8) for _ in range(3)]
    for day in range(4):
        faces += library.photo(None, *[{"Cy": 0.8, day: 0.56}] * 2)
    assert library.groups() == [faces]
    facelens.name_faces(library.workspace, faces[:4], "Cy", new=True)
    assert library.suggested() == dict.fromkeys(faces[4:], "Cy")


@needs_shared
def test_the_mirror_case_is_one_pile(workspace):
    facelens.scan(workspace, SHARED / "cases/mirror/photos")
    assert [len(pile.faces) for pile in piles(workspace)] == [11]


@needs_shared
def test_real_profiles_are_suggested_at_their_event_and_explained(cli, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    for day, folder in enumerate(sorted(SHARED.glob("data/london/*/"))[:12], 1):
        cli("enroll", folder / "neutral_front.jpg", "--name", f"No {folder.name}")
        for view in ("smiling_front", "neutral_left_profile", "smiling_right_profile"):
            save_dated(folder / f"{view}.jpg", photos / f"{folder.name} {view}.jpg", datetime(2012, 4, day, 12))
    cli("scan", photos)
    found = cli("groups", "--json").lines
    assert Kind.UNCLEAR not in [pile["kind"] for pile in found]
    faces = [(pile["name"], face) for pile in found if pile["name"] for face in pile["faces"]]
    assert all(f"{name[3:]} " in face["path"] for name, face in faces)
    from_context = [(name, face) for name, face in faces if face["from_context"]]
    assert len(from_context) >= 2
    assert not any(face["automatic"] for _, face in from_context)

    name, face = from_context[0]
    (why,) = cli("why", face["path"], "--json").lines
    assert (why["headline"], why["context"]["basis"]) == (f"Probably {name}", "event")
    assert "of this event" in cli("why", face["path"]).out
    assert f"{name} was at this event" in cli("search", "--name", name).out
