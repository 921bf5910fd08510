"""Faces with a part of somebody else's."""

from dataclasses import replace

import cv2
import numpy as np

from facelens.vision.alignment import similarity_transform

MAIN_PARTS = ("left eye", "right eye", "nose", "mouth")


def with_part_of(face, donor, name):
    """Blended in by Poisson's equation, round the landmarks, which is not how the product exchanges parts."""
    points, size = face.detection.landmarks, face.image.shape[1::-1]
    eyes = np.linalg.norm(points[1] - points[0])
    centre, axes = {
        "left eye": (points[0], (0.46, 0.32)),
        "right eye": (points[1], (0.46, 0.32)),
        "nose": (0.8 * points[2] + 0.2 * points[:2].mean(axis=0), (0.42, 0.45)),
        "mouth": (points[3:].mean(axis=0), (0.7, 0.38)),
    }[name]
    mask = np.zeros(size[::-1], np.uint8)
    cv2.ellipse(mask, (centre, np.multiply(axes, 2 * eyes), face.detection.angle), 255, cv2.FILLED)
    mask[[0, -1]] = mask[:, [0, -1]] = 0
    moved = cv2.warpAffine(donor.image, similarity_transform(donor.detection.landmarks, points), size)
    x, y, width, height = cv2.boundingRect(mask)
    image = cv2.seamlessClone(moved, face.image, mask, (x + width // 2, y + height // 2), cv2.NORMAL_CLONE)
    return replace(face, image=image)
