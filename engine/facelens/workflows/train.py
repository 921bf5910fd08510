"""Training a method on the library or on a folder of people, and the models that come of it."""

import time
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from facelens.archive.saved_models import choice_of, folder_samples, mismatch
from facelens.errors import LibraryError, ModelError, UsageError
from facelens.evaluation.dataset import Dataset, Item
from facelens.library import trained_models as store
from facelens.library.faces import enrolled_faces
from facelens.methods.base import Features, Method
from facelens.methods.recognizer import Recognizer
from facelens.methods.registry import DEFAULT_PRESET, MethodChoice, method_class, method_names
from facelens.methods.trained.advice import Advice, advice_on
from facelens.methods.trained.face_space import sample_of
from facelens.methods.trained.method import LEAST_LIKENESS_TO_NAME, TrainedModel, read_all
from facelens.methods.trained.outlook import Outlook
from facelens.names import clean_name
from facelens.progress import Insight, Progress, Step, silent
from facelens.workflows.workspace import Workspace


@dataclass(frozen=True)
class Training:
    """`curves` are the steps that carried values, and `notes` what the user should know of the data.

    `fit` is the share of its own faces that the classifier alone ranks first. A run that has not `learnt` is not
    `saved` over a model that has.
    """

    method: Method
    seconds: float
    people: int
    faces: int
    curves: list[Step] = field(repr=False)
    insights: list[Insight] = field(repr=False)
    notes: list[str]
    fit: float
    learnt: bool
    saved: bool
    outlook: Outlook | None

    @property
    def choice(self) -> MethodChoice:
        """What finds this model again."""
        return MethodChoice(self.method.name, self.method.preset)

    def as_json(self) -> dict[str, Any]:
        counts = {"people": self.people, "faces": self.faces, "notes": self.notes}
        counts |= {"training_rank1": self.fit, "learnt": self.learnt, "saved": self.saved} | _outlook_json(self.outlook)
        recipe = {"preset": self.method.preset or "default", "settings": self.method.settings, "seed": self.method.seed}
        return {"method": self.method.name, "seconds": round(self.seconds, 3)} | counts | recipe


def _outlook_json(outlook: Outlook | None) -> dict[str, Any]:
    return {"expected_named": outlook and outlook.named, "expected_rank1": outlook and outlook.first}


def trainable_methods() -> list[str]:
    return [name for name in method_names() if method_class(name).trained]


def require_trainable(name: str) -> None:
    if not method_class(name).trained:
        raise UsageError(f"{name} needs no training. These do: {', '.join(trainable_methods())}.")


def advise(workspace: Workspace, choice: str | MethodChoice, folder: Path | None = None) -> Advice:
    """Whether the library or a folder of people suits a method, judged without reading a photo."""
    dataset = Dataset.from_folder(workspace.models, folder) if folder else library_dataset(workspace)
    return advice_on(workspace.method(choice), dataset.names)


def train(
    workspace: Workspace, choice: str | MethodChoice, folder: str | Path | None = None, progress: Progress = silent
) -> Training:
    """Train on the library, or on a folder with a sub-folder per person, and keep the model for `identify`."""
    started = time.perf_counter()
    method = workspace.method(choice)
    require_trainable(method.name)
    source = Path(folder).expanduser().absolute() if folder else None
    epoch = workspace.library.state().epoch
    data = _folder_faces(workspace, method, source, progress) if source else _library_faces(workspace, method, progress)
    advice = advice_on(method, data.names)
    advice.require_suitable()

    curves: list[Step] = []

    def record(step: Step) -> None:
        if step.values:
            curves.append(step)
        progress(step)

    recognizer = Recognizer.fit(method, data.features, data.names, workspace.risk, record)
    assert isinstance(recognizer.model, TrainedModel)
    classifier = recognizer.model.classifier
    rows = sample_of(len(data.names)).tolist()
    firsts = read_all(classifier, [data.features[row] for row in rows], progress).votes.argmax(axis=1)
    fit = float(np.mean([recognizer.names[first] == data.names[row] for first, row in zip(firsts, rows, strict=True)]))
    # Nearer to perfect than to chance.
    learnt = fit > (1 + 1 / advice.people) / 2
    outlook = Outlook.of(recognizer)
    if saved := learnt or not _has_good_model(workspace, method):
        data = _with_pretraining(workspace, method, data, progress)
        progress(Step("Saving"))
        _save(workspace, recognizer, data, source, epoch, {"learnt": learnt, "outlook": outlook and asdict(outlook)})
    notes = data.notes + ([advice.caution] if advice.caution else [])
    if not learnt:
        outcome = "Its scores come from likeness alone." if saved else "The earlier model was kept."
        notes.append(f"The classifier has not learnt: it gets {fit:.0%} of its own training faces right. {outcome}")
    insights = classifier.insights() + [step.insight for step in curves[-1:] if step.insight]
    seconds = time.perf_counter() - started
    return Training(method, seconds, advice.people, advice.faces, curves, insights, notes, fit, learnt, saved, outlook)


def library_dataset(workspace: Workspace) -> Dataset:
    """The enrolled faces, to evaluate on."""

    def item(face: int, name: str) -> Item:
        return Item(Path(f"face {face}"), name, lambda: workspace.index.faces([face]).get(face))

    with workspace.library.read() as db:
        items = [item(face.id, face.name) for face in enrolled_faces(db)]
    return Dataset(workspace.models, items, "the library")


@dataclass(frozen=True)
class _Faces:
    """`owners` gives the id and name of each library face's person, by the face's id."""

    features: list[Features]
    names: list[str]
    owners: dict[int, tuple[int, str]]
    notes: list[str]
    samples: np.ndarray | None = None
    """The templates of the faces that came from folders."""


def _library_faces(workspace: Workspace, method: Method, progress: Progress) -> _Faces:
    with workspace.library.read() as db:
        owners = {face.id: (face.person, face.name) for face in enrolled_faces(db)}
    advice_on(method, [name for _, name in owners.values()]).require_suitable()
    gallery = workspace.index.gallery(method, progress)
    features = {face: each for face, each in zip(gallery.ids, gallery.features, strict=True) if face in owners}
    owners = {face: owners[face] for face in features}
    return _Faces(list(features.values()), [name for _, name in owners.values()], owners, [])


def _folder_faces(workspace: Workspace, method: Method, folder: Path, progress: Progress) -> _Faces:
    # Faces are found as `identify` will find them, even for a method that is evaluated on whole frames.
    dataset = Dataset.from_folder(workspace.models, folder, frames=False)
    advice_on(method, list(map(clean_name, dataset.names))).require_suitable()
    dataset.describe([method, workspace.method()], progress=progress)
    samples = folder_samples(workspace.index.default_method(), dataset, progress)
    found = dataset.found(method, range(len(dataset.items)))
    # A copy would count twice, and could be on both sides of the validation.
    distinct = {(dataset.digests[index], clean_name(dataset.items[index].name)): each for index, each in found.items()}
    notes = [f"{dataset.items[index].path} was left out: {why}" for index, why in sorted(dataset.problems.items())]
    return _Faces(list(distinct.values()), [name for _, name in distinct], {}, notes, samples)


def _with_pretraining(workspace: Workspace, method: Method, data: _Faces, progress: Progress) -> _Faces:
    """An erasure must also find a model that met the person only in a folder that its settings name."""
    samples = [] if data.samples is None else [data.samples]
    for folder in method.learning_folders:
        dataset = Dataset.from_folder(workspace.models, folder, frames=False)
        samples.append(folder_samples(workspace.index.default_method(), dataset, progress))
    return replace(data, samples=np.concatenate(samples)) if samples else data


def _has_good_model(workspace: Workspace, method: Method) -> bool:
    with workspace.library.read() as db:
        own = [
            each
            for each in store.list_models(db)
            if (each.method, each.preset) == (method.name, method.preset or DEFAULT_PRESET)
        ]
    return any(each.recipe.get("learnt", True) and not mismatch(workspace.index.method, each) for each in own)


def _save(
    workspace: Workspace, recognizer: Recognizer, data: _Faces, folder: Path | None, epoch: int, outcome: dict[str, Any]
) -> None:
    method = recognizer.method
    assert recognizer.model is not None
    recipe = {
        "preset": method.preset,
        "settings": method.settings,
        "seed": method.seed,
        "features": method.feature_key,
        "faces": len(data.names),
        **outcome,
        "trained": datetime.now().isoformat(timespec="seconds"),
    }
    ids = {name: person for person, name in data.owners.values()}
    faces = {face: person for face, (person, _) in data.owners.items()}
    with workspace.library.write() as db:
        if faces and not store.still_there(db, epoch, faces):
            raise LibraryError("Someone was removed from the library during training, so the model was not kept.")
        people = [ids.get(name, name) for name in recognizer.names]
        model = store.save_model(db, method.name, recipe, recognizer.model.arrays(), people, faces, folder)
        if data.samples is not None:
            store.save_samples(db, model, workspace.method().feature_key, data.samples)


@dataclass(frozen=True)
class SavedModel:
    """`train(workspace, choice, folder)` makes it again. `outdated` says why that is needed, if it is."""

    choice: MethodChoice
    folder: Path | None
    people: int
    faces: int
    trained: datetime
    outdated: str | None
    outlook: Outlook | None

    def as_json(self) -> dict[str, Any]:
        recipe = {"preset": self.choice.preset or "default", "settings": self.choice.settings, "seed": self.choice.seed}
        data = {"folder": self.folder and str(self.folder), "people": self.people, "faces": self.faces}
        data |= _outlook_json(self.outlook)
        return (
            {"method": self.choice.name, "trained": self.trained.isoformat(), "outdated": self.outdated} | data | recipe
        )


def saved_models(workspace: Workspace) -> list[SavedModel]:
    with workspace.library.read() as db:
        models = store.list_models(db)
    return [
        SavedModel(
            choice_of(each),
            each.folder,
            len(each.names),
            each.recipe["faces"],
            datetime.fromisoformat(each.recipe["trained"]),
            mismatch(workspace.index.method, each) or _outdated(each),
            Outlook(**outlook) if (outlook := each.recipe.get("outlook")) else None,
        )
        for each in models
    ]


def _outdated(model: store.StoredModel) -> str | None:
    settings = model.recipe["settings"]
    # Such models of 0.2.0 and before, which have no outlook, still answer as they did.
    if "outlook" not in model.recipe and settings["rehearsals"] and settings["likeness"] < LEAST_LIKENESS_TO_NAME:
        return "It can give names to many strangers. Train it again, and it will only guess."
    return "The library has changed since it was trained." if model.stale else None


def delete_model(workspace: Workspace, method: str, preset: str | None = None) -> None:
    """Without a preset, every model of the method goes."""
    with workspace.library.read() as db:
        if store.model_id(db, method, preset) is None:
            raise ModelError(f"{method} has no trained model" + (f" of the preset “{preset}”." if preset else "."))
    with workspace.library.write() as db:
        store.delete_models(db, method, preset)
    workspace.index.clear()
