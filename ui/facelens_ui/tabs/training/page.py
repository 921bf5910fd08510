"""What the tab's pages share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from facelens.errors import FaceLensError
from facelens.methods.registry import MethodChoice
from facelens_ui.context import AppContext
from facelens_ui.tabs.training.timed_bar import TimedBar
from facelens_ui.theme import GAP, MARGIN
from facelens_ui.widgets.basics import Part, column, row, scrolling, side_panel
from facelens_ui.widgets.feedback import Notice
from facelens_ui.widgets.pickers import pick_save_path


@dataclass
class Bench:
    """`folder` is None for the library. A method is evaluated with the settings that it would be trained with."""

    context: AppContext
    notice: Notice
    bar: TimedBar
    folder: Path | None = None
    choices: dict[str, MethodChoice] = field(default_factory=dict)

    def choice(self, name: str) -> MethodChoice:
        return self.choices.get(name, MethodChoice(name))

    def free(self) -> bool:
        """Whether new work may start. If not, the notice says so."""
        self.notice.hide()
        if self.bar.busy:
            self.notice.inform("Wait for the work in progress, or cancel it.")
        return not self.bar.busy


class Page(QWidget):
    """`stage` takes most of the room. The panel beside it scrolls, above the parts that start the work."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench = bench
        self.stage = QStackedWidget()

    def lay_out(self, settings: list[Part], fixed: list[Part]) -> None:
        content = column(*settings, None)
        content.setContentsMargins(0, 0, GAP // 2, 0)
        panel = side_panel(scrolling(content), *fixed)
        panel.setFixedWidth(panel.width() + MARGIN)
        self.setLayout(row(self.stage, panel, gap=0))

    def refresh(self) -> None:
        """The page has come to the front, or the data has changed."""

    def forget_faces(self) -> None:
        """Someone was erased, or another library was opened."""

    def fill_exports(self, menu: QMenu) -> None:
        raise NotImplementedError

    def export(self, name: str, filters: str, write: Callable[[Path], object]) -> None:
        if path := pick_save_path(self, "Export", name, filters):
            self.save(path, write)

    def save(self, path: Path, write: Callable[[Path], object]) -> None:
        try:
            write(path)
        except (FaceLensError, OSError) as error:
            self.bench.notice.show_error(error)
        else:
            self.bench.context.status.emit(f"Saved {path.name}.")
