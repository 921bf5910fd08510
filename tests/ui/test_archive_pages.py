"""The viewer, the search by face, and the folders."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

import facelens
from facelens.workflows.people import faces_of
from tests.support.clips import Actor, Clip
from tests.support.library import copy_photos, counts, side_by_side
from tests.support.ui import drop, find_button, visible_text
from tests.support.user import CTRL, Key


@pytest.fixture
def user(start, workspace, orl, tmp_path):
    for name, person in (("Ann", 22), ("Bob", 30)):
        facelens.enroll(workspace, copy_photos(orl, tmp_path / name, [person], [1, 2, 3]), name)
    facelens.scan(workspace, copy_photos(orl, tmp_path / "photos", [22, 30, 4], [5, 6]))
    return start()


def open_photos(user, name):
    user.tab.desk.show_person.emit(name)
    user.wait()
    return user.tab.person.browser.view


def test_the_viewer_takes_the_window_steps_and_confirms_an_automatic_name(user, workspace):
    timeline = open_photos(user, "Ann")
    user.click_photo(timeline, 2)
    viewer = user.tab.viewer
    assert (viewer.isVisible(), user.window.top_bar.isVisible()) == (True, False)
    user.press(Key.Key_Right)
    assert "4 of 5" in visible_text(viewer)
    assert find_button(viewer, "s22-5.pgm")
    assert find_button(viewer, "Ann").accessibleDescription() == "Automatic"
    middle = viewer.view.transform().map(QPointF(46, 65)).toPoint()
    QTest.mouseMove(viewer.view, middle)
    assert viewer.view.pointed == 0
    QTest.mouseClick(viewer.view, Qt.MouseButton.LeftButton, pos=middle)
    user.wait()
    user.press(Key.Key_Return)
    assert counts(workspace)["Ann"] == 4
    index, frame = next(viewer.strip.frames())
    QTest.mouseClick(viewer.strip, Qt.MouseButton.LeftButton, pos=frame.center().toPoint())
    user.wait()
    assert viewer.scene.photo.id == timeline.ids[index] != timeline.ids[3]
    user.press(Key.Key_Escape)
    assert user.window.top_bar.isVisible()
    assert (timeline.current, timeline.selected) == (index, [])


def test_a_slide_show_fills_the_screen_until_esc(user, open_window):
    user.click_photo(open_photos(user, "Ann"), 4)
    viewer = user.tab.viewer
    user.press(Key.Key_F5)
    assert user.window.isFullScreen() and not viewer.panel.isVisible()
    viewer.slides.timeout.emit()
    assert viewer.index == 0
    user.press(Key.Key_Escape)
    assert viewer.panel.isVisible() and not (user.window.isFullScreen() or viewer.slides.isActive())
    user.press(Key.Key_F11)
    user.window.close()
    assert not open_window().isFullScreen()


def test_the_viewer_gives_the_dates_source_and_sets_another(user, workspace, tmp_path):
    (tmp_path / "photos" / "s4-5.pgm").rename(tmp_path / "photos" / "IMG_20090614_103000.pgm")
    facelens.scan(workspace)
    user.click("Photos")
    user.click_photo(user.tab.photos.browser.view, 0)
    assert find_button(user.tab, "14 June 2009, 10:30").accessibleDescription() == "As its name says"
    user.press(Key.Key_T, CTRL)
    user.enter("soon")
    assert "“soon” is not a date" in visible_text(user.dialog)
    user.dialog.field.clear()
    user.enter("June 1987")
    assert find_button(user.tab, "June 1987").accessibleDescription() == "As you said"


def test_a_missed_face_is_drawn_and_named(start, orl, tmp_path, workspace):
    side_by_side(orl, (2, 1)).crop((0, 0, 304, 192)).save(tmp_path / "wide.png")
    facelens.enroll(workspace, tmp_path / "wide.png", "Ada")
    user = start()
    user.click("Photos")
    user.press(Key.Key_Return)
    user.press(Key.Key_B, CTRL)
    view = user.tab.viewer.view
    corners = [view.transform().map(QPointF(*point)).toPoint() for point in ((200, 50), (270, 140))]
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=corners[0])
    QTest.mouseMove(view, corners[1])
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=corners[1])
    user.press(Key.Key_Right)
    user.press(Key.Key_Return)
    user.enter("Bob")
    assert faces_of(workspace, "Bob")[0].box == pytest.approx((209, 50, 70, 90), abs=2)


def test_a_video_opens_where_the_person_appears(user, workspace, orl, tmp_path):
    Clip(orl, [Actor(22, (100, 96), 2)], 4, rate=5).save(tmp_path / "photos" / "clip.avi")
    facelens.scan(workspace)
    timeline = open_photos(user, "Ann")
    assert "5 photos and 1 video" in visible_text(user.tab)
    user.click_photo(timeline, int(timeline.places.photos["duration"].argmax()))
    assert "0:02 of 0:04" in visible_text(user.tab)
    user.click("Play or pause")
    user.qtbot.waitUntil(lambda: "0:03 of 0:04" in visible_text(user.tab), timeout=20_000)


def test_a_picture_dropped_on_the_search_field_is_sought_and_the_finds_are_named(user, workspace, orl):
    drop(user.window.search, orl / "s4" / "1.pgm")
    user.wait()
    page = user.tab.search
    assert "2 matches" in visible_text(page)
    user.click_tile(page.grid, 0)
    user.click_tile(page.grid, 1, CTRL)
    page.field.setFocus()
    user.enter("Cy")
    assert counts(workspace)["Cy"] == 2


def test_a_new_photo_in_a_scanned_folder_names_itself(user, orl, tmp_path):
    grid, watcher = open_photos(user, "Bob"), user.window.watcher
    with user.qtbot.waitSignal(user.window.context.photos_changed, timeout=20_000):
        watcher.timer.start(1)
    copy_photos(orl, tmp_path / "photos", [30], [7])
    user.qtbot.waitUntil(lambda: len(grid.ids) == 6, timeout=20_000)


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
