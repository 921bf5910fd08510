"""Pictures of faces to show beside a name."""

from collections.abc import Sequence

import cv2
import numpy as np

from facelens.library.faces import load_crops
from facelens.methods.base import Features
from facelens.methods.recognizer import Recognizer
from facelens.vision.alignment import ARCFACE_POINTS, align, similarity_transform
from facelens.vision.faces import CROP_FACE_SIDE, Detection, Face, cut_face
from facelens.vision.photos import Photo
from facelens.workflows.gallery import load_gallery
from facelens.workflows.workspace import Workspace


def portrait(face: Face, side: int) -> np.ndarray:
    """The head, upright, as (side, side, RGB). It is framed closer where the photo leaves no room round it."""
    corners, limit = np.array([[0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 1, 1]]), face.image.shape[1::-1]
    for closeness in (0.75, 0.85, 0.95, 1.05):
        points = (ARCFACE_POINTS - 0.5) * closeness + 0.5
        reach = corners @ similarity_transform(points, face.detection.landmarks).T
        if np.abs(reach - reach.clip(0, limit)).max() < 0.08 * face.detection.side:
            border = cv2.BORDER_REPLICATE
            break
    else:
        # The photo's edge cuts the face, and would be drawn out into streaks.
        border = cv2.BORDER_CONSTANT
    large = align(face, points, max(side, CROP_FACE_SIDE), border)
    return cv2.resize(large, (side, side), interpolation=cv2.INTER_AREA)


def stored_portraits(workspace: Workspace, faces: Sequence[int], side: int) -> dict[int, np.ndarray]:
    """Portraits of those library faces that still exist. No model is loaded."""
    with workspace.library.read() as db:
        crops = load_crops(db, faces)
    return {face: portrait(crop.unpack(), side) for face, crop in crops.items()}


def face_at(workspace: Workspace, photo: Photo, detection: Detection) -> Face:
    """The face that was found at `detection` earlier."""
    return workspace.toolkit.inspect(cut_face(photo, detection))


def nearest_faces(workspace: Workspace, face: Face, names: Sequence[str]) -> dict[str, int]:
    """For each of `names` who is in the library, the id of their face that is most like `face`."""
    method = workspace.method()
    gallery = load_gallery(workspace, method)
    own = [index for index, name in enumerate(gallery.names) if name in names]
    features: list[Features] = [gallery.features[index] for index in own]
    (scores,) = Recognizer.fit(method, features, [str(index) for index in own]).scores(method.describe([face]))
    return {gallery.names[own[rank]]: gallery.ids[own[rank]] for rank in np.argsort(scores)}
