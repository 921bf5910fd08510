"""One meeting: how it came about, its outages, and what can be done to it as a whole."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from facelens.workflows.records import Attendance, Basis, Meeting, Presence
from facelens.workflows.register import tick
from facelens.workflows.timetables import cancel_meetings, restore_meetings
from facelens_ui.sheets import words
from facelens_ui.widgets.basics import button, column, label, set_caption

_ORIGINS = {
    Basis.PLANNED: "",
    Basis.INFERRED: "It counts as a meeting because a fair part of the list came, or because you ticked a member.",
    Basis.NONE: "This was no meeting, so nobody was expected.",
}


class MeetingCard(QWidget):
    change_wanted = Signal(object)
    """A function that takes the workspace, and returns the title of its edit."""

    def __init__(self) -> None:
        super().__init__()
        self._meeting: Meeting | None = None
        self._unknown: list[int] = []
        self._counts = label(wrap=True)
        self._origin = label(kind="muted", wrap=True)
        self._outages = label(kind="warning", wrap=True)
        self._all_present = button("Mark the unknown as present", "check", partial(self._settle, Presence.PRESENT))
        self._all_absent = button("Mark the unknown as absent", "close", partial(self._settle, Presence.ABSENT))
        self._cancel = button("Cancel this meeting", None, self._cancel_or_restore)
        texts = (self._counts, self._origin, self._outages)
        self.setLayout(column(*texts, self._all_present, self._all_absent, self._cancel, gap=10))

    def show_meeting(self, meeting: Meeting, cells: Sequence[Attendance]) -> None:
        self._meeting = meeting
        self._unknown = [cell.person for cell in cells if cell.status is Presence.UNKNOWN]
        counts = Counter(cell.status for cell in cells)
        tally = " · ".join(f"{counts[status]:,} {status}" for status in Presence if counts[status])
        when = " · ".join(filter(None, (meeting.title, words.meeting_times(meeting))))
        self._counts.setText("\n".join(filter(None, (when, tally))))
        self._origin.setText(
            "It was cancelled, so it does not count." if meeting.cancelled else _ORIGINS[meeting.basis]
        )
        self._outages.setText(words.watching_text(meeting))
        for text in (self._origin, self._outages):
            text.setVisible(bool(text.text()))
        for each in (self._all_present, self._all_absent):
            each.setVisible(bool(self._unknown))
        set_caption(self._cancel, "Restore this meeting" if meeting.cancelled else "Cancel this meeting")
        self._cancel.setVisible(bool(meeting.title) and meeting.basis is not Basis.NONE)

    def take_focus(self) -> None:
        (self._all_present if self._unknown else self._cancel).setFocus()

    def _settle(self, status: Presence) -> None:
        if meeting := self._meeting:
            where = {"members": meeting.title, "at": meeting.starts}
            self.change_wanted.emit(partial(tick, name=self._unknown, day=meeting.day, status=status, **where))  # type: ignore[arg-type]

    def _cancel_or_restore(self) -> None:
        if (meeting := self._meeting) and meeting.title:
            verb: Callable[..., str] = restore_meetings if meeting.cancelled else cancel_meetings
            self.change_wanted.emit(partial(verb, title=meeting.title, day=meeting.day, at=meeting.starts))
