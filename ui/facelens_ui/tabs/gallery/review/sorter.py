"""The order in which a heap of ungrouped faces is shown."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from facelens.progress import Progress
from facelens.workflows.overview import largest_first, most_alike_first, newest_first
from facelens.workflows.workspace import Workspace
from facelens_ui.tabs.gallery.name_dialog import NameDialog
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.widgets.basics import button, row, set_caption, with_menu
from facelens_ui.widgets.name_field import NameField

_Order = Callable[[Workspace, Sequence[int], Progress], list[int]]


class Sorter(QWidget):
    sorted = Signal()
    """`arranged` has a new answer."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._order: _Order = _by_size
        self._asked: set[int] = set()
        self._sorted: list[int] = []
        self._button = with_menu(
            button("Largest first", "sort", kind="subtle", shortcut="Ctrl+S"),
            ("Largest first", partial(self._choose, "Largest first", _by_size)),
            ("Newest first", partial(self._choose, "Newest first", _by_date)),
            ("Most like a person first…", self._ask_whom),
        )
        self.setLayout(row(self._button))
        desk.forgotten.connect(partial(self._choose, "Largest first", _by_size))

    def arranged(self, faces: list[int]) -> list[int]:
        """Faces that have not been sorted yet are left out until they are."""
        wanted = set(faces)
        if not wanted <= self._asked:
            self._asked = wanted
            context = self._desk.context
            work = partial(self._order, context.workspace, faces)
            context.jobs.run(self, work, self._take, self._fail, "sort")
        return [face for face in self._sorted if face in wanted]

    def _choose(self, title: str, order: _Order) -> None:
        self._order = order
        self._asked = set()
        set_caption(self._button, title)
        self.sorted.emit()

    def _take(self, faces: list[int]) -> None:
        self._sorted = faces
        self.sorted.emit()

    def _fail(self, error: Exception) -> None:
        self._desk.notice.show_error(error)
        if self._order is not _by_size:
            self._choose("Largest first", _by_size)

    def _ask_whom(self) -> None:
        def like(name: str) -> None:
            self._choose(f"Most like {name[:24]} first", partial(_by_likeness, name))

        field = NameField(self._desk.context, unknown=None)
        NameDialog(self._desk.context, self, "Whom are you looking for?", ("Sort", like), field=field).open()


def _by_size(workspace: Workspace, faces: Sequence[int], _: Progress) -> list[int]:
    return largest_first(workspace, faces)


def _by_date(workspace: Workspace, faces: Sequence[int], _: Progress) -> list[int]:
    return newest_first(workspace, faces)


def _by_likeness(name: str, workspace: Workspace, faces: Sequence[int], progress: Progress) -> list[int]:
    return most_alike_first(workspace, faces, name, progress)
