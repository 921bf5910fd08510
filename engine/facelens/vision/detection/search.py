"""Finding every face in a photo with YuNet, at the scales and angles that the photo needs."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from facelens.compute.device import Device
from facelens.compute.model_files import ModelFile
from facelens.vision.detection.refinement import (
    CANDIDATE,
    CONFIDENT,
    CONVINCING,
    FAIRLY_SURE,
    LARGE,
    LIKELY,
    Refinement,
)
from facelens.vision.detection.yunet import YuNet
from facelens.vision.faces import Detection, Face, cut_face, resized
from facelens.vision.photos import Photo

# The long side of the passes over the photo, in pixels.
USUAL_SIDE = 800
SMALLEST_SIDE = 160
COARSE_SIDE = 160
DIAGONAL_SIDE = 320
FINE_SIDE = 2048
FINEST_SIDE = 4096
# Faces under this many pixels in a pass suggest that there are smaller ones still.
BARELY_SEEN = 12
# A face is cut from a sharper decoding if it would have fewer pixels than this.
SHARP_ENOUGH = 36
# A confidence that YuNet hardly ever gives to a face on its side.
_WELL_SEEN = 0.87


class YuNetDetector:
    def __init__(self, file: ModelFile, device: Device) -> None:
        self.identity = f"yunet-{file.digest[:16]}/1"
        self.title = file.title
        self._net = YuNet(file, device)
        self._look = Refinement(self._net)

    def detect(self, pixels: np.ndarray) -> list[Detection]:
        return self._net.detect(pixels, CONFIDENT)

    def find(self, photo: Photo) -> list[Face]:
        long = max(photo.size)
        side = min(long, USUAL_SIDE, max(SMALLEST_SIDE, 0.75 * long // 32 * 32))
        pixels = _at_side(photo, side)
        candidates = self._pass(photo, pixels)
        if side > 2 * COARSE_SIDE:
            candidates += self._large_faces(photo, pixels)
        faces = self._settle(photo, candidates, [])
        if not faces and side <= 2 * COARSE_SIDE:
            faces = self._settle(photo, self._large_faces(photo, pixels), [])

        faces = self._with_turned(photo, pixels, faces) if faces else self._at_any_turn(photo, pixels, side)

        # In a large photo, half size still shows a 32 px face, and costs a quarter of the whole.
        finer = min(long, max(FINE_SIDE, long / 2), FINEST_SIDE)
        smallest = min((face.in_photo.side * side / long for face in faces), default=0)
        if smallest < BARELY_SEEN and finer > (1.8 if faces else 1.1) * side:
            photo = photo.at_scale(min(1, 0.9 * finer / long))
            faces = self._settle(photo, self._tiled_pass(photo, _at_side(photo, finer)), faces)
        return _in_company(faces, long)

    def refine(self, face: Face) -> Face:
        return self._look.refine(face)

    def _with_turned(self, photo: Photo, pixels: np.ndarray, faces: list[Face]) -> list[Face]:
        """YuNet is nearly blind to faces on their side, so look again if the photo seems turned or shows none well."""
        turn = _usual_turn(faces)
        if not turn and _best(faces) >= _WELL_SEEN:
            return faces
        # What was taken for a poor upright face may be a good one on its side.
        sure = [face for face in faces if face.detection.confidence >= _WELL_SEEN]
        turned = self._settle(photo, self._pass(photo, pixels, turn or 90), sure)
        if not turn and not (_best(turned) >= _WELL_SEEN and _usual_turn(turned)):
            return faces
        others = _distinct([face.in_photo for face in faces], [face.in_photo for face in turned])
        return turned + [face for face in faces if face.in_photo in others]

    def _at_any_turn(self, photo: Photo, pixels: np.ndarray, side: float) -> list[Face]:
        """The faces at the first turn that shows any."""
        for turn in (90, 270, 180, 45, 135, 225, 315):
            view = resized(pixels, min(1, DIAGONAL_SIDE / side)) if turn % 90 else pixels
            if faces := self._settle(photo, self._pass(photo, view, turn), []):
                return faces
        return []

    def _pass(self, photo: Photo, pixels: np.ndarray, turn: float = 0) -> list[Detection]:
        """Candidates in `pixels`, a scaled copy of the photo, turned back by `turn` degrees. In pixels of the photo."""
        size = np.array(pixels.shape[1::-1], float)
        matrix = cv2.getRotationMatrix2D(size / 2, turn, 1)
        if turn:
            canvas = np.abs(matrix[:, :2]) @ size
            matrix[:, 2] += (canvas - size) / 2
            pixels = cv2.warpAffine(pixels, matrix, canvas.round().astype(int))
        back = cv2.invertAffineTransform(matrix) * (max(photo.size) / size.max())
        return [each.mapped(back) for each in self._net.detect(pixels, CANDIDATE)]

    def _large_faces(self, photo: Photo, pixels: np.ndarray) -> list[Detection]:
        """Close-ups, which are too large for the usual pass, and faces that fill the frame, which need a margin."""
        margin = 16
        small = resized(pixels, min(1, (COARSE_SIDE - 2 * margin) / max(pixels.shape)))
        found = self._net.detect(cv2.copyMakeBorder(small, *[margin] * 4, cv2.BORDER_CONSTANT), LIKELY)
        zoom = max(photo.size) / max(small.shape[:2])
        return [each.moved(zoom, (-margin * zoom,) * 2) for each in found if each.side > 24]

    def _tiled_pass(self, photo: Photo, pixels: np.ndarray) -> list[Detection]:
        """Small faces only. Overlapping tiles keep the network's memory bounded."""
        zoom, shared = max(photo.size) / max(pixels.shape[:2]), 64
        tile = USUAL_SIDE + shared
        return [
            each.moved(zoom, (left * zoom, top * zoom))
            for top in range(0, max(pixels.shape[0] - shared, 1), USUAL_SIDE)
            for left in range(0, max(pixels.shape[1] - shared, 1), USUAL_SIDE)
            for each in self._net.detect(pixels[top : top + tile, left : left + tile], LIKELY)
            if each.side < shared
        ]

    def _settle(self, photo: Photo, candidates: list[Detection], known: list[Face]) -> list[Face]:
        """`known`, and the candidates that are other faces."""
        if not candidates:
            return known
        places = [face.in_photo for face in known]
        fresh = _distinct(sorted(candidates, key=lambda each: -each.confidence), places)
        sure = [each.side for each in fresh if each.confidence >= CONFIDENT]
        if sure and min(sure) * photo.scale < SHARP_ENOUGH:
            photo = photo.at_scale(SHARP_ENOUGH / min(sure))
        found = {face.in_photo: face for face in self._look.confirm([cut_face(photo, each) for each in fresh])}
        return known + [found[place] for place in _distinct(found, places)]


def _in_company(faces: list[Face], long: int) -> list[Face]:
    """A large, doubtful face is usually a covered one if it is the photo's subject, and else a hand or a pattern."""
    alone = _best(faces) < CONVINCING
    subject = long / 7 if alone else math.inf
    return [f for f in faces if f.detection.confidence >= FAIRLY_SURE or not LARGE <= f.in_photo.side < subject]


def _at_side(photo: Photo, side: float) -> np.ndarray:
    return resized(photo.pixels, min(1, side / max(photo.pixels.shape[:2])))


def _distinct(detections: Iterable[Detection], known: list[Detection]) -> list[Detection]:
    """Those that are not a known face or an earlier one again, at whatever angle."""
    circles = [(complex(*each.centre), each.side) for each in known]
    kept = []
    for each in detections:
        centre, side = complex(*each.centre), each.side
        if all(abs(centre - other) >= 0.35 * max(side, other_side) for other, other_side in circles):
            circles.append((centre, side))
            kept.append(each)
    return kept


def _best(faces: list[Face]) -> float:
    return max((face.detection.confidence for face in faces), default=0.0)


def _usual_turn(faces: list[Face]) -> int:
    """How the photo as a whole seems to be turned, to the nearest right angle."""
    mean = np.exp(1j * np.radians([face.detection.angle for face in faces])).sum()
    return 90 * round(float(np.angle(mean, deg=True)) / 90)
