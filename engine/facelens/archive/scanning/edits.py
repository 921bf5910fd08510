"""A photo that was cropped, turned or retouched in place keeps what the user has said of it.

The edit is a photo of its own. It gets the answers of the faces that it shares with the original, which may live on in
another folder, or come back later and get them in turn.
"""

from collections.abc import Mapping
from sqlite3 import Connection

import numpy as np

from facelens.archive.scanning.copies import same_moment
from facelens.library import erased, photos
from facelens.library.crops import load_crops
from facelens.library.faces import FaceRecord, face_qualities, faces_in_photo
from facelens.library.features import load_features
from facelens.library.photo_changes import copy_answers, copy_date, copy_file_names, join_family
from facelens.library.signatures import signature_of
from facelens.methods.embedding import Embedding
from facelens.recognition.scoring import LEAST_QUALITY
from facelens.vision.faces import detection_from_box
from facelens.vision.sameness import SAME_EDIT, detail_correlation

# Two readings of a video choose different frames, so its faces are paired by who they are, at this false-match rate.
_SAME_PERSON_RATE = 1e-7
_NEAREST_COMPARED = 2


def inherit(db: Connection, method: Embedding, photo: int, earlier: int) -> dict[int, int]:
    """Give `photo` the answers of `earlier`, if they come from one exposure. Returns its face for each shared one."""
    signatures = signature_of(db, photo), signature_of(db, earlier)
    if not same_moment(*signatures):
        return {}
    old = {face.id: face for face in faces_in_photo(db, earlier)}
    new = {face.id: face for face in faces_in_photo(db, photo)}
    heirs = _shared_faces(db, method, old, new)
    own, its = (each.signature if each else None for each in signatures)
    retouched = not old and not new and own and its and own.whole and its.whole and own.matches(its)
    if not heirs and not retouched:
        return {}
    join_family(db, photo, earlier)
    copy_date(db, earlier, photo)
    for face, heir in heirs.items():
        copy_answers(db, face, heir)
        copy_file_names(db, face, heir)
    for face, heir in list(heirs.items())[:1]:
        if old[face].moment is None:
            _inherit_erased(db, photo, earlier, old[face], new[heir])
    return heirs


def _shared_faces(
    db: Connection, method: Embedding, old: Mapping[int, FaceRecord], new: Mapping[int, FaceRecord]
) -> dict[int, int]:
    if not old or not new:
        return {}
    features = load_features(db, method.feature_key, [*old, *new])
    scores = np.zeros((len(old), len(new)))
    if described := features.keys() >= {*old, *new}:
        vectors = (np.array([features[face]["vector"] for face in faces]) for faces in (old, new))
        scores = method.scorer.embedder.similarity(*vectors)
    if any(face.moment is not None for face in new.values()):
        same = scores >= method.scorer.impostors.score_at(_SAME_PERSON_RATE)
    else:
        scores = _correlations(db, list(old), list(new), scores if described else None)
        same = scores >= SAME_EDIT
    mutual = same & (scores == scores.max(axis=0)) & (scores == scores.max(axis=1, keepdims=True))
    pairs = {list(old)[row]: list(new)[column] for row, column in np.argwhere(mutual).tolist()}
    # Blurred or dark strangers are all alike, so such faces count only beside a clear one.
    clear = any(quality >= LEAST_QUALITY for quality in face_qualities(db, list(pairs.values())))
    return pairs if clear else {}


def _correlations(db: Connection, old: list[int], new: list[int], likeness: np.ndarray | None) -> np.ndarray:
    """(old, new). Where their `likeness` is known, each old face is compared only with the nearest new ones."""
    crops = {face: crop.unpack() for face, crop in load_crops(db, [*old, *new]).items()}
    correlations = np.zeros((len(old), len(new)))
    for row, face in enumerate(old):
        for column in range(len(new)) if likeness is None else np.argsort(-likeness[row])[:_NEAREST_COMPARED].tolist():
            correlations[row, column] = detail_correlation(crops[face], crops[new[column]])
    return correlations


def _inherit_erased(db: Connection, photo: int, earlier: int, before: FaceRecord, now: FaceRecord) -> None:
    """Where the erased people of `earlier` stand now, judging by one face that has moved from `before`."""
    turn = np.radians(now.angle - before.angle)
    matrix = (
        now.detection.side
        / before.detection.side
        * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    )
    matrix = np.column_stack([matrix, now.detection.centre - matrix @ before.detection.centre])
    size = photos.photo_size(db, photo)
    for box in erased.erased_boxes(db, earlier):
        moved = detection_from_box(box).mapped(matrix)
        if (moved.centre > 0).all() and (moved.centre < size).all():
            erased.note_erased(db, photo, moved.box, None)
    erased.remove_erased(db, photo)
