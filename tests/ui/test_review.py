"""Answering Review's questions."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import facelens
from facelens.workflows.find import locate_faces
from facelens.workflows.records import Kind, Pile
from facelens_ui.tabs.gallery.agenda import agenda_of
from facelens_ui.tabs.gallery.review.queue import PileQueue
from tests.support.library import copy_photos, counts
from tests.support.ui import captions, visible_text
from tests.support.user import CTRL, Key


@pytest.fixture
def review(start):
    def open_page():
        user = start()
        user.press(Key.Key_3, Qt.KeyboardModifier.AltModifier)
        return user, user.tab.review

    return open_page


def test_a_scan_is_reviewed_by_keyboard_to_the_end(review, orl, tmp_path, workspace, no_automatic_names):
    facelens.enroll(workspace, orl / "s2/9.pgm", "Ada")
    for person, numbers in ((2, [1, 2, 3, 4]), (5, [1, 2, 3]), (22, [1, 2]), (30, [1])):
        copy_photos(orl, tmp_path / "pile", [person], numbers)
    facelens.scan(workspace, tmp_path / "pile")
    user, page = review()
    assert captions(page.strip) == [("Ada?", "4 faces"), ("Who?", "3 faces"), ("Who?", "2 faces")]
    assert "1 of 3" in visible_text(page)

    user.click_tile(page.grid, 3)
    assert page.stage.spotlight.face == page.grid.keys[3]
    user.press(Key.Key_R, CTRL)
    user.press(Key.Key_Return)
    assert counts(workspace) == {"Ada": 4}
    user.press(Key.Key_Down)
    user.enter("Cy")
    assert "All done, but for those you skipped" in visible_text(page)
    user.press(Key.Key_Z, CTRL)
    assert (counts(workspace), len(page.grid.tiles)) == ({"Ada": 4}, 2)
    user.enter("Cy")
    user.click("Name 1 pile")
    user.press(Key.Key_D, CTRL)
    assert counts(workspace) == {"Ada": 4, "Cy": 2}
    assert "All done\n" in visible_text(page)

    user.click("Look through the rest")
    assert captions(page.strip) == [("Seen once", "2 faces"), ("Ignored", "3 faces")]
    user.enter("Nobody is selected")
    assert len(counts(workspace)) == 2


def test_a_lone_face_stands_in_its_photo_beside_the_person_at_that_age(
    review, orl, tmp_path, workspace, no_automatic_names
):
    facelens.enroll(workspace, copy_photos(orl, tmp_path / "Ann", [22], [1, 2]), "Ann")
    facelens.scan(workspace, copy_photos(orl, tmp_path / "Lisbon", [22], [5]))
    for photo, when in enumerate(("2005-07-01", "2014-07-01", "2015-07-14"), 1):
        facelens.set_date(workspace, [photo], when)
    facelens.set_birthday(workspace, "Ann", "2000-01-01")
    _, page = review()
    assert page.stage.spotlight.scene.image and not page.grid.isVisible()
    for words in ("Is this Ann?", "14 July 2015  ·  Lisbon  ·  Ann was 15", "Ann at 14"):
        assert words in visible_text(page)
    assert page.card.known.face == 2


def test_the_rest_is_sorted_by_likeness_or_date(review, orl, tmp_path, workspace):
    facelens.enroll(workspace, orl / "s22/1.pgm", "Ann")
    facelens.scan(workspace, copy_photos(orl, tmp_path / "pile", [2, 22, 30], [5]))
    facelens.reject_faces(workspace, [3], "Ann")
    facelens.set_date(workspace, [4], "2020")
    user, page = review()
    user.click("Look through the rest")

    def first():
        return locate_faces(workspace, page.grid.keys[:1])[0].path.name

    user.menu("Most like a person first…")
    user.enter("Ann")
    assert first() == "s22-5.pgm"
    user.menu("Newest first")
    assert first() == "s30-5.pgm"


def test_the_window_follows_the_command_line_but_not_under_a_half_typed_name(review, orl, tmp_path, workspace, cli):
    facelens.scan(workspace, copy_photos(orl, tmp_path / "pile", [5], [1, 2]))
    user, page = review()
    QTest.keyClicks(QApplication.focusWidget(), "Bo")
    assert cli("scan", copy_photos(orl, tmp_path / "pile", [2], [1, 2, 3])).status == 0
    user.qtbot.waitUntil(lambda: len(page.strip.tiles) == 2, timeout=60_000)
    user.wait()
    user.enter("b")
    assert cli("people", "--json").lines == [{"name": "Bob", "faces": 2}]
    assert captions(page.strip) == [("Who?", "3 faces")]


def test_a_question_does_not_change_under_the_key_that_answers_it():
    asked = Pile(Kind.SUGGESTED, [1, 2], "Ada")
    queue = PileQueue()
    queue.renew(agenda_of([asked]), hold=False)
    now_automatic = Pile(Kind.SUGGESTED, [1, 2], "Ada", automatic=frozenset([1, 2]))
    queue.renew(agenda_of([Pile(Kind.SUGGESTED, [3], "Bob"), now_automatic]), hold=True)
    assert queue.current == asked
    queue.take_out([1, 2])
    assert (queue.current.name, queue.answered) == ("Bob", 1)


def test_one_person_entered_twice_is_merged(review, orl, workspace):
    facelens.enroll(workspace, [orl / "s2/1.pgm", orl / "s2/2.pgm"], "Ada")
    facelens.enroll(workspace, orl / "s2/3.pgm", "Ada L")
    facelens.enroll(workspace, orl / "s5/3.pgm", "Bob")
    user, page = review()
    user.click("Check 1 doubt")
    assert "Are Ada L and Ada one person?" in visible_text(page)
    assert [tile.title for tile in page.grid.tiles] == ["Ada L", "Ada", "Ada"]
    user.press(Key.Key_Return)
    assert counts(workspace) == {"Ada": 3, "Bob": 1}
    assert "All done" in visible_text(page)


def test_several_piles_take_one_answer(review, workspace, orl, tmp_path):
    for name, person in (("Ann", 22), ("Bob", 30)):
        facelens.enroll(workspace, copy_photos(orl, tmp_path / name, [person], [1, 2, 3]), name)
    facelens.scan(workspace, copy_photos(orl, tmp_path / "photos", [22, 30], [5, 6]))
    user, page = review()
    user.click("Look through the rest")
    user.click_tile(page.strip, 1, CTRL)
    assert "2 piles" in visible_text(page)
    user.click("Yes, they are right")
    assert counts(workspace) == {"Ann": 5, "Bob": 5}
    user.menu("Undo")
    user.qtbot.waitUntil(lambda: len(page.strip.tiles) == 2, timeout=20_000)
    user.click("Confirm all suggestions")
    user.press(Key.Key_Return)
    assert counts(workspace) == {"Ann": 5, "Bob": 5}
