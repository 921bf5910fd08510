"""The library's faces, to show beside a name."""

from collections.abc import Sequence

import numpy as np

from facelens.library.crops import load_crops
from facelens.methods.base import Features
from facelens.methods.recognizer import Recognizer
from facelens.vision.detection.refinement import with_reading
from facelens.vision.faces import Detection, Face, cut_face
from facelens.vision.photos import Photo
from facelens.vision.portraits import portrait
from facelens.workflows.workspace import Workspace


def stored_portraits(workspace: Workspace, faces: Sequence[int], side: int) -> dict[int, np.ndarray]:
    """Portraits of those library faces that still exist. No model is loaded."""
    with workspace.library.read() as db:
        crops = load_crops(db, faces)
    return {face: portrait(crop.unpack(), side) for face, crop in crops.items()}


def face_at(photo: Photo, detection: Detection) -> Face:
    """The face that was found at `detection` earlier."""
    return with_reading(cut_face(photo, detection))


def nearest_faces(workspace: Workspace, face: Face, names: Sequence[str]) -> dict[str, int]:
    """For each of `names` who is in the library, the id of their face that is most like `face`."""
    method = workspace.method()
    gallery = workspace.index.gallery(method)
    own = [index for index, name in enumerate(gallery.names) if name in names]
    features: list[Features] = [gallery.features[index] for index in own]
    (scores,) = Recognizer.fit(method, features, [str(index) for index in own]).scores(method.describe([face]))
    return {gallery.names[own[rank]]: gallery.ids[own[rank]] for rank in np.argsort(scores)}
