"""The trained models that the library keeps."""

from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from facelens.errors import ModelError, UsageError
from facelens.library import trained_models as store
from facelens.methods.base import Method
from facelens.methods.recognizer import Recognizer
from facelens.workflows.workspace import MethodChoice, Workspace


@dataclass(frozen=True)
class SavedModel:
    """`train(workspace, choice, folder)` makes it again. `outdated` says why that is needed, if it is."""

    choice: MethodChoice
    folder: Path | None
    people: int
    faces: int
    trained: datetime
    outdated: str | None

    def as_json(self) -> dict[str, Any]:
        recipe = {"preset": self.choice.preset or "default", "settings": self.choice.settings, "seed": self.choice.seed}
        data = {"folder": self.folder and str(self.folder), "people": self.people, "faces": self.faces}
        return (
            {"method": self.choice.name, "trained": self.trained.isoformat(), "outdated": self.outdated} | data | recipe
        )


def trained_recognizer(workspace: Workspace, method: Method, given: Container[str]) -> Recognizer:
    """The saved model of `method`, with its people's names of today. `given` are the settings that were asked for."""
    state = workspace.library.state()
    with workspace.library.read() as db:
        key = (state, store.model_id(db, method.name), workspace.risk)
    cached_key, recognizer = workspace.cache.get(("trained", method.name), (None, None))
    if cached_key != key:
        # First, so that a model that was erased does not linger in memory.
        workspace.cache.pop(("trained", method.name), None)
        recognizer = _load(workspace, method.name)
        workspace.cache["trained", method.name] = (key, recognizer)
    _refuse_other_settings(method, given, recognizer.method)
    return recognizer


def saved_models(workspace: Workspace) -> list[SavedModel]:
    with workspace.library.read() as db:
        models = store.list_models(db)
    return [
        SavedModel(
            _choice(each),
            each.folder,
            len(each.names),
            each.recipe["faces"],
            datetime.fromisoformat(each.recipe["trained"]),
            _mismatch(workspace, each) or ("The library has changed since it was trained." if each.stale else None),
        )
        for each in models
    ]


def delete_model(workspace: Workspace, method: str) -> None:
    with workspace.library.read() as db:
        if store.model_id(db, method) is None:
            raise ModelError(f"{method} has no trained model.")
    with workspace.library.write() as db:
        store.delete_model(db, method)
    workspace.cache.pop(("trained", method), None)


def _load(workspace: Workspace, name: str) -> Recognizer:
    with workspace.library.read() as db:
        stored = next((each for each in store.list_models(db) if each.method == name), None)
        if stored is None:
            raise ModelError(
                f"{name} has no trained model. Train it in the Training tab, or with “facelens train {name}”."
            )
        arrays = store.load_arrays(db, stored.id)
    if problem := _mismatch(workspace, stored):
        raise ModelError(f"The {name} model cannot be used. {problem} Train it again.")
    method = workspace.method(_choice(stored))
    return Recognizer(method, method.restore(arrays), stored.names, workspace.risk)


def _choice(stored: store.StoredModel) -> MethodChoice:
    return MethodChoice(stored.method, stored.recipe["preset"], stored.recipe["settings"], stored.recipe["seed"])


def _mismatch(workspace: Workspace, stored: store.StoredModel) -> str | None:
    try:
        features = workspace.method(_choice(stored)).enrolled_key
    except UsageError:
        return "It was trained with settings of another version of FaceLens."
    if features != stored.recipe["features"]:
        return "It was trained with another detector or embedder, or by another version of FaceLens."
    return None if all(stored.names) else "Someone whom it learnt is no longer in the library."


def _refuse_other_settings(wanted: Method, given: Container[str], trained: Method) -> None:
    """Settings take effect in training, so asking for others afterwards must not pass unnoticed."""
    usual = wanted.resolve(None, {})
    for key, value in wanted.settings.items():
        if (key in given or value != usual[key]) and value != trained.settings[key]:
            raise ModelError(
                f"The {wanted.name} model was trained with {key}={trained.settings[key]}. "
                f"To use {key}={value}, train it with that."
            )
