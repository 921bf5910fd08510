"""The eight ways in which EXIF says a picture is stored."""

import cv2
import numpy as np

# Whether rows and columns are exchanged, and then OpenCV's code for the flip.
_STEPS = {
    1: (False, None),
    2: (False, 1),
    3: (False, -1),
    4: (False, 0),
    5: (True, None),
    6: (True, 1),
    7: (True, -1),
    8: (True, 0),
}
ORIENTATIONS = tuple(_STEPS)


def upright(stored: np.ndarray, orientation: object) -> np.ndarray:
    """The pixels as a viewer shows them. Any other value of the tag leaves them as they are."""
    transposed, flip = _STEPS[orientation if orientation in ORIENTATIONS else 1]
    pixels = cv2.transpose(stored) if transposed else stored
    return pixels if flip is None else cv2.flip(pixels, flip)


def shown_size(stored: tuple[int, int], orientation: int) -> tuple[int, int]:
    """It also gives the stored size for the shown one."""
    return stored[::-1] if _STEPS[orientation][0] else stored
