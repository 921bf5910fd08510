import csv
from dataclasses import replace

import numpy as np
import pytest
from lxml import etree as ElementTree
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from facelens.methods.keypoints.matches import Outcome
from facelens_ui.figures.stages import StageDrawing
from facelens_ui.tabs.matches.choosing import GalleryDialog
from facelens_ui.tabs.matches.views import STACKED, TURNING, VIEWS
from tests.support.ui import click, drop, settle, visible_text


@pytest.fixture
def tab(window):
    return window.show_tab("Matches")


@pytest.fixture
def wait(qtbot, window):
    return lambda: settle(qtbot, window)


@pytest.fixture
def pair(tab, window, wait, orl_face):
    """The page of keypoints."""
    window.context.show_matches.emit(orl_face(22, 1), orl_face(22, 2), "")
    tab.pages.setCurrentIndex(1)
    wait()
    return tab.keypoints


def accepted(tab):
    return tab.matches.having(Outcome.ACCEPTED)


def on_screen(view, x, y):
    return view.transform().map(QPointF(x, y)).toPoint()


def test_two_dropped_photos_get_both_verdicts(tab, window, wait, orl):
    drop(window, orl / "s22" / "1.pgm")
    wait()
    assert tab.start.isVisible()
    drop(window, orl / "s22" / "2.pgm")
    wait()
    assert tab.why.view.accessibleDescription().startswith("The same person.")
    tab.pages.setCurrentIndex(1)
    wait()
    assert f"keypoints, {len(tab.keypoints.matches.keypoints(Outcome.ACCEPTED))} accepted" in visible_text(tab)
    tab.keypoints.panel.turn.setValue(40)
    drop(window, orl / "s30" / "1.pgm")
    wait()
    assert (tab.keypoints.matches.comparison.words, tab.keypoints.panel.verdict.text()) == (
        "Matches too weak",
        "Not a match",
    )
    assert tab.keypoints.matches.sides[1].crop.turn == 0


def test_a_bad_photo_is_explained_and_the_pair_stays(tab, pair, window, wait, tmp_path):
    Image.new("L", (200, 200), 128).save(tmp_path / "&lt;blank.png")
    before = list(tab.faces)
    drop(window, tmp_path / "&lt;blank.png")
    wait()
    assert "&lt;blank.png: No face was found." in visible_text(tab)
    assert tab.faces == before
    assert pair.view.drawing


def test_the_face_is_clicked_in_a_group_photo(tab, window, wait, orl, tmp_path):
    group = Image.new("L", (400, 200), 70)
    for left, person in ((40, "s2"), (250, "s5")):
        group.paste(Image.open(orl / person / "1.pgm"), (left, 40))
    group.save(tmp_path / "group.png")
    drop(window, tmp_path / "group.png", orl / "s5" / "2.pgm")
    wait()
    assert "Click the first face" in visible_text(tab)
    QTest.mouseClick(tab.group.view, Qt.MouseButton.LeftButton, pos=on_screen(tab.group.view, 296, 105))
    wait()
    assert tab.faces[0].face.in_photo.centre[0] > 250
    assert tab.why.view.isVisible()


def test_a_face_comes_from_the_gallery_and_goes_when_someone_is_erased(tab, window, wait, cli, orl):
    cli("enroll", "--name", "Ada", orl / "s2" / "1.pgm")
    click(tab, "First face: From the gallery…")
    wait()
    click(tab.findChild(GalleryDialog), "Use this face")
    assert tab.faces[0] is not None
    window.context.announce_erasure()
    assert tab.faces == [None, None]


def test_the_sliders_change_the_matches(pair, wait):
    before = accepted(pair)
    for key, value in (("ratio", 45), ("alpha", 100), ("tolerance", 1)):
        pair.panel.sliders[key].setValue(value)
        wait()
        assert len(accepted(pair)) < len(before), key
        click(pair.window(), "Reset the sliders")
        wait()
        assert np.array_equal(accepted(pair), before)
    for turn in range(10, 91, 10):
        pair.panel.turn.setValue(turn)
    wait()
    assert pair.matches.sides[1].crop.turn == 90
    assert pair.matches.correct(accepted(pair)).sum() > len(before) / 2


def test_a_match_is_inspected_by_mouse_or_keyboard(pair, wait):
    start, end = pair.view.drawing.rows[0].ends(accepted(pair)[:1])
    QTest.mouseMove(pair.view, on_screen(pair.view, *(start[0] + end[0]) / 2))
    assert pair.panel.detail.detail.ends[1].ritf.shape == (8, 8)
    QTest.mouseMove(pair.view, on_screen(pair.view, 5, 5))
    assert pair.panel.detail.detail is None
    pair.panel.points.click()
    wait()
    click(pair.window(), "Next match")
    detail, (_, match) = pair.panel.detail.detail, pair.view.selected
    weighed = np.dot((0.6, 0.4 * 4), detail.distances)
    assert weighed == pytest.approx(pair.matches.distance[match], abs=1e-3)
    assert not pair.grab().isNull()
    QTest.keyClick(pair.view, Qt.Key.Key_Escape)
    assert pair.panel.detail.detail is None


def test_every_face_point_is_drawn_and_graded(tab, pair, wait, orl_face, tmp_path):
    tab.open_faces(orl_face(22, 1), orl_face(30, 1))
    wait()
    points = pair.matches.points
    assert len(points) > 50
    assert set(points) <= set(pair.view.drawing.rows[0].shown(pair.panel.layers))
    pair.view.select((0, int(points[pair.matches.chance[points].argmax()])))
    assert pair.panel.outcome.text() == "Strangers often agree as well"
    tab.export(tmp_path / "lines.csv", "csv")
    rows = list(csv.DictReader((tmp_path / "lines.csv").read_text("utf-8-sig").splitlines()))
    assert sum(row["kind"] == "point" for row in rows) == len(points)
    assert all(float(row["chance"]) <= 0.05 for row in rows if (row["kind"], row["outcome"]) == ("point", "accepted"))
    pair.mode.setCurrentText(STACKED)
    wait()
    assert not pair.panel.points.isEnabled()
    assert not pair.matches.points.size


def test_every_view_draws_and_exports(tab, pair, wait, tmp_path):
    pair.panel.switches["cover"].setChecked(True)
    drawings = {}
    for view in VIEWS:
        pair.mode.setCurrentText(view)
        wait()
        drawings[view] = pair.view.drawing
        tab.export(tmp_path / "view.svg")
        assert len(ElementTree.parse(tmp_path / "view.svg").findall(".//{*}image")) >= 2
    assert [row.matches.method.title for row in drawings[STACKED].rows] == ["SIFT", "SIFT/RITF"]
    assert list(drawings[TURNING].curves) == ["SIFT", "SIFT/RITF", "MSIFT"]
    assert min(drawings[TURNING].curves["SIFT/RITF"]) > 10
    assert sum(isinstance(drawing, StageDrawing) for drawing in drawings.values()) == 3


def test_the_table_is_exported_and_a_failure_is_explained(tab, pair, tmp_path):
    tab.export(tmp_path / "顔.csv", "csv")
    rows = list(csv.DictReader((tmp_path / "顔.csv").read_text("utf-8-sig").splitlines()))
    assert sum(row["outcome"] == "accepted" for row in rows) == len(accepted(pair))
    tab.export(tmp_path / "missing" / "matches.svg")
    assert "No such file or directory" in visible_text(tab)


@pytest.mark.parametrize("method", range(3))
def test_a_face_without_keypoints_gets_a_plain_message(tab, wait, orl_face, tmp_path, method):
    face = orl_face(22, 1)
    tab.keypoints.method.setCurrentIndex(method)
    tab.open_faces(face, replace(face, image=np.full_like(face.image, 99)))
    tab.pages.setCurrentIndex(1)
    wait()
    click(tab, "Next match")
    tab.export(tmp_path / "none.csv", "csv")
    tab.export(tmp_path / "none.svg")
    assert "Too few keypoints in the second face" in (tmp_path / "none.svg").read_text("utf-8")
    assert len((tmp_path / "none.csv").read_text("utf-8").splitlines()) == 1


@pytest.mark.parametrize("method", ["embedding", "sift-ritf", "msift"])
def test_compare_plots_any_method(cli, themed, orl, tmp_path, method):
    photos = orl / "s22" / "1.pgm", orl / "s22" / "2.pgm"
    for name in ("plot.png", "plot.svg"):
        cli("compare", *photos, "--method", method, "--plot", tmp_path / name)
    red, _, blue = np.asarray(Image.open(tmp_path / "plot.png").convert("RGB"), int)[200:-200].transpose(2, 0, 1)
    assert (blue - red > 80).any()
    assert "The same person" in (tmp_path / "plot.svg").read_text("utf-8")


def test_the_papers_settings_show_the_literal_texture(pair, wait):
    pooled = pair.matches.sides[0].features["ritf"]
    pair.panel.paper.setChecked(True)
    wait()
    assert pair.matches.method.settings["texture"] == "literal"
    assert pair.matches.sides[0].features["ritf"].shape != pooled.shape


def test_msift_is_shown_by_its_correlations(tab, pair, wait, orl_face):
    pair.method.setCurrentText("MSIFT")
    wait()
    click(tab, "Next match")
    assert pair.panel.detail.accessibleDescription().startswith("Patches, Correlation 0.")
    ours, strangers = pair.view.drawing.series.values()
    assert ours[8:].sum() == len(accepted(pair)) > 10 * strangers[8:].sum()
    tab.open_faces(orl_face(22, 1), orl_face(30, 1))
    wait()
    assert len(accepted(pair)) < 5


def test_a_plot_replaces_an_earlier_plot_but_never_a_photo(cli, themed, orl, tmp_path):
    photos, plot, photo = (orl / "s1/1.pgm", orl / "s1/2.pgm"), tmp_path / "plot.png", tmp_path / "holiday.png"
    Image.open(photos[0]).save(photo)
    original = photo.read_bytes()
    assert [cli("compare", *photos, "--plot", each).status for each in (plot, plot, photo)] == [0, 0, 2]
    assert photo.read_bytes() == original


def test_an_export_replaces_an_earlier_one_but_never_a_photo(tab, pair, orl, tmp_path):
    Image.open(orl / "s1/1.pgm").save(photo := tmp_path / "holiday.jpg")
    original = photo.read_bytes()
    for _ in range(2):
        tab.export(tmp_path / "matches.jpg")
    assert not tab.notice.isVisible()
    tab.export(photo)
    assert "left as it is" in tab.notice.message.text()
    assert photo.read_bytes() == original
