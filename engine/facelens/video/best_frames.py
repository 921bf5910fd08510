"""The best frame of a sighting: as a picture to keep, and found again as a face."""

import math
from pathlib import Path

from facelens.errors import PhotoError
from facelens.features.models import Models
from facelens.video.aspect import Stretch
from facelens.video.reader import frame_at
from facelens.video.sources import VideoFile
from facelens.vision.faces import Face
from facelens.vision.photos import Photo, decode_photo, encode_jpeg
from facelens.vision.portraits import portrait
from facelens.vision.prominence import main_face
from facelens.vision.spots import Spot

# A stranger's picture may yet be enrolled, and so is larger.
_NAMED_SIDE = 96
_STRANGERS_SIDE = 200
_GONE = "The face of this sighting was not found again."


def thumbnail(face: Face, named: bool) -> bytes:
    return encode_jpeg(portrait(face, _NAMED_SIDE if named else _STRANGERS_SIDE), 85 if named else 92)


def face_in_recording(models: Models, path: Path, spot: Spot) -> tuple[Photo, Face]:
    photo = Photo.from_pixels(Stretch(VideoFile(path))(frame_at(path, spot.seconds)))
    width, height = photo.size

    def distance(face: Face) -> float:
        return math.dist(face.in_photo.centre, (spot.x * width, spot.y * height))

    face = min(models.detector.find(photo), key=distance, default=None)
    if face is None or distance(face) > spot.side * height / 2:
        raise PhotoError(_GONE)
    return photo, face


def face_in_picture(models: Models, jpeg: bytes) -> tuple[Photo, Face]:
    photo = decode_photo(jpeg)
    if not (faces := models.detector.find(photo)):
        raise PhotoError(_GONE)
    return photo, main_face(faces, photo.size)
