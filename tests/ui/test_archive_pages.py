"""The timeline, the viewer, search, the folders, and answering many piles at once."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

import facelens
from facelens.dates import PartialDate
from facelens.library.photos import StoredPhoto
from facelens_ui.tabs.gallery.timeline_layout import SPACING, TimelineLayout
from tests.support.clips import Actor, Clip
from tests.support.library import copy_photos, counts
from tests.support.ui import find_button, visible_text
from tests.support.user import CTRL, Key


@pytest.fixture
def user(start, workspace, orl, tmp_path):
    for name, person in (("Ann", 22), ("Bob", 30)):
        facelens.enroll(workspace, copy_photos(orl, tmp_path / name, [person], [1, 2, 3]), name)
    facelens.scan(workspace, copy_photos(orl, tmp_path / "photos", [22, 30, 4], [5, 6]))
    return start()


def open_photos(user, *names):
    user.tab.desk.show_photos.emit(list(names))
    user.wait()
    return user.tab.photos.grid


@given(
    st.lists(st.tuples(st.integers(1, 9000), st.integers(1, 9000), st.integers(1, 3)), max_size=40),
    st.integers(150, 2000),
)
def test_every_photo_has_one_place_within_the_width(shapes, width):
    shapes.sort(key=lambda each: each[2])
    photos = [
        StoredPhoto(n, "", (w, h), PartialDate.of(f"2020-{month}"), None, ()) for n, (w, h, month) in enumerate(shapes)
    ]
    layout = TimelineLayout(photos, width)
    assert list(itertools.chain(*(own for *_, own in layout.rows if isinstance(own, range)))) == list(
        range(len(photos))
    )
    for index in range(len(photos)):
        left, top, across, height = layout.area(index)
        assert left + across <= width + SPACING
        assert layout.photo_at(left + across / 2, top + height / 2) == index


def test_the_viewer_takes_the_window_steps_and_confirms_an_automatic_name(user, workspace):
    grid = open_photos(user, "Ann")
    grid.go_to(2)
    user.press(Key.Key_Return)
    viewer = user.tab.viewer
    assert (viewer.isVisible(), user.window.top_bar.isVisible()) == (True, False)
    user.press(Key.Key_Right)
    assert "4 of 5  ·  s22-5.pgm" in visible_text(viewer)
    middle = viewer.view.transform().map(QPointF(46, 65)).toPoint()
    QTest.mouseMove(viewer.view, middle)
    assert viewer.view.pointed == 0
    QTest.mouseClick(viewer.view, Qt.MouseButton.LeftButton, pos=middle)
    user.click("Confirm")
    assert counts(workspace)["Ann"] == 4
    user.press(Key.Key_Escape)
    assert user.window.top_bar.isVisible()
    assert find_button(user.tab, "Copy all 5 to a folder…").isEnabled()


def test_a_video_opens_where_the_person_appears(user, workspace, orl, tmp_path):
    Clip(orl, [Actor(22, (100, 96), 2)], 4, rate=5).save(tmp_path / "photos" / "clip.avi")
    facelens.scan(workspace)
    grid = open_photos(user, "Ann")
    grid.opened.emit(next(index for index, photo in enumerate(grid.photos) if photo.duration))
    user.wait()
    assert "0:02 of 0:04" in visible_text(user.tab)
    user.click("Play or pause")
    user.qtbot.waitUntil(lambda: "0:03 of 0:04" in visible_text(user.tab), timeout=20_000)


def test_a_dropped_picture_is_searched_for_and_the_finds_are_named(user, workspace, orl):
    user.tab.sections.setCurrentIndex(3)
    user.drop(orl / "s4" / "1.pgm")
    page = user.tab.search
    assert "2 matches" in visible_text(page)
    user.click_tile(page.grid, 0)
    user.click_tile(page.grid, 1, CTRL)
    page.field.setFocus()
    user.enter("Cy")
    assert counts(workspace)["Cy"] == 2


def test_review_counts_only_questions_and_takes_several_answers_at_once(user, workspace):
    user.qtbot.waitUntil(lambda: user.tab.sections.tabText(1) == "Review (1)", timeout=20_000)
    user.tab.desk.show_review.emit()
    user.wait()
    review = user.tab.review
    review.sections.setCurrentIndex(2)
    user.wait()
    assert sum(picture.isVisible() for picture in review.known.pictures) == 3
    user.click_tile(review.list, 1, CTRL)
    assert "2 piles" in visible_text(review)
    user.click("Confirm")
    assert counts(workspace) == {"Ann": 5, "Bob": 5}
    user.menu("Undo")
    review.sections.setCurrentIndex(2)
    user.click("Confirm all")
    assert counts(workspace) == {"Ann": 5, "Bob": 5}


def test_a_new_photo_in_a_scanned_folder_names_itself(user, orl, tmp_path):
    grid, watcher = open_photos(user, "Bob"), user.window.watcher
    with user.qtbot.waitSignal(user.window.context.photos_changed, timeout=20_000):
        watcher.timer.start(1)
    copy_photos(orl, tmp_path / "photos", [30], [7])
    user.qtbot.waitUntil(lambda: len(grid.photos) == 6, timeout=20_000)


def test_a_folder_is_pointed_at_its_new_place(user, workspace, tmp_path):
    new = (tmp_path / "photos").rename(tmp_path / "moved")
    user.menu("Folders…")
    assert "It is not there now" in user.dialog.list.item(0).text()
    user.will_choose(new)
    user.click("It has moved…")
    assert [(each.path, each.files) for each in facelens.folders(workspace)] == [(new, 6)]


def test_a_dropped_roster_is_offered(start, workspace, orl, tmp_path):
    (folder := tmp_path / "roster").mkdir()
    for person, name in enumerate(("Ana Díaz", "Bo_Lind"), 1):
        (folder / f"{name}.pgm").write_bytes((orl / f"s{person}/1.pgm").read_bytes())
    user = start()
    user.drop(folder)
    user.click("Add each under its file's name")
    assert counts(workspace) == {"Ana Díaz": 1, "Bo Lind": 1}
