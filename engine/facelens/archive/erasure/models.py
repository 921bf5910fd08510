"""Which trained models have learnt from a person."""

from pathlib import Path

import numpy as np

from facelens.archive.erasure.likeness import Likeness
from facelens.archive.index import FeatureIndex
from facelens.archive.saved_models import folder_samples
from facelens.errors import PhotoError
from facelens.library import trained_models
from facelens.library.erasure import their_faces
from facelens.library.people import all_names
from facelens.library.trained_models import StoredModel
from facelens.names import spelling
from facelens.progress import Progress


def models_with(index: FeatureIndex, person: int, likeness: Likeness | None, progress: Progress) -> list[StoredModel]:
    """Where nothing can tell whether a model met the person in a folder, it is taken that it did."""
    with index.library.read() as db:
        models = trained_models.list_models(db)
        in_library = trained_models.models_trained_on(db, person)
        spelt = spelling(all_names(db, person))
        has_faces = bool(their_faces(db, person))

    def met_in_folder(model: StoredModel) -> bool:
        try:
            return not likeness or likeness.is_among(_samples(index, model, progress))
        except PhotoError:
            return True

    return [
        model
        for model in models
        if model.id in in_library
        or any(map(spelt.fullmatch, model.names))
        or (has_faces and _folders(model) and met_in_folder(model))
    ]


def _folders(model: StoredModel) -> list[Path]:
    return [Path(each) for each in (model.folder, model.recipe["settings"].get("pretrain")) if each]


def _samples(index: FeatureIndex, model: StoredModel, progress: Progress) -> np.ndarray:
    """The templates that were kept, or else those of its folders, if its own has lost none of them."""
    from facelens.evaluation.dataset import Dataset

    with index.library.read() as db:
        kept = trained_models.load_samples(db, model.id, index.method().feature_key)
    if kept is not None:
        return kept
    datasets = [Dataset.from_folder(index.models, folder, frames=False) for folder in _folders(model)]
    samples = [folder_samples(index.default_method(), dataset, progress) for dataset in datasets]
    if model.folder and (len(samples[0]) < model.recipe["faces"] or len(set(datasets[0].names)) < len(model.names)):
        raise PhotoError(f"{model.folder} has lost photos.")
    return np.concatenate(samples)
