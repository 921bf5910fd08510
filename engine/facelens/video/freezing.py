"""Telling a live source that repeats one picture from one that shows a quiet scene."""

import cv2
import numpy as np

from facelens.video.frames import Frame

# Of 255: the frames between two keyframes of one picture refine it by less than this, on average in each small block.
_REFINEMENT = 6
_BLOCKS = (64, 36)


class FreezeCheck:
    """Drivers and recorders repeat the last picture of a camera that they have lost.

    A sensor's noise makes each keyframe new, whereas the frames between may well be equal. So a source is frozen from
    a keyframe that equals the one before, with nothing having happened in between.
    """

    def __init__(self) -> None:
        self._key = np.empty(0)
        self._key_blocks: np.ndarray | None = None
        self._eventful = False
        self._frozen = False

    def repeats(self, frame: Frame) -> bool:
        if frame.key:
            self._frozen = not self._eventful and np.array_equal(frame.pixels[::8], self._key[::8])
            self._key = frame.pixels
            self._key_blocks = None
            self._eventful = False
        elif self._key.size and not self._eventful:
            if self._key_blocks is None:
                self._key_blocks = _blocks(self._key)
            self._eventful = cv2.absdiff(_blocks(frame.pixels), self._key_blocks).max() > _REFINEMENT
            self._frozen = self._frozen and not self._eventful
        return self._frozen


def _blocks(pixels: np.ndarray) -> np.ndarray:
    sparse = cv2.resize(pixels, (4 * _BLOCKS[0], 4 * _BLOCKS[1]))
    return cv2.resize(sparse, _BLOCKS, interpolation=cv2.INTER_AREA)
