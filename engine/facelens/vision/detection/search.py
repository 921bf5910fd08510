"""Finding faces in stills and in video alike: a proposer suggests places, and the face network reads each."""

import cmath
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Protocol

import cv2
import numpy as np

from facelens.vision.detection.network import VERSION
from facelens.vision.detection.refinement import refine, with_reading
from facelens.vision.faces import CROP_FACE_SIDE, Box, Detection, Face, cut_face, detection_from_box, overlap, resized
from facelens.vision.photos import Photo

# The long side of a pass over the picture, in pixels: for most faces, for close-ups, and for turned faces.
USUAL_SIDE = 1024
CLOSE_UP_SIDE = 128
TURNED_SIDE = 448
# A proposer sees a face of this many pixels. The usual pass makes that of 40 px in 12 megapixels, and of 100 in 200.
_SEEN_SIDE = 10.5
# A face is cut from a sharper decoding if it would have fewer pixels than this.
_SHARP_ENOUGH = 36
# In sides of a face: nearer than this is the same face.
_SAME_PLACE = 0.35
# The log-odds of a face are the network's, and this many times the proposer's.
_PROPOSAL_WEIGHT = 3
# Log-odds that make a face, and that leave no doubt about which way up the photo is.
_FACE = 6.0
_CERTAIN = 14.0
# Of a face with less than this quality, the network cannot tell much. Beside a certain face that lies the same way,
# a proposer that is this confident is believed unless the network outweighs it.
_ILLEGIBLE = 0.66
_CONFIDENT = 0.77
# A face that takes this share of the long side makes a portrait, which has no room for prints at other turns.
_PORTRAIT = 0.25
_RIGHT_ANGLES = (90, 180, 270)
# Someone's word that there is a face, and how far the face may lie from their box.
_DRAWN_CONFIDENCE = 0.9
_DRAWN_OVERLAP = 0.2
# In pixels: the networks cannot tell what a smaller box holds.
_SMALLEST_DRAWN = 20


class Proposer(Protocol):
    identity: str
    title: str

    @property
    def turns(self) -> Sequence[int]:
        """In degrees: the other ways to hold a picture, between which it sees a face at any angle."""

    def propose(self, pixels: np.ndarray, faintest: float | None = None) -> list[Detection]:
        """Where there may be upright faces in RGB pixels, with confidences from its usual `faintest` to 1."""


class Detector:
    def __init__(self, proposer: Proposer) -> None:
        self.identity = proposer.identity
        self.title = proposer.title
        self.turns = proposer.turns
        self.placer = f"{proposer.identity} network/{VERSION}"
        """Names what places the landmarks."""
        self._proposer = proposer

    def find(self, photo: Photo) -> list[Face]:
        """Every face, of any size and at any angle, the surest first."""
        view = _shrunk(photo, _usual_side(photo.size))
        overview = _shrunk(view, TURNED_SIDE)
        faces = _faces(photo, self.propose(view, math.inf) + self.propose_close_ups(overview))
        for turn in self.turns:
            if _is_portrait(photo, faces):
                break
            more = _faces(photo, self.propose(overview, math.inf, turn), faces)
            # Once it is clear which way is up, only a certain face says otherwise.
            if not _certain(faces) or len(_certain(more)) > len(_certain(faces)):
                faces = more
        for turn in _turns_to_search(faces):
            faces = _faces(photo, self.propose(view, math.inf, turn), faces)
        vouched = _certain_turns(faces)
        faces = [face for face in faces if _odds(face) >= _FACE or _right_angle(face.detection.angle) in vouched]
        return _sharpened(photo, faces)

    def face_in(self, photo: Photo, box: Box) -> Face:
        """The face in a box that someone drew. Its confidence is 0 unless the face network or the proposer sees it."""
        drawn = detection_from_box(box, _DRAWN_CONFIDENCE)
        photo = photo.at_scale(CROP_FACE_SIDE / drawn.side)
        unseen = cut_face(photo, replace(drawn, confidence=0.0))
        if drawn.side < _SMALLEST_DRAWN:
            return with_reading(unseen)
        if (face := confirmed(photo, [drawn])[0]) and overlap(face.in_photo.box, box) > _DRAWN_OVERLAP:
            return face
        for found in by_confidence(self._proposer.propose(unseen.image)):
            if found.confidence > 0.5 and overlap(found.box, unseen.detection.box) > _DRAWN_OVERLAP:
                return with_reading(cut_face(photo, unseen.located_at(found).in_photo))
        return with_reading(unseen)

    def propose(
        self, photo: Photo, side: float, turn: float = 0, margin: int = 0, faintest: float | None = None
    ) -> list[Detection]:
        """One pass with at most `side` pixels on the long side, turned back by `turn`. In pixels of the photo."""
        pixels = _shrunk(photo, side).pixels
        zoom = max(photo.size) / max(pixels.shape[:2])
        if not turn:
            framed = cv2.copyMakeBorder(pixels, *[margin] * 4, cv2.BORDER_CONSTANT) if margin else pixels
            return [each.moved(zoom, (-margin * zoom,) * 2) for each in self._proposer.propose(framed, faintest)]
        size = np.array(pixels.shape[1::-1], float)
        matrix = cv2.getRotationMatrix2D(size / 2, turn, 1)
        canvas = np.abs(matrix[:, :2]) @ size + 2 * margin
        matrix[:, 2] += (canvas - size) / 2
        back = cv2.invertAffineTransform(matrix) * zoom
        turned = cv2.warpAffine(pixels, matrix, canvas.round().astype(int))
        return [each.mapped(back) for each in self._proposer.propose(turned, faintest)]

    def propose_close_ups(self, photo: Photo) -> list[Detection]:
        """Faces that are too large for the other passes, and those that fill the frame, which need a margin."""
        found = self.propose(photo, CLOSE_UP_SIDE, margin=CLOSE_UP_SIDE // 8)
        return [each for each in found if each.side > max(photo.size) / 5]


def confirmed(photo: Photo, places: Sequence[Detection]) -> list[Face | None]:
    """The face at each place, or None."""
    faces = refine([cut_face(photo, each) for each in places])
    return [face if _odds(face) >= _FACE and _is_inside(face, photo) else None for face in faces]


def distinct(detections: Iterable[Detection], known: Iterable[Detection] = ()) -> list[Detection]:
    """Those that are not a known face or an earlier one again, at whatever angle."""
    circles = [(each.middle, each.side) for each in known]
    kept = []
    for each in detections:
        centre = each.middle
        side = each.side
        if all(abs(centre - other) >= _SAME_PLACE * max(side, other_side) for other, other_side in circles):
            circles.append((centre, side))
            kept.append(each)
    return kept


def by_confidence(proposals: Iterable[Detection]) -> list[Detection]:
    return sorted(proposals, key=lambda each: -each.confidence)


def _usual_side(size: tuple[int, int]) -> float:
    smallest = 40 * (size[0] * size[1] / 12e6) ** 0.3
    return max(USUAL_SIDE, max(size) * _SEEN_SIDE / smallest)


def _shrunk(photo: Photo, side: float) -> Photo:
    """With at most `side` pixels on the long side."""
    scale = side / max(photo.pixels.shape[:2])
    return photo if scale >= 1 else Photo(resized(photo.pixels, scale), photo.size)


def _is_portrait(photo: Photo, faces: list[Face]) -> bool:
    return any(face.in_photo.side >= _PORTRAIT * max(photo.size) for face in _certain(faces))


def _faces(photo: Photo, proposals: list[Detection], known: Sequence[Face] = ()) -> list[Face]:
    """`known`, and the proposals that are other faces or may be illegible ones."""
    if not (places := distinct(by_confidence(proposals), [face.in_photo for face in _certain(known)])):
        return list(known)
    proposed = [cut_face(photo, each) for each in places]
    found = {face.in_photo: face for face in known}
    for guess, face in zip(proposed, refine(proposed), strict=True):
        if _odds(face) >= _FACE and _is_inside(face, photo):
            found[face.in_photo] = face
        elif _may_be_illegible(face) and _is_inside(guess, photo):
            # The proposer places such a face better than the network does.
            illegible = replace(guess, reading=face.reading)
            found[illegible.in_photo] = illegible
    return [found[place] for place in distinct(sorted(found, key=lambda place: -_odds(found[place])))]


def _sharpened(photo: Photo, faces: list[Face]) -> list[Face]:
    legible = [face for face in faces if _odds(face) >= _FACE]
    smallest = min((face.in_photo.side for face in legible), default=math.inf)
    sharper = photo.at_scale(_SHARP_ENOUGH / smallest)
    if sharper is photo:
        return faces
    blurred = [face for face in legible if face.in_photo.side * photo.scale < _SHARP_ENOUGH]
    again = dict(zip(blurred, refine([cut_face(sharper, face.in_photo) for face in blurred]), strict=True))
    return [again.get(face, face) for face in faces]


def _odds(face: Face) -> float:
    assert face.reading is not None
    proposed = min(max(face.detection.confidence, 0.01), 0.99)
    return face.reading.face + _PROPOSAL_WEIGHT * math.log(proposed / (1 - proposed))


def _certain(faces: Iterable[Face]) -> list[Face]:
    return [face for face in faces if _odds(face) >= _CERTAIN]


def _certain_turns(faces: Iterable[Face]) -> set[int]:
    return {_right_angle(face.detection.angle) for face in _certain(faces)}


def _may_be_illegible(face: Face) -> bool:
    assert face.reading is not None
    return face.reading.quality < _ILLEGIBLE and face.detection.confidence >= _CONFIDENT and _odds(face) >= 0


def _is_inside(face: Face, photo: Photo) -> bool:
    middle = face.in_photo.middle
    return 0 <= middle.real <= photo.size[0] and 0 <= middle.imag <= photo.size[1]


def _turns_to_search(faces: list[Face]) -> Sequence[int]:
    """The turn of the whole photo, or every right angle if its faces lie several ways, as on a page of an album."""
    if len(_certain_turns(faces)) > 1:
        return _RIGHT_ANGLES
    mean = sum(cmath.rect(1, math.radians(face.detection.angle)) for face in faces if _odds(face) >= _FACE)
    turn = _right_angle(math.degrees(cmath.phase(mean)))
    return [turn] if turn else []


def _right_angle(degrees: float) -> int:
    return 90 * round(degrees / 90) % 360
