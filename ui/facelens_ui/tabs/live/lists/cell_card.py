"""One person at one meeting: what the doors saw, and the user's own word on it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from facelens.errors import UsageError
from facelens.workflows.records import MAX_NOTE_LENGTH, Attendance, Presence, Row
from facelens_ui.context import AppContext
from facelens_ui.sheets import words
from facelens_ui.tabs.live.fields import ClockField, captioned
from facelens_ui.tabs.live.lists.sheet import STATUS_ICONS
from facelens_ui.tabs.live.lists.unknown_faces import UnknownFaces
from facelens_ui.widgets.basics import button, column, frame, label, row, set_caption

_CHOICES = (Presence.PRESENT, Presence.LATE, Presence.ABSENT, Presence.EXCUSED)


class CellCard(QWidget):
    ticked = Signal(object, dict)
    """The cell, and the options of `tick`."""
    meeting_wanted = Signal()
    photo_wanted = Signal(str)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.cell: Attendance | None = None
        self._meeting = button("Meeting", None, self.meeting_wanted.emit, "link")
        self._account = label(kind="muted", wrap=True)
        self._add_photo = button("Add a photo…", None, self._ask_for_photo, "link")
        self._statuses = {
            status: button(status.capitalize(), STATUS_ICONS[status], partial(self._tick, status=status))
            for status in _CHOICES
        }
        grid = QGridLayout()
        grid.setSpacing(6)
        for at, (status, each) in enumerate(self._statuses.items()):
            each.setCheckable(True)
            each.setToolTip(f"In the sheet, press {status[0].upper()}")
            grid.addWidget(each, *divmod(at, 2))
        self.arrived = ClockField("Arrived", example="–")
        self.left = ClockField("Left", example="–")
        self.note = QLineEdit(placeholderText="Add a note", maxLength=MAX_NOTE_LENGTH)
        self.note.setAccessibleName("Note")
        self._problem = label(kind="warning", wrap=True)
        self._reset = button("Go back to what the camera saw", None, self._go_back, "link")
        self.strangers = UnknownFaces(context)
        times = row(captioned("Arrived", self.arrived), captioned("Left", self.left), gap=6)
        self._editing = frame("", column(grid, times, self.note, self._problem, row(self._reset, None), gap=10))
        head = column(row(self._meeting, None), self._account, row(self._add_photo, None), gap=4)
        self.setLayout(column(head, self._editing, self.strangers, gap=12))
        for field in (self.arrived, self.left):
            field.editingFinished.connect(partial(self._time_typed, field))
        self.note.editingFinished.connect(self._note_typed)

    def show_cell(self, cell: Attendance, person: Row) -> None:
        if self.cell and (cell.person, cell.meeting.start) != (self.cell.person, self.cell.meeting.start):
            # What was being typed belongs to the cell that is left.
            self._note_typed()
            self._time_typed(self.arrived)
            self._time_typed(self.left)
            self._problem.clear()
        self.cell = cell
        meeting = cell.meeting
        set_caption(self._meeting, ", ".join(filter(None, (words.day_text(meeting.day), words.meeting_times(meeting)))))
        self._account.setText(_account(cell, person))
        self._add_photo.setVisible(not (person.who.recognisable or person.who.opted_out))
        self._editing.setVisible(not meeting.cancelled)
        for status, each in self._statuses.items():
            each.setChecked(status == cell.status)
        texts = (words.clock_text(cell.arrived), words.clock_text(cell.left), cell.note)
        for field, text in zip((self.arrived, self.left, self.note), texts, strict=True):
            if not field.isModified() and field.text() != text:
                field.setText(text)
        self._problem.setVisible(bool(self._problem.text()))
        self._reset.setVisible(cell.overruled)
        missed = cell.status in (Presence.ABSENT, Presence.UNKNOWN) and not person.who.opted_out
        self.strangers.setVisible(missed)
        if missed:
            self.strangers.show_meeting(meeting)

    def take_focus(self) -> None:
        self._statuses[Presence.PRESENT].setFocus()

    def _tick(self, **options: object) -> None:
        self._problem.clear()
        self.ticked.emit(self.cell, options)

    def _ask_for_photo(self) -> None:
        if self.cell:
            self.photo_wanted.emit(self.cell.name)

    def _go_back(self) -> None:
        self._tick(reset=True, note=self.note.text())

    def _note_typed(self) -> None:
        if self.note.isModified():
            self.note.setModified(False)
            self._tick(note=self.note.text())

    def _time_typed(self, field: ClockField) -> None:
        if not (field.isModified() and self.cell):
            return
        field.setModified(False)
        mark = self.cell.mark
        times = {"arrived": mark and mark.arrived, "left": mark and mark.left}
        try:
            times["arrived" if field is self.arrived else "left"] = field.clock
        except UsageError as error:
            self._problem.setText(str(error))
            self._problem.show()
            return
        self._tick(reset=True, note=self.note.text(), **times)


def _account(cell: Attendance, person: Row) -> str:
    meeting = cell.meeting
    if meeting.cancelled:
        return "This meeting was cancelled."
    if cell.first_seen and cell.last_seen:
        if not cell.timed:
            return "Seen in a recording whose time of day is not known."
        seen = f"Seen at {words.span_text(cell.first_seen, cell.last_seen).replace('–', ' and last at ')}."
        return f"{seen} It may have been a picture." if cell.doubted else seen
    if person.who.opted_out:
        return "FaceLens does not recognise this person, so tick them by hand."
    if not person.who.recognisable:
        return "There is no photo of this person, so FaceLens cannot recognise them."
    if meeting.upcoming:
        return "The meeting has not begun."
    return f"Not seen. {words.watching_text(meeting)}" if cell.expected else "Not expected, and not seen."
