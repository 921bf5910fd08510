import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from unittest.mock import Mock

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QSlider, QTabBar

from facelens.compute.webgpu.process import NoGpu
from facelens.progress import Step
from facelens_ui import display
from facelens_ui.preferences import Preferences
from facelens_ui.settings_dialog import SettingsDialog
from facelens_ui.widgets.name_field import NameField
from facelens_ui.window import TABS
from tests.support.ui import click, settle, visible_text

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", TABS)
def test_each_tab_fits_a_small_screen_and_names_its_controls(qtbot, window, name):
    tab = window.show_tab(name)
    settle(qtbot, window)
    assert window.minimumSizeHint().width() <= 1280
    assert window.minimumSizeHint().height() <= 720
    kinds = (QAbstractButton, QComboBox, QLineEdit, QSlider, QAbstractItemView)
    controls = [c for kind in kinds for c in tab.findChildren(kind) if c.isVisible() and c.focusPolicy().value & 1]
    unnamed = [c for c in controls if not (c.accessibleName() or c.parent().accessibleName() or c.property("text"))]
    assert unnamed == []


def test_completions_of_a_name_are_not_drawn_on_black(qtbot, window):
    field = NameField(window.context)
    field.setParent(window)
    QTest.keyClicks(field, "Ada")
    field.popup.clearSelection()
    picture = field.popup.grab().toImage()
    field.popup.hide()
    assert picture.pixelColor(picture.width() - 4, picture.height() // 2).lightness() > 200


def test_alt_and_a_number_choose_a_tabs_page(qtbot, window):
    tab = window.show_tab("Training")
    window.activateWindow()
    settle(qtbot, window)
    QTest.keyClick(window.windowHandle(), Qt.Key.Key_2, Qt.KeyboardModifier.AltModifier)
    assert next(bar for bar in tab.findChildren(QTabBar) if bar.tabToolTip(0) == "Alt+1").currentIndex() == 1


def test_a_screen_too_small_for_the_windows_frame_gets_it_maximised(window):
    assert window.screen().availableSize().width() < 1280
    assert window.isMaximized()


def test_the_tab_key_meets_a_notices_buttons_in_their_place(qtbot, window):
    window.activateWindow()
    settle(qtbot, window)
    window.notice.inform("Choose.", ("One", print), ("Other", print))
    qtbot.wait(5)
    window.search.setFocus()
    visited = []
    for _ in range(6):
        window.focusNextChild()
        visited.append(window.focusWidget().accessibleName())
    assert visited == ["Search by a picture…", "Settings", "Menu", "One", "Other", "Dismiss"]


def test_the_window_remembers_its_tab(open_window):
    first = open_window()
    first.show_tab("Identify")
    first.close()
    assert type(open_window().current_tab).__name__ == "IdentifyTab"


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems have their own file dialog")
def test_the_file_dialog_writes_no_folders_name_to_disk(tmp_path, models):
    (tmp_path / "Quux").mkdir()
    script = f"""
from PySide6.QtWidgets import QFileDialog
from facelens_ui.context import AppContext
from facelens_ui.launch import application
from facelens_ui.preferences import Preferences
application()
context = AppContext(Preferences("library", {str(models)!r}))
dialog = QFileDialog(directory="Quux")
dialog.show()
dialog.close()
del dialog
context.shut_down()
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert [path for path in tmp_path.rglob("*") if path.is_file() and b"Quux" in path.read_bytes()] == []


def test_settings_are_checked_kept_and_used(qtbot, window, tmp_path):
    window.open_settings()
    dialog = window.findChild(SettingsDialog)
    models = dialog.models.text()
    dialog.models.setText(str(tmp_path / "absent"))
    click(dialog, "Save")
    settle(qtbot, window)
    assert "cannot be opened" in visible_text(dialog)
    dialog.models.setText(models)
    dialog.risk.setCurrentIndex(dialog.risk.findData(0.001))
    click(dialog, "Save")
    settle(qtbot, window)
    assert window.context.workspace.risk == 0.001
    assert Preferences.load() == Preferences(risk=0.001)


def test_a_gpu_that_has_gone_is_explained_and_another_device_can_be_chosen(qtbot, open_window, monkeypatch):
    monkeypatch.setattr("facelens.compute.device.GpuProcess", Mock(side_effect=NoGpu("no GPU was found")))
    window = open_window(device="gpu")
    window.open_settings()
    dialog = window.findChild(SettingsDialog)
    settle(qtbot, window)
    assert dialog.device.currentText() == "GPU" and "but no GPU was found" in visible_text(dialog)
    dialog.device.setCurrentText("CPU")
    click(dialog, "Save")
    settle(qtbot, window)
    assert window.context.workspace.models.device.status == "CPU: chosen in the settings."


def test_a_job_is_silenced_by_the_one_that_replaces_it(qtbot, window):
    started, results = threading.Event(), []

    def endless(progress):
        started.set()
        while True:
            progress(Step("Waiting"))

    window.context.jobs.run(window, endless, results.append, slot="test")
    started.wait(10)
    window.context.jobs.run(window, lambda _: "second", results.append, slot="test")
    settle(qtbot, window)
    assert results == ["second"]


def test_an_unexpected_error_appears_in_the_window(qtbot, window):
    window.context.jobs.run(window, lambda _: 1 / 0)
    settle(qtbot, window)
    assert "ZeroDivisionError" in window.notice.message.text()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has X11")
def test_a_missing_x_library_is_named_by_its_package(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(display, "_loads", lambda library: "cursor" not in library)
    assert display.display_problem().endswith("apt install libxcb-cursor0")


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="Xvfb is not installed")
def test_identify_under_a_real_x_server():
    tests = ["tests/ui/test_identify_tab.py", "-k", "dropped or naming or pasted", "-p", "no:cacheprovider"]
    command = ["xvfb-run", "--auto-servernum", sys.executable, "-m", "pytest", "-q", *tests]
    environment = os.environ | {"FACELENS_TEST_PLATFORM": "xcb"}
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=240)
    assert result.returncode == 0, result.stdout + result.stderr
