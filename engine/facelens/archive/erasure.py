"""Erasing a person: finding everything that shows or recognises them, then removing it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from facelens.archive.index import FeatureIndex
from facelens.archive.name_holders import NameHolders, files_naming
from facelens.archive.saved_models import folder_samples
from facelens.archive.suggestions import Freshness, Suggester
from facelens.compute.parallel import batches, parallel_map
from facelens.errors import DeviceError, LibraryError, ModelError, PhotoError
from facelens.library import erasure, trained_models
from facelens.library.crops import load_crops
from facelens.library.faces import Status, faces_of_person, faces_with_ids
from facelens.library.people import Who, all_names, person_name, require_person
from facelens.library.photos import photos_with_ids
from facelens.library.sightings import others_thumbnails
from facelens.methods.recognizer import Recognizer
from facelens.names import spelling
from facelens.progress import Progress, Step, counted
from facelens.recognition.templates import Templates
from facelens.vision.faces import Box, Face, overlap, whole_frame
from facelens.vision.photos import Photo, decode_photo

# Painting out a bystander who only resembles the person costs nobody anything.
_BYSTANDER_RISK = 0.1


@dataclass(frozen=True)
class Erasure:
    """`faces` bore the name. With a `problem`, the person is gone but the library's file may hold traces."""

    faces: int
    holders: NameHolders
    problem: LibraryError | None = None


def erase(index: FeatureIndex, suggester: Suggester, who: Who, progress: Progress) -> Erasure:
    with index.library.read() as db:
        name = person_name(db, who)
    traces = erasure.Traces(methods=models_trained_on(index, name, progress))
    # Erasing must not fail for want of models.
    with suppress(ModelError, DeviceError):
        if suggester.same_models():
            suggester.refresh(Freshness.CURRENT, progress)
        traces = _recognised(index, name, traces, progress)
    holders = _name_holders(index, name, traces.faces, progress)
    progress(Step("Erasing"))
    try:
        faces = erasure.erase_person(index.library, name, traces)
    finally:
        index.clear()
    try:
        index.library.compact()
    except LibraryError:
        problem = LibraryError(
            f"{name} was erased, but the library's file could not be rewritten, so unused parts of it may hold "
            "traces. Free as much disk space as the library takes, then run “facelens compact”."
        )
        return Erasure(faces, holders, problem)
    return Erasure(faces, holders)


def models_trained_on(index: FeatureIndex, who: Who, progress: Progress) -> list[str]:
    with index.library.read() as db:
        person = require_person(db, who)
        methods = set(trained_models.methods_trained_on(db, person))
        spelt = spelling(all_names(db, person))
        others = [model for model in trained_models.list_models(db) if model.folder and model.method not in methods]
        faces = [face.id for face in faces_of_person(db, person) if face.status == Status.ENROLLED]
    for model in others:
        if any(map(spelt.fullmatch, model.names)) or (faces and _may_have_learnt(index, model, faces, progress)):
            methods.add(model.method)
    return sorted(methods)


def _may_have_learnt(
    index: FeatureIndex, model: trained_models.StoredModel, faces: Sequence[int], progress: Progress
) -> bool:
    """Whether a model that was trained on a folder met one of these faces' person, or nothing can tell any more."""
    try:
        samples = _samples(index, model, progress)
        own = list(index.features(index.method(), faces, progress).values())
    except (ModelError, DeviceError, PhotoError):
        return True
    scorer = index.default_method().scorer
    person = Templates(scorer, scorer.templates(own), np.zeros(len(own), int))
    return person.score(samples).max() >= scorer.impostors.threshold(len(samples), index.risk)


def _samples(index: FeatureIndex, model: trained_models.StoredModel, progress: Progress) -> np.ndarray:
    """The vectors that were kept, or else those of its folder, if that has lost none of them."""
    from facelens.evaluation.dataset import Dataset

    with index.library.read() as db:
        kept = trained_models.load_samples(db, model.id, index.method().feature_key)
    if kept is not None:
        return kept
    assert model.folder is not None
    dataset = Dataset.from_folder(index.models, model.folder, frames=False)
    samples = folder_samples(index.default_method(), dataset, progress)
    if len(samples) < model.recipe["faces"] or len(set(dataset.names)) < len(model.names):
        raise PhotoError(f"{model.folder} has lost photos.")
    return samples


def _recognised(index: FeatureIndex, name: str, traces: erasure.Traces, progress: Progress) -> erasure.Traces:
    method = index.method()
    with index.library.read() as db:
        person = require_person(db, name)
        unsuggested = erasure.unsuggested_faces(db, person)
        crops, thumbnails = erasure.crops_with_bystanders(db, person), others_thumbnails(db, person)
    everybody = index.recognizer(progress=progress)
    if name not in everybody.names:
        return traces
    wary = Recognizer(method, everybody.model, everybody.names, max(index.risk, _BYSTANDER_RISK))

    faces = []
    for batch in batches(unsuggested, 512):
        probes = index.features(index.method(), batch, progress)
        faces += [
            face
            for face, verdict in zip(probes, everybody.identify(list(probes.values())), strict=True)
            if verdict.name == name
        ]

    def in_crop(face: int) -> list[Face]:
        with index.library.read() as db:
            stored = load_crops(db, [face]).values()
        return [seen for crop in stored for seen in _bystanders(wary, name, crop.unpack())]

    def in_thumbnail(jpeg: bytes) -> list[Face]:
        return _bystanders(wary, name, whole_frame(decode_photo(jpeg)))

    stage = "Looking for them behind other people"
    behind = counted(parallel_map(in_crop, [face for face, _ in crops]), stage, len(crops), progress)
    bystanders = [(photo, each) for (_, photo), seen in zip(crops, behind, strict=True) for each in seen]
    behind = counted(parallel_map(in_thumbnail, [jpeg for _, jpeg in thumbnails]), stage, len(thumbnails), progress)
    sightings = [sighting for (sighting, _), seen in zip(thumbnails, behind, strict=True) if seen]
    return replace(traces, faces=faces, bystanders=bystanders, thumbnails=sightings)


def _bystanders(recognizer: Recognizer, name: str, crop: Face) -> list[Face]:
    """The person where they stand beside the crop's own face, placed in its photo."""
    models = recognizer.method.models
    others = [
        replace(face, zoom=face.zoom * crop.zoom, origin=tuple(np.multiply(face.origin, crop.zoom) + crop.origin))
        for face in models.detector.find(Photo.from_pixels(crop.image))
        if overlap(face.in_photo.box, crop.detection.box) < 0.5
    ]
    verdicts = recognizer.identify(recognizer.method.describe(others))
    return [face for face, verdict in zip(others, verdicts, strict=True) if verdict.name == name]


def _name_holders(index: FeatureIndex, name: str, recognised: Sequence[int], progress: Progress) -> NameHolders:
    boxes: dict[int, list[Box]] = {}
    with index.library.read() as db:
        person = require_person(db, name)
        for face in faces_with_ids(db, [*erasure.their_faces(db, person), *recognised]):
            boxes.setdefault(face.photo, []).append(face.box)
        photos, names = photos_with_ids(db, list(boxes)), all_names(db, person)
    return files_naming(
        names, [(photos[photo], own) for photo, own in boxes.items() if photos[photo].duration is None], progress
    )
