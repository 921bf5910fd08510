"""A close look at each proposed face: is it one, which way up, and where are its landmarks?"""

import math
from dataclasses import replace

import cv2
import numpy as np

from facelens.vision.detection.roll import centred_crop, estimate_roll
from facelens.vision.detection.yunet import YuNet
from facelens.vision.faces import Detection, Face, overlap

# YuNet's confidences, from the least that is worth a look.
CANDIDATE = 0.25
FAINT = 0.45
LIKELY = 0.6
CONFIDENT = 0.7
FAIRLY_SURE = 0.74
CONVINCING = 0.82
UPRIGHT = 0.91
# In pixels: the larger a thing, the more seldom it is mistaken for a face.
SMALL, LARGE = 38, 64

# The crop's side, and the share of it that the face takes.
CROP_SIDE = 96
CROP_FILL = 0.6
# YuNet's landmarks follow a tilt up to about the first angle, and it sees a face well up to the second.
SLIGHT_TILT = 12
CLEAR_TURN = 35


class Refinement:
    def __init__(self, net: YuNet) -> None:
        self._net = net

    def confirm(self, candidates: list[Face]) -> list[Face]:
        """Those that are faces, refined, the most confident first."""
        # In a photo that is plainly upright, a faint proposal is not tried at other angles, nor at all if it is small.
        floor = FAINT if any(face.detection.confidence >= UPRIGHT for face in candidates) else 0
        clear = [face for face in candidates if face.detection.confidence >= floor]
        angles = dict(zip(clear, estimate_roll(clear), strict=True)) if clear else {}
        candidates = [face for face in candidates if face in angles or face.in_photo.side >= SMALL]
        observations = (self._look(face, angles.get(face, face.detection.angle)) for face in candidates)
        faces = [face for face in observations if face]
        return sorted(faces, key=lambda face: -face.detection.confidence)

    def refine(self, face: Face) -> Face:
        """Look again at the upright face and its mirror image, and average the two. It nearly halves the errors.

        The confidence is 0 if no face is seen there.
        """
        crop, matrix = centred_crop(face, CROP_SIDE, CROP_FILL, face.detection.angle)
        plain, mirrored = self._net.central([crop, cv2.flip(crop, 1)])
        if plain is None or mirrored is None:
            return face.located_at(replace(face.detection, confidence=0.0))
        x, y, width, height = mirrored.box
        box = (np.array(plain.box) + np.array((CROP_SIDE - x - width, y, width, height))) / 2
        points = (plain.landmarks + (mirrored.landmarks * (-1, 1) + (CROP_SIDE, 0))[[1, 0, 2, 4, 3]]) / 2
        seen = Detection(tuple(box.tolist()), points, (plain.confidence + mirrored.confidence) / 2, _tilt(points))
        return face.located_at(seen.mapped(cv2.invertAffineTransform(matrix)))

    def _look(self, face: Face, angle: float) -> Face | None:
        """The candidate with its true angle and landmarks, if it is a face. `angle` is the compass's guess."""
        proposed = face.detection
        turn = abs((angle - proposed.angle + 180) % 360 - 180)
        # Where YuNet sees a straight face plainly, it takes more for the compass to overrule it.
        straight = proposed.confidence >= UPRIGHT and abs(_tilt(proposed.landmarks)) < 5
        tilted = SLIGHT_TILT * (1.75 if straight else 1) < turn < CLEAR_TURN
        seen = self._look_at(face, angle if tilted else proposed.angle)
        if tilted and seen.detection.confidence < CONFIDENT:
            seen = max(seen, self.refine(face), key=lambda each: each.detection.confidence)
        # The compass can take a bald head for a chin, and then points the opposite way.
        let_down = seen.detection.confidence < LIKELY <= proposed.confidence
        for guess in (angle, angle + 180) if turn >= CLEAR_TURN else (angle + 180,) * let_down:
            turned = self._look_at(face, guess)
            if turned.detection.confidence > seen.detection.confidence:
                # The first box was drawn round a face taken for upright, so the look is repeated from a better one.
                turned = self.refine(turned)
                if turned.detection.confidence > max(CONVINCING, seen.detection.confidence):
                    return turned
        if abs(proposed.angle) >= CLEAR_TURN and seen.detection.confidence < CONVINCING:
            return None
        if _is_face(proposed, seen.detection):
            confidence = max(proposed.confidence, seen.detection.confidence)
            return seen.located_at(replace(seen.detection, confidence=confidence))
        # The close look fails on some profiles.
        return face if proposed.confidence >= (FAIRLY_SURE if proposed.side >= LARGE else CONVINCING) else None

    def _look_at(self, face: Face, angle: float) -> Face:
        return self.refine(face.located_at(replace(face.detection, angle=angle)))


def _is_face(proposed: Detection, seen: Detection) -> bool:
    """Two half-sure looks that agree, or a sure close look."""
    if proposed.confidence < CONFIDENT and overlap(proposed.box, seen.box) < 0.6:
        return False
    together = (proposed.confidence + seen.confidence) / 2
    return together >= (0.56 if proposed.side >= LARGE else 0.62) or (
        seen.confidence >= 0.75 and proposed.side >= SMALL
    )


def _tilt(landmarks: np.ndarray) -> float:
    """The slope of the eyes and the mouth, in degrees."""
    across, down = landmarks[1] - landmarks[0] + landmarks[4] - landmarks[3]
    return math.degrees(math.atan2(down, across))
