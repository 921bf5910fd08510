"""What about two faces raised the bar for them."""

import cv2
import numpy as np

from facelens.ages import Age
from facelens.features.occlusion import is_covered
from facelens.recognition.scoring import Described, Scorer
from facelens.vision.alignment import Crop, crop_face
from facelens.vision.faces import Face
from facelens.vision.quality import pose, sharpness

# The bias is worth a word once it stands for so many times more false matches.
_NOTICEABLE = 4
_BLURRED = 0.15
_DARK = 55
_TURNED = 0.35
_SMALL_PIXELS = 40
_OLDEST_CHILD = 12
_LIKE_CHILDREN = "many strangers look like these two, as happens most with children and with old prints"


def conditions(face: Face) -> list[str]:
    """What makes the face hard to judge, in words that can follow "it is"."""
    brightness = cv2.cvtColor(crop_face(face, Crop.ALIGNED, (32, 32)), cv2.COLOR_RGB2GRAY)[8:28, 8:24]
    found = {
        "blurred": sharpness(face) < _BLURRED,
        "dark": np.quantile(brightness, 0.9) < _DARK,
        "turned aside": abs(pose(face.detection)[0]) > _TURNED,
        "partly covered": is_covered(face),
    }
    return [words for words, holds in found.items() if holds]


def raised_bar(
    scorer: Scorer,
    faces: tuple[Face, Face],
    features: tuple[Described, Described],
    ages: tuple[Age | None, Age | None] = (None, None),
) -> str:
    """A sentence on the population bias that was taken off the pair's score, or nothing if it was slight."""
    templates = scorer.templates(features)
    bias = float(scorer.bias(templates[:1], templates[1:])[0, 0])
    if bias < scorer.impostors.step(_NOTICEABLE):
        return ""
    first, second = (" and ".join(_kinds(face, age)) for face, age in zip(faces, ages, strict=True))
    causes = [f"the {side} face is {words}" for side, words in (("left", first), ("right", second)) if words]
    cause = f"both faces are {first}" if first and first == second else " and ".join(causes)
    # FaceLens guesses no ages, so without a birthday it can only say what the usual cause is.
    because = f"{cause}, and such faces often look alike" if cause else _LIKE_CHILDREN
    return f"The bar is higher because {because}. {bias:.2f} was taken off the score."


def _kinds(face: Face, age: Age | None) -> list[str]:
    young = ["young"] if age and age.oldest <= _OLDEST_CHILD else []
    small = ["small"] if face.in_photo.side < _SMALL_PIXELS else []
    return young + (small or conditions(face))
