"""Choosing a method, training it and watching the error fall."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QMenu, QPushButton

from facelens.methods.registry import DEFAULT_PRESET, MethodChoice, method_class
from facelens.methods.trained.advice import Advice
from facelens.workflows.train import SavedModel, Training, advise, delete_model, saved_models, train, trainable_methods
from facelens_ui.exports import write_csv
from facelens_ui.figures.chart_view import save_charts
from facelens_ui.figures.curves import curve_charts
from facelens_ui.phrases import count, explain
from facelens_ui.tabs.training.controls import named
from facelens_ui.tabs.training.curves_view import CurvesView
from facelens_ui.tabs.training.model_list import ModelList
from facelens_ui.tabs.training.page import Bench, Page
from facelens_ui.tabs.training.settings_form import SettingsForm
from facelens_ui.widgets.basics import button, column, label
from facelens_ui.widgets.feedback import EmptyState, confirm


class TrainPage(Page):
    def __init__(self, bench: Bench, *offers: QPushButton) -> None:
        super().__init__(bench)
        self.curves = CurvesView()
        self.models = ModelList()
        self.method = named(QComboBox(), "Method")
        for name in trainable_methods():
            self.method.addItem(method_class(name).title, name)
        self.method.setCurrentIndex(max(0, self.method.findData(bench.context.state.value("training/method"))))
        self._summary = label(kind="muted", wrap=True)
        self._form = SettingsForm(bench.choice(self.method.currentData()))
        self._form.changed.connect(self._settings_changed)
        self._form_place = column(self._form)
        self._data = label(kind="muted", wrap=True)
        self._warning = label(kind="warning", wrap=True)
        self._train = button("Train", "play", self.start, "primary", "Ctrl+Return")

        words = (
            "Pick a method on the right and press Train to watch its error fall. It learns from your library, or from "
            "any folder with a sub-folder for each person. Identify and Live can then use it."
        )
        self.stage.addWidget(EmptyState("chart-line", "Teach a method your people", words, *offers))
        self.stage.addWidget(self.curves)
        self.lay_out(
            [label("Method", "heading"), self.method, self._summary, self._form_place, self.models],
            [self._data, self._warning, self._train],
        )

        self.method.currentIndexChanged.connect(self.refresh)
        self.models.retrain.connect(lambda model: self._run(model.choice, model.folder))
        self.models.delete.connect(self._delete)

    def refresh(self) -> None:
        name = self.method.currentData()
        context = self.bench.context
        context.state.setValue("training/method", name)
        self._summary.setText(method_class(name).summary)
        if self._form.choice != self.bench.choice(name):
            old = self._form
            self._form = SettingsForm(self.bench.choice(name))
            self._form_place.replaceWidget(old, self._form)
            old.hide()
            old.deleteLater()
            self._form.changed.connect(self._settings_changed)
        self._ask_advice()
        workspace = context.workspace
        context.jobs.run(self, lambda _: saved_models(workspace), self.models.show_models, lambda _: None, "models")

    def forget_faces(self) -> None:
        self.curves.show_insights([])

    def start(self) -> None:
        self._run(self._form.choice, self.bench.folder)

    def fill_exports(self, menu: QMenu) -> None:
        runs = [run for run in self.curves.runs if run.axes]

        def plot(path: Path) -> None:
            save_charts(path, *curve_charts(runs))

        def table(path: Path) -> None:
            write_csv(path, ["run", "curve", "step", "value", "unit"], [line for run in runs for line in run.rows()])

        menu.addAction("Curves as a &picture…", lambda: self.export("curves.png", "Pictures (*.png *.svg)", plot))
        menu.addAction("Curves as &CSV…", lambda: self.export("curves.csv", "CSV (*.csv)", table))
        menu.addSeparator()
        menu.addAction("Clear &earlier runs", self.curves.drop_earlier)
        for action in menu.actions():
            action.setEnabled(bool(runs))

    def _settings_changed(self) -> None:
        choice = self._form.choice
        self.bench.choices[choice.name] = choice
        self._ask_advice()

    def _ask_advice(self) -> None:
        workspace = self.bench.context.workspace
        choice = self._form.choice
        folder = self.bench.folder
        self.bench.context.jobs.run(
            self, lambda _: advise(workspace, choice, folder), self._advise, self._cannot_advise, "advice"
        )

    def _advise(self, advice: Advice) -> None:
        amount = f"{count(advice.faces, 'face')} of {count(advice.people, 'person', 'people')}"
        if advice.faces:
            self._say(amount, advice.objection or advice.caution, not advice.objection)
        else:
            self._say("", "The library is empty. Add people in Gallery, or choose a folder.", False)

    def _cannot_advise(self, error: Exception) -> None:
        self._say("", explain(error), False)

    def _say(self, data: str, warning: str | None, suitable: bool) -> None:
        for widget, text in ((self._data, data), (self._warning, warning)):
            widget.setText(text or "")
            widget.setVisible(bool(text))
        self._train.setEnabled(suitable)

    def _run(self, choice: MethodChoice, folder: Path | None) -> None:
        bench = self.bench
        workspace = self.bench.context.workspace
        if not bench.free():
            return
        details = ", ".join(
            filter(None, [choice.preset, *(f"{key}={value}" for key, value in choice.settings.items())])
        )
        self.stage.setCurrentWidget(self.curves)
        self.curves.begin(method_class(choice.name).title + (f" ({details})" if details else ""))
        job = bench.context.jobs.run(
            self, lambda progress: train(workspace, choice, folder, progress), self._finish, bench.notice.show_error
        )
        job.progressed.connect(self.curves.add)
        bench.bar.follow(job)

    def _finish(self, training: Training) -> None:
        self.curves.show_insights(training.insights)
        context = self.bench.context
        if not training.learnt:
            self.bench.notice.warn(f"{training.notes[-1]} Train for longer, or go back to the default settings.")
            context.library_edited()
            return
        parts = [f"{training.choice.title} was trained in {training.seconds:.1f} s."]
        parts += [training.outlook.words] if training.outlook else []
        parts += training.notes[-1:]
        parts += [f"And {len(training.notes) - 1} more."] if len(training.notes) > 1 else []
        self.bench.notice.inform(
            " ".join(parts), ("Open Identify", lambda: context.identify_with.emit(training.choice.key))
        )
        context.library_edited()

    def _delete(self, model: SavedModel) -> None:
        name = model.choice.name
        preset = model.choice.preset or DEFAULT_PRESET
        words = f"Delete the trained {model.choice.title} model? No photo or person is deleted."
        if confirm(self, "Delete model", words, "Delete"):
            self.bench.context.edit(
                self, lambda each: delete_model(each, name, preset), on_error=self.bench.notice.show_error
            )
