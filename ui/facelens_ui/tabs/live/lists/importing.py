"""Bringing members and their photos into a list, with the questions that this raises."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from facelens.workflows.enroll import enroll
from facelens.workflows.members import holds_photos, import_members
from facelens.workflows.records import Enrolment, FileChoices, MembersImport, NameQuestion
from facelens_ui.context import AppContext
from facelens_ui.phrases import count, faceless
from facelens_ui.tabs.live.lists.import_dialog import ImportDialog
from facelens_ui.widgets.basics import column
from facelens_ui.widgets.feedback import JobBar, Notice
from facelens_ui.widgets.pickers import pick_photos

_MOST_PROBLEMS = 5


class Importing(QWidget):
    """A strip that shows the progress, the questions and the outcome."""

    photos_wanted = Signal()

    def __init__(self, context: AppContext, notice: Notice) -> None:
        super().__init__()
        self._context = context
        self._notice = notice
        self._progress = JobBar(300)
        self.setLayout(column(self._progress))

    def take_in(self, path: Path, title: str) -> None:
        if holds_photos(path):
            self._run(path, title, FileChoices(), {})
        else:
            dialog = ImportDialog(self._context, path, title, self)
            dialog.agreed.connect(lambda choices: self._run(path, title, choices, {}))
            dialog.open()

    def add_photos(self, name: str) -> None:
        def added(outcomes: list[Enrolment]) -> None:
            if problems := [f"{each.path.name}: {each.error}" for each in outcomes if each.error]:
                self._notice.warn(" ".join(problems[:_MOST_PROBLEMS]))
            else:
                self._context.edited.emit(f"Add {count(len(outcomes), 'photo')} of {name}")

        if paths := pick_photos(self, "Choose a photo of this member"):
            self._context.edit(self, lambda workspace: enroll(workspace, paths, name), added, self._notice.show_error)

    def _run(self, path: Path, title: str, choices: FileChoices, answers: dict[str, str]) -> None:
        def imported(found: MembersImport) -> None:
            if found.questions:
                ask(found.questions)
                return
            remarks = [f"{count(len(found.members), 'member')} imported.", faceless(found.faceless)]
            say = self._notice.warn if found.problems else self._notice.inform
            offers = [("Import photos…", self.photos_wanted.emit)] if found.faceless else []
            say(" ".join(filter(None, [*remarks, *found.problems[:_MOST_PROBLEMS]])), *offers)

        def ask(questions: list[NameQuestion]) -> None:
            question, *others = questions

            def answer(name: str) -> None:
                answers[question.name] = name
                if others:
                    ask(others)
                else:
                    self._run(path, title, choices, answers)

            if known := question.known:
                offers = (("One person", known), (f"Add as “{question.other}”", question.other))
            else:
                offers = (("Leave them out", ""), ("Add them again", question.other))
            self._notice.warn(question.text, *((text, partial(answer, name)) for text, name in offers))

        self._notice.hide()
        workspace = self._context.workspace
        job = self._context.jobs.run(
            self,
            lambda progress: import_members(workspace, title, path, choices, progress, answers),
            imported,
            self._notice.show_error,
        )
        job.ended.connect(self._context.library_edited)
        self._progress.follow(job)
