"""A stored model as a recognizer again."""

from collections.abc import Callable, Container
from typing import TYPE_CHECKING

import numpy as np

from facelens.errors import ModelError, UsageError
from facelens.library import trained_models as store
from facelens.library.database import Library
from facelens.methods.base import Method
from facelens.methods.embedding import Embedding
from facelens.methods.recognizer import Recognizer
from facelens.methods.registry import MethodChoice
from facelens.progress import Progress

if TYPE_CHECKING:
    from facelens.evaluation.dataset import Dataset

Builder = Callable[[MethodChoice], Method]


def load_recognizer(library: Library, build: Builder, wanted: Method, risk: float) -> Recognizer:
    name = wanted.name
    with library.read() as db:
        model = store.model_id(db, name, wanted.preset)
        stored = next((each for each in store.list_models(db) if each.id == model), None)
        if stored is None:
            chosen = f"{name} --preset {wanted.preset}" if wanted.preset else name
            raise ModelError(
                f"{chosen} has no trained model. Train it in the Training tab, or with “facelens train {chosen}”."
            )
        arrays = store.load_arrays(db, stored.id)
    if problem := mismatch(build, stored):
        raise ModelError(f"The {name} model cannot be used. {problem} Train it again.")
    method = build(choice_of(stored))
    return Recognizer(method, method.restore(arrays), stored.names, risk, stored.people)


def choice_of(stored: store.StoredModel) -> MethodChoice:
    return MethodChoice(stored.method, stored.recipe["preset"], stored.recipe["settings"], stored.recipe["seed"])


def mismatch(build: Builder, stored: store.StoredModel) -> str | None:
    try:
        features = build(choice_of(stored)).feature_key
    except UsageError:
        return "It was trained with settings of another version of FaceLens."
    if features != stored.recipe["features"]:
        return "It was trained with another detector or embedder, or by another version of FaceLens."
    return None if all(stored.names) else "Someone whom it learnt is no longer in the library."


def refuse_other_settings(wanted: Method, given: Container[str], trained: Method) -> None:
    """Settings take effect in training, so asking for others afterwards must not pass unnoticed."""
    for key, value in wanted.settings.items():
        if key in given and value != trained.settings[key]:
            raise ModelError(
                f"The {wanted.name} model was trained with {key}={trained.settings[key]}. "
                f"To use {key}={value}, train it with that."
            )


def folder_samples(method: Embedding, dataset: "Dataset", progress: Progress) -> np.ndarray:
    """The template of each face that a model learnt from a folder, by which an erasure finds the model."""
    dataset.describe([method], progress=progress)
    return method.scorer.templates([each.features for each in dataset.described(method) if each.features])
