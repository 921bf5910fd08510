"""What one tab, or another program, does to the others."""

import pytest
from PySide6.QtWidgets import QAbstractItemView

import facelens
from facelens.video.sources import parse_source
from facelens.workflows.erase import forget
from facelens_ui.settings_dialog import SettingsDialog
from facelens_ui.window import TABS
from tests.support.clips import Actor, Clip, swaying
from tests.support.people_folders import people_folder
from tests.support.streams import MjpegServer
from tests.support.ui import click, settle, visible_text

PATIENCE = 60_000


def everything_shown(window):
    views = [view for view in window.findChildren(QAbstractItemView) if view.isVisible()]
    models = [view.model() for view in views]
    cells = [str(model.index(row, 0).data()) for model in models for row in range(model.rowCount())]
    return "\n".join([visible_text(window), *cells])


def test_someone_erased_by_another_program_leaves_every_tab(qtbot, open_window, workspace, orl, tmp_path):
    facelens.enroll(workspace, [orl / "s4" / f"{n}.pgm" for n in (1, 2)], "Quux")
    facelens.enroll(workspace, orl / "s7" / "1.pgm", "Eve")
    window = open_window()
    live = window.show_tab("Live")
    live.open_files([Clip(orl, [Actor(4, (88, 80))], 1, (176, 160), rate=5).save(tmp_path / "clip.avi")])
    qtbot.waitUntil(lambda: "Quux" in everything_shown(window), timeout=PATIENCE)
    identify = window.show_tab("Identify")
    identify.open_files([orl / "s4" / "1.pgm", orl / "s4" / "2.pgm"])
    settle(qtbot, window)
    click(identify, "Why Quux?")
    settle(qtbot, window)
    matches = window.show_tab("Matches")
    assert None not in matches.faces
    window.context.status.emit("Added this face to Quux.")

    with qtbot.waitSignal(window.context.person_erased, timeout=PATIENCE):
        forget(workspace, "Quux")
    assert (matches.faces, matches.why.explanation, matches.why.against.count()) == ([None, None], None, 0)
    assert [photo.faces for photo in identify.photos if photo.faces] == []
    assert "Quux" not in live.watching.pane.picture.accessibleDescription()
    for name in TABS:
        window.show_tab(name)
        settle(qtbot, window)
        assert "Quux" not in everything_shown(window)
    session = live.watching.pane.session
    live.watching.stop()
    session.join()


def test_an_import_during_live_view_equals_the_serial_result(qtbot, window, workspace, orl, tmp_path):
    folder, probe = people_folder(orl, tmp_path / "people", [2, 4, 5], [1, 2]), orl / "s4" / "9.pgm"
    alone = facelens.Workspace(tmp_path / "alone", workspace.models_folder)
    facelens.enroll(alone, folder)
    live = window.show_tab("Live")
    with MjpegServer(Clip(orl, [Actor(4, swaying(90, 80, reach=3))], 2, (256, 160), 10)) as server:
        live.watching.start(parse_source(server.address))
        qtbot.waitUntil(
            lambda: bool(live.watching.pane.picture.view and live.watching.pane.picture.view.faces), timeout=PATIENCE
        )
        window.show_tab("Gallery").open_files([folder])
        qtbot.waitUntil(lambda: "Added 6 faces" in visible_text(window), timeout=PATIENCE)
        session = live.watching.pane.session
        live.watching.stop()
        session.join()
    serial, shared = (facelens.identify(each, probe)[0].as_json()["faces"][0] for each in (alone, workspace))
    assert shared["name"] == "s4"
    scores = [{one["name"]: one["score"] for one in face["candidates"]} for face in (serial, shared)]
    assert scores[1] == pytest.approx(scores[0], abs=1e-3)


def test_only_settings_names_the_models_and_the_device(qtbot, window):
    settle(qtbot, window)
    models = window.context.workspace.models
    assert models.embedder.title not in visible_text(window)
    window.open_settings()
    dialog = window.findChild(SettingsDialog)
    dialog.pages.setCurrentIndex(1)
    settle(qtbot, window)
    assert models.embedder.title in visible_text(dialog)
    assert models.device.summary in visible_text(dialog)
