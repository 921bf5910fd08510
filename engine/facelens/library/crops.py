"""The wide crop that is kept of each face."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from sqlite3 import Connection

import numpy as np

from facelens.errors import LibraryError, PhotoError
from facelens.vision.faces import Box, Detection, Face
from facelens.vision.photos import decode_photo, encode_jpeg
from facelens.vision.redaction import without_others


@dataclass(frozen=True)
class StoredCrop:
    detector: str
    placement: str
    jpeg: bytes = field(repr=False)

    @classmethod
    def of(cls, face: Face, detector: str) -> "StoredCrop":
        found = face.detection
        placement = {
            "box": [float(value) for value in found.box],
            "landmarks": found.landmarks.round(3).tolist(),
            "confidence": float(found.confidence),
            "angle": float(found.angle),
            "zoom": float(face.zoom),
            "origin": [float(value) for value in face.origin],
        }
        return cls(detector, json.dumps(placement), encode_jpeg(face.image))

    def scaled(self, factor: float) -> "StoredCrop":
        place = json.loads(self.placement)
        place |= {"zoom": place["zoom"] * factor, "origin": [value * factor for value in place["origin"]]}
        return replace(self, placement=json.dumps(place))

    def unpack(self) -> Face:
        try:
            place = json.loads(self.placement)
            found = Detection(tuple(place["box"]), np.array(place["landmarks"]), place["confidence"], place["angle"])
            return Face(decode_photo(self.jpeg, None).pixels, found, place["zoom"], tuple(place["origin"]))
        except (PhotoError, ValueError, KeyError, TypeError) as error:
            raise LibraryError("A face's picture in the library is damaged. Restore a backup.") from error


def load_crops(db: Connection, faces: Sequence[int]) -> dict[int, StoredCrop]:
    """The crops of those faces that still exist."""
    rows = db.execute("SELECT * FROM crops WHERE face_id IN (SELECT value FROM json_each(?))", (json.dumps(faces),))
    return {row[0]: StoredCrop(*row[1:]) for row in rows}


def paint_out_erased(db: Connection, faces: Sequence[int]) -> None:
    """Paint out the erased people who stand in these faces' crops."""
    erased: dict[int, list[Box]] = {}
    for face, *box in db.execute(
        """SELECT faces.id, erased.x, erased.y, erased.width, erased.height FROM faces
        JOIN erased_boxes AS erased USING (photo_id) WHERE faces.id IN (SELECT value FROM json_each(?))""",
        (json.dumps(faces),),
    ):
        erased.setdefault(face, []).append(tuple(box))
    for face, boxes in erased.items():
        # A damaged crop shows nobody.
        with suppress(LibraryError):
            if (image := without_others(load_crops(db, [face])[face].unpack(), boxes)) is not None:
                db.execute("UPDATE crops SET jpeg = ? WHERE face_id = ?", (encode_jpeg(image), face))
                # Some methods keep the whole crop among their features. A vector is of the face alone.
                db.execute(
                    """DELETE FROM features WHERE face_id = ?
                    AND key_id IN (SELECT id FROM feature_keys WHERE key NOT LIKE 'embedding/%')""",
                    (face,),
                )
