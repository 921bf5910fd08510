"""A person is not a spelling."""

import shutil
from datetime import date

import pytest

from facelens.attendance.recorder import Recorder
from facelens.errors import NameTaken, NearName, UnknownPerson
from facelens.names import clean_name, name_key, near_key
from facelens.video.cameras import Camera
from facelens.video.sightings import Sighting
from facelens.workflows import members, people
from facelens.workflows.enroll import enroll
from facelens.workflows.erase import forget
from facelens.workflows.find import find
from facelens.workflows.records import Kind
from facelens.workflows.review import piles
from facelens.workflows.scan import scan
from facelens.workflows.sightings import sightings
from tests.support.data import SHARED, needs_shared
from tests.support.library import add_unnamed, counts, made_up_face, side_by_side
from tests.support.xmp import Frame, with_names

SAME = [
    ("Ada Byron", "ada  BYRON"),
    ("Ada Byron", "BYRON, Ada"),
    ("Ada Byron", "\u200eAda_By\u00adron\ufeff"),
    ("Zoë O’Neill", "Zoe\u0308 O'Neill"),
    ("Anne-Marie", "Anne\u2011Marie"),
    ("Işık Yılmaz", "IŞIK YILMAZ"),
    ("İpek", "ipek"),
    ("Łukasz Groß", "ŁUKASZ GROSS"),
]
NEAR = [("Renée", "Renee"), ("Anne-Marie", "Anne Marie"), ("O’Neill", "ONeill"), ("Søren Łoś", "Soren Los")]


def tagged(orl, path, person, name):
    path.parent.mkdir(exist_ok=True)
    side_by_side(orl, (person, 5)).save(path)
    path.with_name(f"{path.name}.xmp").write_bytes(with_names(b"", {name: (45, 60, 82, 90)}, Frame(1, (172, 192))))
    return path


@pytest.mark.parametrize(("known", "typed"), SAME)
def test_every_verb_takes_any_spelling_of_a_name(cli, workspace, known, typed):
    first, second = add_unnamed(workspace, [made_up_face()] * 2)
    people.name_faces(workspace, [first], known)
    for command in (["name", typed, second], ["tick", typed, "2026-03-02"], ["find", typed], ["birthday", typed, 1990]):
        assert cli(*command).status == 0
    members.set_dates(workspace, "Club", [typed], None, None)
    assert counts(workspace) == {known: 2}


@pytest.mark.parametrize(("known", "typed"), NEAR)
def test_a_near_match_is_asked_about(cli, workspace, known, typed):
    first, second = add_unnamed(workspace, [made_up_face()] * 2)
    people.name_faces(workspace, [first], known)
    with pytest.raises(NearName):
        people.name_faces(workspace, [second], typed)
    with pytest.raises(UnknownPerson, match=f"Did you mean “{known}”"):
        find(workspace, typed)
    assert "--new" in cli("name", typed, second).err
    assert cli("name", typed, second, "--new").status == 0
    assert counts(workspace) == {known: 1, typed: 1}


def test_other_names_stay_apart_and_joiners_stay_in_them():
    assert len({near_key(name) for name in ("Jon", "Jan", "Member 1", "Member 11", "राम", "रमा", "?", "!")}) == 8
    persian = "علی\u200cرضا"
    assert clean_name(persian) == persian and name_key(persian) == name_key(persian.replace("\u200c", ""))


def test_a_rename_may_respell_a_name_but_not_take_anothers(workspace):
    for face, name in zip(add_unnamed(workspace, [made_up_face()] * 2), ("ada", "Bob"), strict=True):
        people.name_faces(workspace, [face], name)
    people.rename(workspace, "ada", "Ada")
    with pytest.raises(NameTaken, match="“Bob”"):
        people.rename(workspace, "Ada", "BOB")
    assert counts(workspace) == {"Ada": 1, "Bob": 1}


def test_a_name_in_a_file_finds_its_person_or_waits(workspace, orl, tmp_path):
    enroll(workspace, orl / "s2/1.pgm", "Renée Roy")
    results = scan(workspace, [tagged(orl, tmp_path / "a.png", 2, "RENÉE ROY")])
    assert results[0].names == ("Renée Roy",)
    scan(workspace, [tagged(orl, tmp_path / "b.png", 13, "Renee Roy")])
    assert [(pile.kind, pile.name) for pile in piles(workspace)] == [(Kind.XMP, "Renee Roy")]
    assert [each.held for each in enroll(workspace, orl / "s2/2.pgm", "Renee Roy")] == [True]
    assert counts(workspace) == {"Renée Roy": 2}


@pytest.mark.parametrize(("answer", "expected"), [("Sam Kim", {"Sam Kim": 2}), ("Sam Kim (Blue)", None)])
def test_a_namesake_in_another_class_is_held_until_the_user_says(cli, workspace, orl, tmp_path, answer, expected):
    for title, person in (("Red", 2), ("Blue", 13)):
        (tmp_path / title).mkdir()
        shutil.copy(orl / f"s{person}/1.pgm", tmp_path / title / "Sam Kim.pgm")
        result = cli("members", title, "--import", tmp_path / title)
    assert (result.status, '--as "Sam Kim=Sam Kim (Blue)"' in result.err) == (1, True)
    assert (counts(workspace), list(members.member_lists(workspace))) == ({"Sam Kim": 1}, ["Red"])
    assert cli("members", "Blue", "--import", tmp_path / "Blue", "--as", f"Sam Kim={answer}").status == 0
    assert cli("members", "Blue", "--import", tmp_path / "Blue").status == 0
    assert counts(workspace) == (expected or {"Sam Kim": 1, "Sam Kim (Blue)": 1})
    assert [member.name for member in members.members_of(workspace, "Blue")] == [answer]


@needs_shared
def test_two_lists_that_spell_names_differently_make_no_more_people(workspace):
    case = SHARED / "cases/name-spellings"
    members.import_members(workspace, "Club", case / "photos")
    found = members.import_members(workspace, "Office", case / "list.csv")
    assert [(each.name, each.known) for each in found.questions] == [("Jose Nunez", "José Núñez")]
    members.import_members(workspace, "Office", case / "list.csv", answers={"Jose Nunez": "José Núñez"})
    assert len(people.people(workspace)) == len(members.members_of(workspace, "Office")) == 8


@pytest.mark.parametrize(("mistake", "named"), [("Bob Stone", True), ("Bob Byron", False)])
def test_erasing_someone_takes_nothing_from_the_person_whose_name_they_had_by_mistake(
    workspace, orl, tmp_path, mistake, named
):
    enroll(workspace, orl / "s2/1.pgm", mistake)
    people.rename(workspace, mistake, "Ada Byron")
    forget(workspace, "Ada Byron")
    (result,) = scan(workspace, [tagged(orl, tmp_path / "bob.png", 5, mistake)])
    # A name that resembles the erased one may have been theirs, so it waits.
    assert (result.faces, counts(workspace)) == (1, {mistake: 1} if named else {})
    assert [pile.name for pile in piles(workspace)] == ([] if named else [mistake])


@pytest.mark.parametrize("change", ["rename", "merge"])
def test_a_sighting_that_is_not_yet_written_follows_its_person(workspace, change):
    for face, name in zip(add_unnamed(workspace, [made_up_face()] * 2), ("Ada", "Bob"), strict=True):
        people.name_faces(workspace, [face], name)
    recorder = Recorder(workspace.library, Camera(0))
    recorder.note(2, [], [Sighting("Ada", 0, 1, 0.7, person=people.people(workspace)[0].id)])
    people.rename(workspace, "Ada", "Eve") if change == "rename" else people.merge(workspace, "Ada", "Bob")
    recorder.flush()
    assert [each.name for each in sightings(workspace, date.min, last=date.max)] == [
        "Eve" if change == "rename" else "Bob"
    ]
