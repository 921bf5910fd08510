"""Which of a photo's several faces is the person being enrolled?"""

from collections.abc import Sequence

from facelens.library.faces import PackedFace
from facelens.methods.base import Features, Method
from facelens.methods.recognizer import Recognizer
from facelens.vision.prominence import dominant_face

CrowdedPhoto = tuple[tuple[int, int], Sequence[PackedFace]]

# In tail lengths: how far the matching face must be ahead of any other that matches too, such as a relative's.
_CLEAR_LEAD = 3.0


def choose_faces(method: Method, photos: Sequence[CrowdedPhoto], references: Sequence[Features]) -> list[int | None]:
    """For each photo, the face that matches `references`, or else the dominant one, or else None."""
    dominant = [dominant_face([face.in_photo for face in faces], size) for size, faces in photos]
    features = [[face.features[method.enrolled_key] for face in faces] for _, faces in photos]
    references = references or [own[index] for own, index in zip(features, dominant, strict=True) if index is not None]
    if not references:
        return dominant
    person = Recognizer.fit(method, references, ["person"] * len(references))
    matching = [_matching_face(person, own) for own in features]
    return [fallback if match is None else match for match, fallback in zip(matching, dominant, strict=True)]


def _matching_face(person: Recognizer, faces: Sequence[Features]) -> int | None:
    # Each face is a chance of a false match, so they share the risk.
    risk = person.risk / 2 ** len(faces).bit_length()
    margins = [
        person.judge(f, row, risk).candidates[0].margin for f, row in zip(faces, person.scores(faces), strict=True)
    ]
    second, best = sorted(margins)[-2:]
    return margins.index(best) if best >= 0 and (second < 0 or best - second >= _CLEAR_LEAD) else None
