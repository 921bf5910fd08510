import json

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

import facelens
from facelens.vision.photos import read_photo
from tests.support.pictures import group_photo
from tests.support.ui import click, drop, settle, visible_text

ANN = "<b>O'Neil</b>"


@pytest.fixture
def group(tmp_path, orl):
    placed = [(orl / person / "6.pgm", x, 80, 1.5) for person, x in (("s1", 30), ("s2", 240), ("s30", 450))]
    return group_photo(tmp_path / "group.png", placed)


@pytest.fixture
def tab(qtbot, workspace, orl, open_window, group):
    for name, person in ((ANN, "s1"), ("Bob", "s2")):
        facelens.enroll(workspace, [orl / person / f"{n}.pgm" for n in (1, 2, 3)], name)
    window = open_window()
    tab = window.show_tab("Identify")
    assert "Drop photos" in visible_text(tab)
    drop(window, group)
    settle(qtbot, window)
    return tab


def names(tab):
    return [face.name for face in sorted(tab.photos[0].faces, key=lambda face: face.detection.box)]


def click_face(qtbot, tab, x):
    view = tab.result.view
    qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=view.transform().map(QPointF(x, 170)).toPoint())
    settle(qtbot, tab.window())


def test_a_dropped_photo_is_named_and_a_click_shows_the_candidates(qtbot, tab):
    assert names(tab) == [ANN, "Bob", None]
    click_face(qtbot, tab, 100)
    assert (tab.result.panel.name.text(), tab.result.panel.name.textFormat()) == (ANN, Qt.TextFormat.PlainText)
    assert "match" in tab.result.panel.remark.text()
    assert "Bob" in visible_text(tab.result.panel)


def test_naming_a_stranger_enrols_them_and_a_correction_moves_the_face(qtbot, tab, workspace):
    for name in ("Cat", "Dan"):
        click_face(qtbot, tab, 520)
        qtbot.keyClicks(tab.result.panel.field, name + "\r")
        settle(qtbot, tab.window())
        assert names(tab) == [ANN, "Bob", name]
    assert {p.name: p.faces for p in facelens.people(workspace) if p.faces} == {ANN: 3, "Bob": 3, "Dan": 1}


def test_a_change_made_on_the_command_line_reaches_the_window(qtbot, tab, cli):
    assert cli("forget", "Bob", "--yes").status == 0
    qtbot.waitUntil(lambda: names(tab) == [ANN, None, None], timeout=30_000)


def test_why_opens_the_two_faces_in_matches(qtbot, tab):
    click_face(qtbot, tab, 310)
    click(tab, "Why Bob?")
    settle(qtbot, tab.window())
    assert type(tab.window().current_tab).__name__ == "MatchesTab"
    assert tab.window().current_tab.why.explanation.headline == "This is Bob"


def test_the_keyboard_goes_down_the_panel_and_asks_why(qtbot, tab):
    window = tab.window()
    window.activateWindow()
    click_face(qtbot, tab, 310)
    tab.result.faces.setFocus()
    visited = []
    for _ in range(5):
        qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        visited.append(QApplication.focusWidget().accessibleName())
    assert visited == ["This is Bob", "Why Bob?", f"This is {ANN}", f"Why {ANN}?", "Name"]
    with qtbot.waitSignal(window.context.show_why):
        QTest.keyClick(window.windowHandle(), Qt.Key.Key_I, Qt.KeyboardModifier.ControlModifier)


def test_zooming_keeps_the_point_under_the_pointer(qtbot, tab):
    view, pointer = tab.result.view, QPointF(400, 250)
    before, scale = view.to_photo(pointer), view.transform().m11()
    view.zoom_by(3, pointer)
    assert (view.to_photo(pointer) - before).manhattanLength() < 0.01
    assert view.transform().m11() == pytest.approx(3 * scale)
    qtbot.keyClick(view, "0")
    assert view.transform().m11() == pytest.approx(scale)


def test_many_photos_with_a_broken_one(qtbot, tab, orl, tmp_path):
    (tmp_path / "broken.jpg").write_text("no")
    drop(tab.window(), tmp_path / "broken.jpg", orl / "s2")
    settle(qtbot, tab.window())
    assert len(tab.photos) == 11
    assert "not a picture" in visible_text(tab)
    qtbot.keyClick(tab.strip, Qt.Key.Key_Right)
    settle(qtbot, tab.window())
    assert tab.result.panel.name.text() == "Bob"


def test_a_pasted_picture_is_identified(qtbot, tab, orl):
    QApplication.clipboard().setImage(QImage(str(orl / "s2" / "5.pgm")))
    next(a for menu in tab.window().menuBar().actions() for a in menu.menu().actions() if "Paste" in a.text()).trigger()
    settle(qtbot, tab.window())
    QApplication.clipboard().clear()
    assert names(tab) == ["Bob"]


def test_an_untrained_method_says_so_and_shows_no_stale_names(qtbot, tab):
    tab.method.setCurrentIndex(tab.method.findData("pca-scg"))
    settle(qtbot, tab.window())
    assert "train" in tab.notice.message.text().lower()
    assert names(tab) == []


def test_exports_are_written_and_never_over_the_original(qtbot, tab, tmp_path, group, monkeypatch):
    def export(action, path):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        tab.export_menu.actions()[action].trigger()
        settle(qtbot, tab.window())

    original = group.read_bytes()
    for action, name in enumerate(("named.png", "results", "results.json")):
        export(action, tmp_path / name)
    assert QImage(str(tmp_path / "named.png")).width() >= 640
    assert ANN in (tmp_path / "results.csv").read_text("utf-8-sig")
    assert len(json.loads((tmp_path / "results.json").read_text())[0]["faces"]) == 3
    export(0, group)
    assert group.read_bytes() == original
    assert "original" in tab.notice.message.text()


def test_the_film_strip_shows_thumbnails_without_decoding_the_photos_again(qtbot, tab, orl, monkeypatch):
    reads = []
    monkeypatch.setattr("facelens.workflows.identify.read_photo", lambda *how: reads.append(how[0]) or read_photo(*how))
    paths = [orl / "s1" / f"{number}.pgm" for number in (4, 5, 6)]
    tab.open_files(paths)
    settle(qtbot, tab.window())
    qtbot.waitUntil(lambda: len(tab.strip.list._thumbnails) == 3)
    assert [reads.count(path) for path in paths[1:]] == [1, 1]
