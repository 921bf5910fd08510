"""One name is one person."""

import os
import sys

import pytest

from facelens.workflows import people
from facelens.workflows.enroll import enroll
from facelens.workflows.records import Kind
from facelens.workflows.review import label_audit
from facelens.workflows.scan import scan
from tests.support.library import copy_photos, counts
from tests.support.people_folders import people_folder


def test_a_folder_of_different_people_is_held_until_the_user_is_sure(workspace, cli, orl, tmp_path):
    copy_photos(orl, tmp_path / "people/Class", range(1, 13), [1])
    people_folder(orl, tmp_path / "people", [20], (1, 2, 3))
    result = cli("enroll", tmp_path / "people", "--json")
    assert (result.status, [line["held"] for line in result.lines]) == (1, [True] * 12 + [False] * 3)
    assert "--yes" in result.err
    assert counts(workspace) == {"s20": 3}
    assert cli("enroll", tmp_path / "people", "--yes").status == 0
    assert (counts(workspace), label_audit(workspace)) == ({"Class": 12, "s20": 3}, [])


def test_review_asks_about_a_person_who_is_several(workspace, orl, tmp_path):
    scan(workspace, copy_photos(orl, tmp_path / "pile", (2, 5, 6, 7), [1]))
    people.name_faces(workspace, [1, 2, 3, 4], "Class")
    assert [(pile.kind, pile.faces) for pile in label_audit(workspace)] == [(Kind.MISFILED, [1, 2, 3, 4])]


def test_a_photo_of_another_enrolled_person_is_held(workspace, orl, tmp_path):
    folder = people_folder(orl, tmp_path / "people", (2, 5), (1, 2, 3))
    copy_photos(orl, folder / "s5", [2], [4])
    assert [result.error for result in enroll(workspace, folder) if result.held] == ["It seems to show s2, not s5."]
    assert enroll(workspace, orl / "s5/4.pgm", "s2")[0].held
    assert counts(workspace) == {"s2": 3, "s5": 3}


def test_a_known_face_under_a_new_name_is_remarked_on(workspace, orl):
    enroll(workspace, [orl / "s2/1.pgm", orl / "s2/2.pgm"], "Ada")
    (result,) = enroll(workspace, orl / "s2/3.pgm", "Ada L")
    assert (result.added, result.note) == (True, "It looks like Ada, who is also in the library.")


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems' names are always text")
def test_folder_names_that_are_not_text_are_refused_and_not_merged(workspace, orl, tmp_path):
    for name, person in ((b"Ren\xe9", 2), (b"Ren\xe8", 5)):
        copy_photos(orl, tmp_path / "people" / os.fsdecode(name), [person], [1])
    assert ["not valid UTF-8" in result.error for result in enroll(workspace, tmp_path / "people")] == [True, True]
    assert counts(workspace) == {}
