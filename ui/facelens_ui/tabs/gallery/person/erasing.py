"""Erasing a person, or their faces alone, after showing the unnamed faces that go too."""

from functools import partial

from PySide6.QtWidgets import QAbstractItemView

from facelens.errors import CannotSearch
from facelens.methods.registry import method_class
from facelens.workflows import erase as workflow
from facelens.workflows.records import Erasure, ErasurePlan
from facelens_ui.phrases import UNSEARCHED, count, erasure_report
from facelens_ui.tabs.gallery.file_list import Remark
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.tabs.gallery.tiles import Tile, TileGrid
from facelens_ui.widgets.basics import Dialog, button, column, label, row

_ERASE = "This erases their name, {faces}, their sightings and their place on every list."
_STOP = "This erases {faces} and their pictures at the door. They stay on their lists, and you tick them by hand."
_FOR_GOOD = "It cannot be undone. Your photos and older backups are not changed."
_GRID_WIDTH = 690
_MOST_ROWS = 3


def erase(desk: Desk, name: str, stays: bool = False, search: bool = True) -> None:
    """One who `stays` is no longer recognised, and keeps their name and lists."""

    def failed(error: Exception) -> None:
        if isinstance(error, CannotSearch):
            desk.notice.warn(str(error), ("Go on without the search", partial(erase, desk, name, stays, search=False)))
        else:
            desk.notice.show_error(error)

    desk.notice.hide()
    work = partial(workflow.plan_erasure, desk.context.workspace, name, search=search)
    job = desk.context.jobs.run(desk, work, lambda plan: EraseDialog(desk, plan, stays).open(), failed, "erase")
    desk.job_bar.follow(job, "Looking for their faces")


class EraseDialog(Dialog):
    def __init__(self, desk: Desk, plan: ErasurePlan, stays: bool) -> None:
        title = f"Stop recognising {plan.name}?" if stays else f"Erase {plan.name} for good?"
        super().__init__(desk.tab, "Stop recognising" if stays else "Erase a person", 520)
        self._desk = desk
        self._plan = plan
        self._stays = stays
        words = [(_STOP if stays else _ERASE).format(faces=f"their {count(plan.named, 'face')}")]
        if plan.methods:
            words.append(
                f"The models trained on them go too: {', '.join(method_class(each).title for each in plan.methods)}."
            )
        layout = column(label(title, "subtitle", wrap=True), label(" ".join(words), wrap=True), margin=24, gap=12)
        self.grid = TileGrid("Faces that may be theirs", desk.faces, lines=0, side=84)
        self._chosen = label(kind="heading")
        if plan.unnamed:
            layout.addWidget(self._chosen)
            layout.addWidget(label("The least likely come first. Click a face to keep it.", "muted"))
            layout.addWidget(self.grid, 1)
            self._show_faces()
        if not plan.searched:
            layout.addWidget(label(UNSEARCHED, "warning", wrap=True))
        cancel = button("Cancel", on_click=self.reject)
        cancel.setDefault(True)
        go = button("Stop recognising" if stays else "Erase", on_click=self._erase, kind="primary")
        layout.addWidget(label(_FOR_GOOD, "muted", wrap=True))
        layout.addLayout(row(None, cancel, go))
        self.setLayout(layout)
        desk.forgotten.connect(self.reject)

    def _show_faces(self) -> None:
        grid = self.grid
        grid.setSelectionMode(QAbstractItemView.SelectionMode.MultiSelection)
        grid.setMinimumWidth(_GRID_WIDTH)
        grid.show_tiles([Tile(face, face, f"Face {face}") for face in reversed(self._plan.unnamed)])
        grid.setMinimumHeight(min(grid.rows_needed(_GRID_WIDTH), _MOST_ROWS) * grid.cell(_GRID_WIDTH).height() + 4)
        grid.selection_changed.connect(self._count)
        grid.selectAll()

    def _count(self) -> None:
        self._chosen.setText(f"{count(len(self.grid.selected), 'unnamed face')} that may be theirs will go too")

    def _erase(self) -> None:
        desk = self._desk
        plan = self._plan.sparing(set(self._plan.unnamed) - set(self.grid.selected))
        work = partial(workflow.erase, desk.context.workspace, plan, stays=self._stays)
        job = desk.context.jobs.run(desk, work, partial(_report, desk, self._stays), partial(_fail, desk))
        desk.job_bar.follow(job, "Erasing").ended.connect(desk.context.library_edited)
        self.accept()


def _report(desk: Desk, stays: bool, result: Erasure) -> None:
    holders = result.holders
    remarks = [Remark(path, "It holds the name, and was left as it is.") for path in holders.files]
    remarks += [Remark(path, "It is out of reach, so its XMP was not checked.") for path in holders.unreachable]
    desk.context.announce_erasure()
    if result.problem:
        desk.notice.show_error(result.problem)
    else:
        desk.notice.inform(erasure_report(result.name, result.faces, result.unnamed, stays))
    desk.files.show_remarks(f"{count(len(remarks), 'file')} outside the library may still hold the name", remarks)


def _fail(desk: Desk, error: Exception) -> None:
    # The person may be gone even so, and learning that later would clear the message.
    desk.context.announce_erasure()
    desk.notice.show_error(error)
