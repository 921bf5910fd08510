"""Synthetic people, for machines that have no photos."""

import cv2
import numpy as np

from facelens.features.keypoints.sift import textured_pictures


def sittings(people, photos, side=96):
    """(people × photos, side, side) and their labels. A person is a texture, and a photo turns it and adds noise."""
    random = np.random.default_rng(1)

    def photo(texture):
        turn = cv2.getRotationMatrix2D((side / 2, side / 2), random.uniform(-12, 12), random.uniform(0.95, 1.05))
        turned = cv2.warpAffine(texture, turn, (side, side), borderMode=cv2.BORDER_REFLECT)
        return (turned + random.normal(0, 3, turned.shape)).clip(0, 255).astype(np.uint8)

    pictures = [photo(texture) for texture in textured_pictures(people, side) for _ in range(photos)]
    return np.array(pictures), np.repeat(np.arange(people), photos)
