"""Getting weights, choosing among them, and measuring them on the user's own faces."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facelens.compute.catalogue import KnownModel, known_models, recognise
from facelens.compute.download import download_models, missing_models
from facelens.compute.folders import downloaded_models
from facelens.compute.model_files import CHOICE_FILE
from facelens.compute.other_programs import found_models
from facelens.compute.parallel import batches
from facelens.errors import LibraryError, ModelError
from facelens.files import atomic_path
from facelens.library.suggestions import stranger_scores
from facelens.methods.recognizer import Recognizer
from facelens.progress import Progress, Step, silent
from facelens.workflows.workspace import Workspace

_FOLDS = 5
_MOST_PROBES_PER_FOLD = 600


@dataclass(frozen=True)
class ModelOffer:
    """`path` is a copy on this computer, in the folder of another `program` or else in FaceLens's own."""

    model: KnownModel
    in_use: bool
    path: Path | None = None
    program: str | None = None


@dataclass(frozen=True)
class OwnCheck:
    """Of so many `faces` of so many `people`, how many were `named`, `misnamed`, and named when theirs was left out."""

    faces: int
    people: int
    named: int
    misnamed: int
    strangers_named: int


def model_offers(workspace: Workspace) -> list[ModelOffer]:
    """Every known model. Looking copies nothing and changes nothing."""
    files = workspace.models.files
    own = downloaded_models()
    used = {file.digest: file.path for file in (files.detector, files.embedder) if file}
    lacking = missing_models(own, known_models())
    elsewhere = {each.model.file: each for each in found_models()}
    offers = []
    for model in known_models():
        if model.sha256 in used or model not in lacking:
            offers.append(ModelOffer(model, model.sha256 in used, used.get(model.sha256, own / model.file)))
        elif found := elsewhere.get(model.file):
            offers.append(ModelOffer(model, False, found.path, found.program))
        else:
            offers.append(ModelOffer(model, False))
    return offers


def identify_weights(path: Path) -> KnownModel:
    if (model := recognise(path)) is None:
        raise ModelError(
            f"{path.name} is none of the models that FaceLens knows, or it is cut off: its hash differs. "
            "Other weights go in a models folder of your own, with a description."
        )
    return model


def use_weights(paths: Sequence[Path], folder: Path | None = None) -> list[KnownModel]:
    """Copy known weights into FaceLens's own folder, and choose the embedder among them. The originals stay."""
    folder = folder or downloaded_models()
    models = list(map(identify_weights, paths))
    folder.mkdir(parents=True, exist_ok=True)
    for path, model in zip(paths, models, strict=True):
        if missing_models(folder, [model]):
            with atomic_path(folder / model.file) as scratch:
                shutil.copyfile(path, scratch)
        if model.feed:
            with atomic_path(folder / CHOICE_FILE) as scratch:
                scratch.write_text(model.file, "utf-8")
    return models


def take_up(offers: Sequence[ModelOffer], chosen: ModelOffer, progress: Progress = silent) -> None:
    """Use that model, downloading it if need be, and with it the detector if that is on this computer."""
    if chosen.path is None:
        download_models(downloaded_models(), progress, [chosen.model])
    detectors = [offer.path for offer in offers if offer.path and not offer.model.feed]
    use_weights([*detectors, chosen.path or downloaded_models() / chosen.model.file])


def check_on_own_faces(workspace: Workspace, progress: Progress = silent) -> OwnCheck:
    """Hide a fifth of the named faces at a time, and see which names the rest gives them."""
    method = workspace.method()
    gallery = workspace.index.gallery(method, progress)
    with workspace.library.read() as db:
        strangers = stranger_scores(db, method.feature_key)
    counts = Counter(gallery.names)
    seen = Counter[str]()
    folds = []
    for name in gallery.names:
        folds.append(seen[name] % _FOLDS if counts[name] > 1 else -1)
        seen[name] += 1
    if max(folds, default=-1) < 0:
        raise LibraryError("The check needs someone with at least two named faces.")
    tally = Counter[str]()
    people = set[str]()
    for fold in range(max(folds) + 1):
        progress(Step("Checking", fold, max(folds) + 1))
        kept, hidden = (np.flatnonzero(np.equal(folds, fold) == wanted).tolist() for wanted in (False, True))
        features = [gallery.features[row] for row in kept]
        names = [gallery.names[row] for row in kept]
        recognizer = Recognizer.fit(method, features, names, workspace.risk, strangers=strangers)
        for rows in batches(hidden[:: len(hidden) // _MOST_PROBES_PER_FOLD + 1], 100):
            probes = [gallery.features[row] for row in rows]
            for row, probe, scores in zip(rows, probes, recognizer.scores(probes), strict=True):
                people.add(name := gallery.names[row])
                given = recognizer.judge(probe, scores).name
                scores[recognizer.names.index(name)] = -1
                tally.update(faces=1, named=given == name, misnamed=given not in (None, name))
                tally.update(strangers=recognizer.judge(probe, scores).name is not None)
    return OwnCheck(tally["faces"], len(people), int(tally["named"]), int(tally["misnamed"]), int(tally["strangers"]))
