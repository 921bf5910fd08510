"""A window that cannot open says why in a dialog and in a log, since it may have no terminal."""

import ctypes
import os
import sys
import traceback
from contextlib import suppress

from facelens.compute.folders import cache_folder
from facelens_ui.display import display_problem
from facelens_ui.phrases import explain
from facelens_ui.preferences import DamagedSettings, set_aside_settings

_TITLE = "FaceLens cannot start"


def report_failed_start(error: Exception) -> bool:
    """Whether the user has removed the cause, so that it is worth starting again."""
    text = explain(error)
    log = cache_folder() / "start.log"
    with suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text("".join(traceback.format_exception(error)), "utf-8", "backslashreplace")
        text += f"\n\nThe details are in {log}."
    if display_problem() or os.environ.get("QT_QPA_PLATFORM") == "offscreen":
        return False
    try:
        return _ask(text, isinstance(error, DamagedSettings))
    except Exception:  # Qt itself may be what is broken.
        if sys.platform == "win32":
            ctypes.windll.user32.MessageBoxW(None, text, _TITLE, 0x10)
        return False


def _ask(text: str, mendable: bool) -> bool:
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QMessageBox

    from facelens_ui.launch import application

    application(offscreen=False)
    box = QMessageBox(QMessageBox.Icon.Critical, _TITLE, text, QMessageBox.StandardButton.Close)
    box.setTextFormat(Qt.TextFormat.PlainText)
    if mendable:
        box.setInformativeText("The usual settings open the usual library. No library is changed.")
        box.addButton("Start with the usual settings", QMessageBox.ButtonRole.AcceptRole)
    box.exec()
    if mended := box.buttonRole(box.clickedButton()) == QMessageBox.ButtonRole.AcceptRole:
        set_aside_settings()
    return mended
