import pytest

from facelens_ui.preferences import Preferences
from facelens_ui.theme import install_theme
from facelens_ui.window import MainWindow
from tests.support.user import User


@pytest.fixture(scope="session")
def themed(qapp):
    install_theme(qapp)


@pytest.fixture
def open_window(qtbot, themed, tmp_path, models):
    """open_window(**preferences) shows the main window, on the same library as `workspace` and `cli`."""
    windows = []

    def start(**preferences):
        window = MainWindow(Preferences(**{"library": str(tmp_path / "library"), "models": str(models)} | preferences))
        windows.append(window)
        qtbot.addWidget(window)
        window.show()
        qtbot.waitExposed(window)
        return window

    yield start
    for window in windows:
        window.context.shut_down()


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def start(qtbot, open_window, monkeypatch):
    return lambda: User(qtbot, open_window(), monkeypatch)


@pytest.fixture
def no_automatic_names(monkeypatch):
    monkeypatch.setattr("facelens.archive.suggestions._AUTOMATIC_SHARE_OF_RISK", 1e-30)
