"""The library's faces as a method sees them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from facelens.compute.parallel import batches, parallel_map
from facelens.errors import LibraryError
from facelens.library.crops import StoredCrop, load_crops
from facelens.library.faces import PackedFace, enrolled_faces
from facelens.library.features import load_features, store_features
from facelens.methods.base import Features, Method
from facelens.progress import Progress, Step, silent
from facelens.vision.faces import Face
from facelens.workflows.workspace import Workspace


@dataclass(frozen=True)
class Gallery:
    """The enrolled faces, oldest first."""

    ids: list[int]
    names: list[str]
    features: list[Features]


def load_gallery(workspace: Workspace, method: Method, progress: Progress = silent) -> Gallery:
    """Only what was enrolled since the last call is read."""
    epoch, _ = workspace.library.state()
    with workspace.library.read() as db:
        enrolled = enrolled_faces(db)
    known_epoch, known = workspace.cache.get(("gallery", method.enrolled_key), (epoch, {}))
    known = known if known_epoch == epoch else {}
    known = known | stored_features(workspace, method, [face for face, _ in enrolled if face not in known], progress)
    enrolled = [(face, name) for face, name in enrolled if face in known]
    current = {face: known[face] for face, _ in enrolled}
    workspace.cache["gallery", method.enrolled_key] = (epoch, current)
    return Gallery(list(current), [name for _, name in enrolled], list(current.values()))


def stored_features(
    workspace: Workspace, method: Method, faces: Sequence[int], progress: Progress = silent, enrolled: bool = True
) -> dict[int, Features]:
    """Features of library faces. Those that this method has not yet described are computed from the crops and kept."""
    key, describe_faces = _describer(method, enrolled)
    found: dict[int, Features] = {}
    for batch in batches(faces, 2000):
        with workspace.library.read() as db:
            found |= load_features(db, key, batch)
        progress(Step("Reading the library", len(found), len(faces)))

    def describe(batch: Sequence[int]) -> dict[int, Features]:
        crops = stored_faces(workspace, batch)
        return dict(zip(crops, describe_faces(list(crops.values())), strict=True)) if crops else {}

    missing = [face for face in faces if face not in found]
    unsaved: dict[int, Features] = {}
    size = workspace.toolkit.device.batch
    work = batches(missing, size)
    for done, described in enumerate(parallel_map(describe, work), 1):
        found |= described
        unsaved |= described
        if len(unsaved) >= 256 or done == len(work):
            # Keeping them only saves time, so a read-only library can still be searched.
            with suppress(LibraryError), workspace.library.write() as db:
                store_features(db, key, unsaved)
            unsaved = {}
        progress(Step("Describing the library's faces", min(done * size, len(missing)), len(missing)))
    return found


def stored_faces(workspace: Workspace, faces: Sequence[int]) -> dict[int, Face]:
    """Library faces as if the detector in use had just found them."""
    with workspace.library.read() as db:
        crops = load_crops(db, faces)
    toolkit = workspace.toolkit

    def placed(crop: StoredCrop) -> Face:
        face = crop.unpack()
        return toolkit.inspect(face if crop.detector == toolkit.detector.identity else toolkit.detector.refine(face))

    return {face: placed(crop) for face, crop in crops.items()}


def pack_faces(workspace: Workspace, faces: Sequence[Face], enrolled: bool = True) -> list[PackedFace]:
    """Faces ready for the library, already described by the default method."""
    key, describe = _describer(workspace.method(), enrolled)
    detector = workspace.toolkit.detector.identity
    described = zip(faces, describe(faces), strict=True)
    return [PackedFace.of(face, detector, {key: features}) for face, features in described]


def _describer(method: Method, enrolled: bool) -> tuple[str, Callable[[Sequence[Face]], list[Features]]]:
    return (method.enrolled_key, method.describe_enrolled) if enrolled else (method.feature_key, method.describe)
