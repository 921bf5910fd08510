"""A second look at a face that is seen from the side.

Half of its landmarks are hidden, and are placed too near the nose. That leaves the face small and off-centre in its
crop, compared with the profiles that embedders have learnt.
"""

from dataclasses import replace

import cv2
import numpy as np

from facelens.features.embedding import Embedder
from facelens.vision.alignment import ARCFACE_POINTS, similarity_transform
from facelens.vision.faces import Face
from facelens.vision.quality import pose

# In the units of `pose`.
_HALF_PROFILE_TURN = 0.25
_FULL_PROFILE_TURN = 0.4
# For a full profile, in sides of the aligned crop.
_SHIFT = 0.09
_ZOOM = 0.08
_ZOOM_CENTRE = np.array([0.5, 0.64])


def profile_share(face: Face) -> float:
    """0 up to a half profile, and 1 for a full one."""
    turn = abs(pose(face.detection)[0])
    return float(np.clip((turn - _HALF_PROFILE_TURN) / (_FULL_PROFILE_TURN - _HALF_PROFILE_TURN), 0, 1))


def recentred_crop(embedder: Embedder, face: Face) -> np.ndarray:
    """It is mirrored as well, so that the embedder's errors differ from those on the plain crop."""
    share = profile_share(face)
    wanted = (ARCFACE_POINTS - _ZOOM_CENTRE) * (1 + _ZOOM * share) + _ZOOM_CENTRE
    wanted[:, 0] -= _SHIFT * share * np.sign(pose(face.detection)[0])
    from_crop = cv2.invertAffineTransform(similarity_transform(face.detection.landmarks, wanted))
    landmarks = cv2.transform(ARCFACE_POINTS[None], from_crop)[0]
    return embedder.crop(face.located_at(replace(face.detection, landmarks=landmarks)))[:, ::-1]
