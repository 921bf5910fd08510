"""The verdict on a pair or on a name, with its evidence."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QPointF, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from facelens.explanation.verdicts import Explanation, Subject
from facelens.methods.registry import MethodChoice
from facelens.workflows.compare import compare_faces
from facelens.workflows.explain import WhyQuestion, answer
from facelens_ui.context import AppContext
from facelens_ui.figures.comparison import save_report
from facelens_ui.figures.drawing import save_drawing
from facelens_ui.figures.explanation import ExplanationDrawing
from facelens_ui.figures.trained_explanation import explanation_drawing
from facelens_ui.tabs.matches.view import DrawingView
from facelens_ui.widgets.basics import column, frame, row
from facelens_ui.widgets.pickers import MethodPicker


class WhyPage(QWidget):
    """`controls` go in the tab's bar."""

    explained = Signal(object)
    failed = Signal(object)
    retried = Signal()
    """Another method is being asked."""

    exports = (("html", "Report as a web page"), ("png", "Picture as PNG"), ("svg", "Picture as SVG"))

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.explanation: Explanation | None = None
        self.question: WhyQuestion | None = None
        self.view = DrawingView("The verdict and its evidence")
        self.view.clicked.connect(self._click)
        self.against = QComboBox()
        self.against.setAccessibleName("Compare with")
        self.against.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.against.setMinimumContentsLength(13)
        self.against.activated.connect(lambda: self._compare_with(self.against.currentData()))
        self._pair: tuple[Subject, Subject] | None = None
        self.method = MethodPicker(context)
        self.method.activated.connect(self._change_method)
        self.controls = frame("", row(self.method, self.against))
        self.setLayout(column(self.view))
        self.setFocusProxy(self.view)

    def clear(self) -> None:
        self._context.jobs.silence(self, "explain")
        self.explanation = self.question = self._pair = None
        self.view.show_drawing(None)
        self.view.setAccessibleDescription("")
        self.against.clear()
        self.against.hide()

    def ask(self, question: WhyQuestion) -> None:
        workspace = self._context.workspace
        self.question = question
        self.method.choose(MethodChoice.of(question.method).key)
        self._run(lambda: answer(workspace, question))

    def compare(self, first: Subject, second: Subject) -> None:
        workspace = self._context.workspace
        method = self.method.method
        self._pair = first, second
        self._run(lambda: compare_faces(workspace, first, second, method, explain=True).explanation)

    def export(self, path: Path, kind: str) -> None:
        if self.explanation and self.view.drawing:
            if kind == "html":
                save_report(self.explanation, path)
            else:
                save_drawing(self.view.drawing, path)

    def _change_method(self) -> None:
        self.retried.emit()
        if self.question:
            self.ask(replace(self.question, method=self.method.method, features=None, taken=False, otherwise=""))
        elif self._pair:
            self.compare(*self._pair)

    def _fail(self, error: Exception) -> None:
        """What is on show stays, and so does the name of its method."""
        told = self.explanation
        method = MethodChoice(told.method.name, told.method.preset) if told else MethodChoice()
        self.method.choose(method.key)
        if told and self.question:
            self.question = replace(self.question, method=method)
        self.failed.emit(error)

    def _run(self, explain: Callable[[], Explanation | None]) -> None:
        def draw(_: object) -> ExplanationDrawing:
            explanation = explain()
            assert explanation is not None
            return explanation_drawing(explanation)

        self._context.jobs.run(self, draw, self._show, self._fail, "explain")

    def _show(self, drawing: ExplanationDrawing) -> None:
        self.explanation = told = drawing.explanation
        self.view.show_drawing(drawing)
        steps = [
            " ".join([f"{step.title}.", step.note, *(f"{each}: {step.reading(each)}." for each in step.shares)])
            for step in told.evidence.steps
        ]
        parts = steps or [f"{part.name.capitalize()}: {part.words}." for part in told.parts]
        self.view.setAccessibleDescription(" ".join([f"{told.headline}.", *told.sentences, *parts]))
        self.against.clear()
        for number, each in enumerate(told.nearest, 1):
            self.against.addItem(f"{each.name}, face {number}", each)
            if each is told.other:
                self.against.setCurrentIndex(number - 1)
        if told.runner_up:
            self.against.addItem(f"Runner-up: {told.runner_up.name}", told.runner_up)
        self.against.setVisible(self.against.count() > 1)
        self.explained.emit(told)

    def _click(self, point: QPointF) -> None:
        if isinstance(drawing := self.view.drawing, ExplanationDrawing) and (subject := drawing.subject_at(point)):
            self._compare_with(subject)

    def _compare_with(self, subject: Subject) -> None:
        if question := self.question:
            otherwise = question.otherwise if subject.name == question.name else ""
            self.ask(replace(question, name=subject.name, against=subject.id, otherwise=otherwise))
