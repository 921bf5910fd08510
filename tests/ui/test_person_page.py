"""A person's page, favourites and hiding."""

import av
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

import facelens
from tests.support.family import add_family
from tests.support.library import copy_photos, counts
from tests.support.ui import captions, visible_text
from tests.support.user import CTRL, Key


@pytest.fixture
def user(start, workspace, tmp_path):
    add_family(workspace, tmp_path / "Pictures")
    return start()


def names(grid):
    return [tile.title for tile in grid.tiles]


def test_the_page_gives_ages_companions_and_the_years(user):
    user.click_tile(user.tab.people.grid, 0)
    page = user.tab.person
    assert "Born 3 May 2010  ·  6 photos, 2010 to 2016" in visible_text(page)
    view = page.browser.view
    headings = [view.heading(group) for row in view.places.rows for group in view.places.groups_in(row)]
    assert headings == [
        ("2016", "5 or 6 years old"),
        ("2015", "4 or 5 years old"),
        ("2010", "under a year old"),
        ("No date", ""),
    ]
    assert names(page.growing_up.strip)[:3] == ["Baby", "4", "5"]
    user.click_tile(page.growing_up.strip, 2)
    assert "Emma at 5" in visible_text(user.tab)
    user.click("Remove Age 5")
    user.click("With Mum")
    assert "Emma and Mum" in visible_text(user.tab) and len(user.tab.photos.browser.view.ids) == 3


def test_growing_up_is_played_and_saved(user, tmp_path):
    user.click_tile(user.tab.people.grid, 0)
    user.click("Play")
    player = user.dialog
    user.press(Key.Key_Home)
    user.press(Key.Key_Right)
    assert (player.caption.text(), len(player.picture.pictures)) == ("4 years old", 4)
    user.will_choose(tmp_path / "Emma.mp4")
    user.click("Save as a video…")
    with av.open(tmp_path / "Emma.mp4") as video:
        assert video.duration / av.time_base == pytest.approx(5.8, abs=0.1)


def test_the_head_folds_away_under_the_wheel_and_comes_back(user):
    def turn(notches):
        how = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
        for _ in range(abs(notches)):
            step = QPoint(0, 120 if notches > 0 else -120)
            QApplication.sendEvent(view.viewport(), QWheelEvent(QPointF(), QPointF(), QPoint(), step, *how))
            user.wait()

    user.click_tile(user.tab.people.grid, 0)
    page = user.tab.person
    view = page.browser.view
    page.browser.size_slider.setValue(6)
    user.wait()
    whole = page.head.height()
    turn(-1)
    assert (page.head.height(), view.verticalScrollBar().value()) == (whole - 120, 0)
    turn(-3)
    assert page.head.height() == 0 < view.verticalScrollBar().value()
    turn(5)
    assert page.head.height() == whole


def test_a_favourite_comes_first_and_has_a_place_in_the_side_bar(user):
    user.search("Noah")
    user.click("Favourite")
    user.click("People")
    assert names(user.tab.people.grid)[0] == "Noah"
    user.click("Noah")
    assert user.tab.page.name == "Noah"


def test_someone_hidden_leaves_people_and_the_timeline_and_comes_back(user, workspace):
    before = counts(workspace)
    user.search("Ex")
    user.menu("Hide")
    assert names(user.tab.page.grid) == ["Emma", "Mum", "Noah"]
    user.click("Undo")
    assert "Ex" in names(user.tab.people.grid)
    facelens.hide(workspace, "Ex")
    user.click("Photos")
    assert len(user.tab.photos.browser.view.ids) == 6
    user.click("People")
    user.qtbot.waitUntil(lambda: "Ex" not in names(user.tab.people.grid), timeout=20_000)
    user.click("1 hidden")
    user.click_tile(user.tab.people.grid, 0)
    assert len(user.tab.person.browser.view.ids) == 2
    user.click("Show again")
    user.click("Photos")
    assert (len(user.tab.photos.browser.view.ids), counts(workspace)) == (8, before)


def test_the_faces_that_may_be_theirs_are_one_click_away(start, workspace, orl, tmp_path, no_automatic_names):
    facelens.enroll(workspace, orl / "s2/9.pgm", "Ada")
    copy_photos(orl, tmp_path / "pile", [5], [1, 2, 3])
    facelens.scan(workspace, copy_photos(orl, tmp_path / "pile", [2], [1, 2]))
    user = start()
    user.click_tile(user.tab.people.grid, 0)
    user.click("2 more may be Ada")
    grid = user.tab.search.grid
    user.click_tile(grid, 0)
    user.click_tile(grid, 1, CTRL)
    user.click("Yes, name them")
    user.click("People")
    assert captions(user.tab.people.grid) == [("Ada", "3 photos")]


def test_automatic_faces_are_marked_and_confirmed_among_their_faces(start, workspace, orl, tmp_path):
    facelens.enroll(workspace, copy_photos(orl, tmp_path / "Ann", [22], [1, 2, 3]), "Ann")
    facelens.scan(workspace, copy_photos(orl, tmp_path / "photos", [22], [5, 6]))
    user = start()
    user.search("Ann")
    user.press(Key.Key_K, CTRL)
    assert [tile.badge for tile in user.tab.person.faces.grid.tiles] == ["Automatic"] * 2 + [""] * 3
    user.click("Confirm the 2 automatic")
    assert counts(workspace) == {"Ann": 5}
