"""Whatever may be a face. This is for blurring, where a miss costs far more than a false alarm."""

import math
from collections.abc import Iterator, Sequence

import cv2

from facelens.vision.detection.search import Detector, distinct
from facelens.vision.faces import Detection
from facelens.vision.photos import Photo

_FAINTEST = 0.1
_TURNS = (45, 90, 180, 270, 315)
_SMALLEST_FACE = 10
_MARGIN = 16
# Long sides in pixels. Large pictures are searched in overlapping tiles, and only upright. Small ones are enlarged.
_TILE_SIDE = 2048
_TILE_OVERLAP = 128
_ENLARGED_UP_TO = 1360
_SMALLEST_SIDE = 80

# The log-odds that a proposal is a face, by a logistic regression on WIDER FACE and MAFA. A face is likelier beside
# others of its size at its height, and in a photo where none was found.
_BASE_ODDS = -5.1
_CONFIDENCE_WEIGHT = 6.1
_COMPANY_WEIGHT = 0.37
_NO_COMPANY = 0.02
_EMPTY_PHOTO_ODDS = 1.9
# A needless blur spoils more of the photo the larger it is. So the odds must be this many times its share of the width.
_ODDS_PER_SIZE = 0.55
_LEAST_ODDS = 0.02


def possible_faces(detector: Detector, photo: Photo, faces: Sequence[Detection]) -> list[Detection]:
    """The places that are worth blurring, besides the `faces` that were found. `photo` has all of its pixels."""
    proposals = sorted(_proposals(detector, photo), key=lambda each: -each.confidence)
    inside = (
        each for each in proposals if all(0 <= at <= side for at, side in zip(each.centre, photo.size, strict=True))
    )
    return distinct((each for each in inside if _is_worth_blurring(each, faces, photo.size)), faces)


def _proposals(detector: Detector, photo: Photo) -> Iterator[Detection]:
    side = max(photo.size)
    if side <= _ENLARGED_UP_TO:
        enlarged = cv2.resize(photo.pixels, None, fx=1.5, fy=1.5, interpolation=cv2.INTER_CUBIC)
        yield from detector.propose(Photo(enlarged, photo.size), math.inf, 0, _MARGIN, _FAINTEST)
    pixels = photo.pixels
    while max(pixels.shape[:2]) >= _SMALLEST_SIDE and min(pixels.shape[:2]) > 1:
        if max(pixels.shape[:2]) > _TILE_SIDE:
            yield from _in_tiles(detector, Photo(pixels, photo.size))
        else:
            for turn in (0, *_TURNS):
                yield from detector.propose(Photo(pixels, photo.size), math.inf, turn, _MARGIN, _FAINTEST)
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _in_tiles(detector: Detector, photo: Photo) -> Iterator[Detection]:
    zoom = 1 / photo.scale
    rows, columns = (
        range(0, max(length - _TILE_OVERLAP, 1), _TILE_SIDE - _TILE_OVERLAP) for length in photo.pixels.shape[:2]
    )
    for top in rows:
        for left in columns:
            tile = Photo.from_pixels(photo.pixels[top : top + _TILE_SIDE, left : left + _TILE_SIDE])
            found = detector.propose(tile, math.inf, 0, _MARGIN, _FAINTEST)
            yield from (each.moved(zoom, (left * zoom, top * zoom)) for each in found)


def _is_worth_blurring(place: Detection, faces: Sequence[Detection], size: tuple[int, int]) -> bool:
    if place.side < _SMALLEST_FACE:
        return False
    company = _NO_COMPANY + sum(_kinship(place, face) for face in faces)
    log_odds = _BASE_ODDS + _CONFIDENCE_WEIGHT * place.confidence + _COMPANY_WEIGHT * math.log(company)
    odds = math.exp(log_odds + (0 if faces else _EMPTY_PHOTO_ODDS))
    return odds > max(_LEAST_ODDS, _ODDS_PER_SIZE * place.side / math.sqrt(size[0] * size[1]))


def _kinship(place: Detection, face: Detection) -> float:
    """1 for a face of the same size at the same height, and nearly 0 for one that is unlike in either."""
    size = math.log(place.side / face.side) / 0.4
    height = (place.middle.imag - face.middle.imag) / (2 * face.side)
    return math.exp(-(size**2 + height**2) / 2)
