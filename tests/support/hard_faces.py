"""The faces that a family archive is full of, for the benchmarks. The face network was trained on none of them."""

import io
import re

import cv2
import numpy as np
from PIL import Image, ImageFilter

from scripts.face_network.split import TRAINING_FAMILIES, is_held_out
from tests.support.covered import mfr2_photos, unseen_lfw_people
from tests.support.data import SHARED

DATA = SHARED / "data"
SPOILT = ("blurred", "shaken", "dark")


def spoil(pixels, kind, seed):
    """A photo of LFW's size as a camera would spoil it, by other code than the network was trained with."""
    rng = np.random.default_rng(seed)
    if kind == "blurred":
        pixels = np.asarray(Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(rng.uniform(2, 6))))
    elif kind == "shaken":
        kernel = np.zeros((31, 31), np.float32)
        kernel[15, 15 - (reach := rng.integers(5, 13)) : 16 + reach] = 1
        kernel = cv2.warpAffine(kernel, cv2.getRotationMatrix2D((15, 15), rng.uniform(0, 180), 1), (31, 31))
        pixels = cv2.filter2D(pixels, -1, kernel / kernel.sum())
    else:
        pixels = (pixels * rng.uniform(0.08, 0.25) + rng.normal(0, rng.uniform(2, 7), pixels.shape)).clip(0, 255)
    Image.fromarray(pixels.astype(np.uint8)).save(file := io.BytesIO(), "JPEG", quality=85)
    return np.asarray(Image.open(file))


def labelled_photos(held_out=True):
    """For each set, (path, person, remark). The remark is an age, a family, a pose, or whether a mask is worn.

    Without `held_out`, the people of LFW, London and the families are those on whom constants may be chosen.
    """
    lfw = (
        unseen_lfw_people()
        if held_out
        else [sorted(f.iterdir()) for f in sorted(DATA.glob("lfw/*/")) if not is_held_out(f.name)]
    )
    families = sorted(DATA.glob("families/F*"))
    families = families[TRAINING_FAMILIES:] if held_out else families[TRAINING_FAMILIES - 170 : TRAINING_FAMILIES]
    return {
        "lfw": [(path, path.parent.name, None) for own in lfw for path in own],
        "families": [(p, f"{f.name}/{p.parent.name}", f.name) for f in families for p in sorted(f.glob("*/*"))],
        "fgnet": [(p, p.name[:3], int(re.search(r"A(\d+)", p.name)[1])) for p in sorted(DATA.glob("fgnet/*/*"))],
        "london": [
            (p, p.parent.name, p.stem)
            for p in sorted(DATA.glob("london/*/*"))
            if is_held_out(p.parent.name) == held_out
        ],
        "jaffe": [(p, p.parent.name, None) for p in sorted(DATA.glob("jaffe/*/*"))],
        "orl": [(p, p.parent.name, None) for p in sorted(DATA.glob("orl/*/*"))],
        "mfr2": mfr2_photos(),
    }
