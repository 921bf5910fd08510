"""Keeping an erased face out of pictures, without keeping anything that recognises the person."""

from collections.abc import Sequence

import cv2
import numpy as np

from facelens.vision.faces import Box, Face, overlap

# In sides of the face's box. It takes in the hair and the ears, at any angle.
HEAD_RADIUS = 0.75
_BLURRED_SIDE = 4
_FREQUENCIES = 12
# Of 144 bits. Resizing and saving again changed up to 12, and two people in one studio differed in 18 or more.
_SAME_PICTURE_BITS = 12


def without_others(face: Face, others: Sequence[Box]) -> np.ndarray | None:
    """The crop with the heads at `others`, in pixels of the photo, painted out. None if it shows none of them."""
    mask = np.zeros(face.image.shape[:2], np.uint8)
    for box in others:
        # The user may have enrolled an erased face again.
        if overlap(box, face.in_photo.box) < 0.5:
            x, y, width, height = _in_crop(face, box)
            cv2.circle(
                mask, (round(x + width / 2), round(y + height / 2)), round(HEAD_RADIUS * max(width, height)), 1, -1
            )
    own = face.detection
    cv2.ellipse(mask, (own.centre.tolist(), own.box[2:], own.angle), 0, -1)
    if not mask.any():
        return None
    image = face.image.copy()
    image[mask > 0] = image[mask > 0].mean(axis=0)
    return image


def fingerprint(face: Face, box: Box) -> bytes:
    """A perceptual hash of `box`, in pixels of the photo. Another photo of the same person gives another."""
    x, y, width, height = _in_crop(face, box)
    matrix = np.array([[1, 0, -x], [0, 1, -y]]) * [[64 / max(width, 1)], [64 / max(height, 1)]]
    grey = cv2.warpAffine(
        cv2.cvtColor(face.image, cv2.COLOR_RGB2GRAY), matrix, (64, 64), borderMode=cv2.BORDER_REPLICATE
    )
    low = cv2.dct(grey.astype(np.float32))[:_FREQUENCIES, :_FREQUENCIES]
    return np.packbits(low > np.median(low)).tobytes()


def same_picture(first: bytes, second: bytes) -> bool:
    return (int.from_bytes(first) ^ int.from_bytes(second)).bit_count() <= _SAME_PICTURE_BITS


def _in_crop(face: Face, box: Box) -> Box:
    x, y, width, height = (value / face.zoom for value in box)
    return x - face.origin[0] / face.zoom, y - face.origin[1] / face.zoom, width, height


def blurred_but_for(pixels: np.ndarray, others: Sequence[Box], kept: Sequence[Box]) -> np.ndarray:
    """The photo with the heads at `others` blurred beyond recognition, and the faces at `kept` as they are."""
    result = pixels.copy()
    for x, y, width, height in others:
        radius, centre = HEAD_RADIUS * max(width, height), np.array([x + width / 2, y + height / 2])
        (left, top), (right, bottom) = (np.rint(centre + side * 1.2 * radius).clip(0).astype(int) for side in (-1, 1))
        if (area := result[top:bottom, left:right]).size:
            rows, columns = np.ogrid[top : top + area.shape[0], left : left + area.shape[1]]
            share = ((1.2 - np.hypot(columns - centre[0], rows - centre[1]) / radius) * 5).clip(0, 1)[..., None]
            coarse = cv2.resize(area, (_BLURRED_SIDE,) * 2, interpolation=cv2.INTER_AREA)
            area[:] = area * (1 - share) + cv2.resize(coarse, area.shape[1::-1], interpolation=cv2.INTER_CUBIC) * share
    mask = np.zeros(pixels.shape[:2], np.uint8)
    for x, y, width, height in kept:
        cv2.ellipse(mask, ((x + width / 2, y + height / 2), (width, height), 0), 1, -1)
    return cv2.copyTo(pixels, mask, result)
