"""Keeping an erased face out of pictures, without keeping anything that recognises the person."""

from collections.abc import Sequence

import cv2
import numpy as np

from facelens.vision.faces import Box, Detection, Face, overlap

# In sides of the face's box. It takes in the hair and the ears, at any angle.
HEAD_RADIUS = 0.75
_BLURRED_SIDE = 4
_FADE = 0.2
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


def blurred_but_for(pixels: np.ndarray, blurred: Sequence[Detection], sharp: Sequence[Detection]) -> np.ndarray:
    """The photo with some heads blurred beyond recognition. Where one reaches over a `sharp` face, that stays."""
    result = pixels.copy()
    for head in blurred:
        area, share = _oval(pixels, head, (2 * HEAD_RADIUS * head.side,) * 2)
        if share.size:
            coarse = cv2.resize(result[area], (_BLURRED_SIDE,) * 2, interpolation=cv2.INTER_AREA)
            smooth = cv2.resize(coarse, share.shape[::-1], interpolation=cv2.INTER_CUBIC)
            result[area] = cv2.blendLinear(smooth, result[area], share, 1 - share)
    for face in sharp:
        area, share = _oval(pixels, face, face.box[2:])
        if share.size:
            result[area] = cv2.blendLinear(pixels[area], result[area], share, 1 - share)
    return result


def _oval(pixels: np.ndarray, place: Detection, size: Sequence[float]) -> tuple[tuple[slice, slice], np.ndarray]:
    """The part of the picture round an oval at `place`, and a share that is 1 within the oval and fades outside it."""
    reach = (1 + _FADE) * max(size) / 2
    low, high = (np.rint(place.centre + side * reach).clip(0, pixels.shape[1::-1]).astype(int) for side in (-1, 1))
    area = (slice(low[1], high[1]), slice(low[0], high[0]))
    rows, columns = np.ogrid[area]
    upright = (columns + 1j * rows - place.middle) * np.exp(-1j * np.radians(place.angle))
    distance = 2 * np.hypot(upright.real / size[0], upright.imag / size[1])
    return area, ((1 + _FADE - distance) / _FADE).clip(0, 1).astype(np.float32)
