"""Starting Qt: with a window, or offscreen to draw a picture."""

import gc
import logging
import signal
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from facelens.errors import FaceLensError
from facelens_ui.display import display_problem
from facelens_ui.preferences import Preferences

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from facelens.workflows.workspace import Workspace


@cache
def application(offscreen: bool = True) -> "QApplication":
    """The one QApplication, made and themed on first call. Call it before drawing anything without a window."""
    try:
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise FaceLensError(
            f"Drawing needs a system library ({error}). On Debian or Ubuntu: "
            "sudo apt install libegl1 libgl1 libfontconfig1 libdbus-1-3 libxkbcommon0"
        ) from error
    from facelens_ui.theme import install_theme

    app = QApplication.instance()
    if not isinstance(app, QApplication):
        # Elsewhere there is always a display, and only its own platform finds the fonts.
        app = QApplication(
            ["facelens", "-platform", "offscreen"] if offscreen and sys.platform == "linux" else ["facelens"]
        )
        app.setApplicationName("FaceLens")
        app.setDesktopFileName("facelens")
        install_theme(app)
    return app


def open_window(preferences: Preferences, photos: Sequence[Path] = ()) -> int:
    """Run the window, showing `photos` in Identify, until it is closed."""
    if problem := display_problem():
        raise FaceLensError(f"{problem}\n“facelens --help” lists the commands that need no window.")
    app = application(offscreen=False)
    from facelens_ui.window import MainWindow

    window = MainWindow(preferences)

    def report(kind: type[BaseException], error: BaseException, traceback: object) -> None:
        logging.getLogger("facelens").error("Uncaught error", exc_info=error)
        window.context.failed.emit(error)

    sys.excepthook = report
    # Qt's loop would swallow Ctrl+C. The library survives being stopped at any moment.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window.show()
    shorten_collections()
    if _resumes_doors(window.context.workspace):
        window.show_tab("Live")
    if photos:
        window.context.show_files.emit(list(photos))
    return app.exec()


def shorten_collections() -> None:
    """Collecting garbage stops every thread. So it passes over what was imported, and comes in small steps."""
    gc.freeze()
    gc.set_threshold(4000, 10, 100)


def _resumes_doors(workspace: "Workspace") -> bool:
    """Settings that cannot be read count, so that Live says what is wrong with them."""
    from facelens.workflows.door_plan import unattended

    try:
        return bool(unattended(workspace).doors)
    except FaceLensError:
        return True
