"""What to evaluate, and how."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QLineEdit, QWidget

from facelens.errors import UsageError
from facelens.evaluation import protocols
from facelens.evaluation.configurations import swept
from facelens.evaluation.dataset import Dataset
from facelens.evaluation.occlusions import occlusions
from facelens.evaluation.results import Evaluation
from facelens.evaluation.splits import SplitPlan
from facelens.methods.registry import DEFAULT_METHOD, method_class, method_names
from facelens.methods.settings import Setting
from facelens.progress import Progress
from facelens.workflows.train import library_dataset
from facelens_ui.tabs.training.controls import folded, named
from facelens_ui.tabs.training.page import Bench
from facelens_ui.tabs.training.settings_form import Field, SettingsForm, fields_frame
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import button, column, frame, label, plain_tip, row, scrolling
from facelens_ui.widgets.pickers import pick_file

_PLAN = (
    Setting("per_person", "Photos enrolled", 3, "Of each person. The rest are the probes.", (1, 1000)),
    Setting("repeats", "Splits", 3, "Every method gets the same ones.", (1, 100)),
    Setting("strangers", "Strangers", 0, "People who are left out, and should stay unknown.", (0, 10_000)),
    Setting("seed", "Seed of the splits", 0, limits=(0, 2**31 - 1)),
)
_COVERS = {"sunglasses": "Sunglasses", "scarf": "Scarf", "mask": "Mask", "block": "Blocks of 10% to 50%"}


class EvaluatePanel(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.pairs: Path | None = None
        self.methods = {name: QCheckBox(method_class(name).title) for name in method_names()}
        remembered = str(bench.context.state.value("training/evaluated", f"{DEFAULT_METHOD} pca-scg")).split()
        lines = []
        for name, box in self.methods.items():
            box.setChecked(name in remembered)
            box.setToolTip(plain_tip(method_class(name).summary))
            box.toggled.connect(self._methods_changed)
            settings = button(f"Settings of {box.text()}", "tune", partial(self._edit, name), "quiet", show_text=False)
            settings.setEnabled(bool(method_class(name).options))
            settings.setStyleSheet("padding: 2px 6px")
            lines.append(row(box, None, settings))

        self.plan = {setting.key: Field(setting) for setting in _PLAN}
        self._plan_frame = fields_frame(*list(self.plan.values())[:-1])
        self._pairs_button = button("Use a pairs file…", "file-document-outline", self._choose_pairs)
        self.covers = {kind: QCheckBox(title) for kind, title in _COVERS.items()}
        self.sweep_key = named(QComboBox(), "Setting to sweep")
        self.sweep_values = named(QLineEdit(placeholderText="Values, such as 20, 50, 100"), "Values to try")
        self.sweep_key.activated.connect(self._suggest_values)
        more = column(
            *(label("Also cover the probes with", "heading"), *self.covers.values()),
            *(label("Sweep a setting", "heading"), self.sweep_key, self.sweep_values),
            *(label("Protocol", "heading"), fields_frame(self.plan["seed"])),
        )
        self.setLayout(
            column(
                *(label("Methods", "heading"), column(*lines, gap=0)),
                *(self._plan_frame, self._pairs_button, folded("Cover, sweep and seed", frame("", more))),
            )
        )
        self._methods_changed()

    def use_pairs(self, path: Path | None) -> None:
        self.pairs = path
        self._plan_frame.setVisible(path is None)
        text = f"Stop using {path.name[:18]}" if path else "Use a pairs file…"
        self._pairs_button.setText(f" {text.replace('&', '&&')}")
        self._pairs_button.setAccessibleName(text)

    def work(self) -> Callable[[Progress], Evaluation]:
        """The evaluation as it is set up now. Raises `UsageError` if it cannot be run."""
        workspace = self._bench.context.workspace
        folder = self._bench.folder
        pairs = self.pairs
        values = [value.strip() for value in self.sweep_values.text().split(",") if value.strip()]
        if (key := self.sweep_key.currentData()) and not values:
            raise UsageError(f"Give the values of {key} to try, with commas between them.")
        chosen = [self._bench.choice(name) for name in self._checked()]
        choices = swept(chosen, (key, values) if key else None)
        covers = occlusions(kind for kind, box in self.covers.items() if box.isChecked())
        plan = SplitPlan(*(int(field.value) for field in self.plan.values()))  # type: ignore[arg-type]

        def evaluate(progress: Progress) -> Evaluation:
            methods = [workspace.method(choice) for choice in choices]
            if pairs:
                dataset, listed = protocols.load_pairs(workspace.models, folder or pairs.parent, pairs)
                return protocols.evaluate_pairs(dataset, listed, methods, covers, progress)
            dataset = Dataset.from_folder(workspace.models, folder) if folder else library_dataset(workspace)
            return protocols.evaluate_splits(dataset, methods, plan, covers, workspace.risk, progress)

        return evaluate

    def _checked(self) -> list[str]:
        return [name for name, box in self.methods.items() if box.isChecked()]

    def _options(self) -> dict[str, Setting]:
        return {option.key: option for name in self._checked() for option in method_class(name).options}

    def _methods_changed(self) -> None:
        self._bench.context.state.setValue("training/evaluated", " ".join(self._checked()))
        earlier = self.sweep_key.currentData()
        self.sweep_key.clear()
        self.sweep_key.addItem("No sweep", "")
        for key, option in self._options().items():
            if not option.folder:
                self.sweep_key.addItem(option.title, key)
        self.sweep_key.setCurrentIndex(max(0, self.sweep_key.findData(earlier)))

    def _suggest_values(self) -> None:
        option = self._options().get(self.sweep_key.currentData())
        values = () if option is None else ("true", "false") if isinstance(option.default, bool) else option.choices
        self.sweep_values.setText(", ".join(values) or (str(option.default) if option else ""))

    def _choose_pairs(self) -> None:
        self.use_pairs(None if self.pairs else pick_file(self, "Choose a pairs file", "Pairs (*.txt *.csv);;All (*)"))

    def _edit(self, name: str) -> None:
        dialog = QDialog(self)
        form = SettingsForm(self._bench.choice(name))
        dialog.setWindowTitle(method_class(name).title)
        close = row(None, button("Close", on_click=dialog.reject))
        form.changed.connect(lambda: self._bench.choices.update({name: form.choice}))
        dialog.setLayout(column(scrolling(column(form, None)), close, margin=MARGIN))
        dialog.resize(350, 460)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
