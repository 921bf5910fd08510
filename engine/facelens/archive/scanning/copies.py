"""Copies are one photo: a messenger's smaller one, a HEIC's JPEG, or the same pixels with other tags."""

import math
from sqlite3 import Connection

from facelens.library import erased, photos
from facelens.library.crops import load_crops
from facelens.library.faces import SAME_FACE, FaceRecord, faces_in_photo
from facelens.library.photo_changes import merge_photos, rescale_photo
from facelens.library.signatures import StoredSignature, photos_as_bright_as, signature_of
from facelens.metadata.xmp.regions import pair_up
from facelens.vision.faces import overlap
from facelens.vision.sameness import SAME_COPY, detail_correlation

# The shots of a burst are of one size and about as many bytes. A copy of that size was compressed this much harder.
_RECOMPRESSED_FACTOR = 1.5
_SAME_SHAPE = 0.01
# In pixels of the smaller copy: such a face has enough detail to be compared.
_COMPARABLE_SIDE = 20
_MOST_COMPARED = 6


def merge_with_copies(db: Connection, photo: int) -> int | None:
    """Make one photo of this one and its copies, and return its number. None if it has no copies."""
    merged = None
    while own := signature_of(db, photo):
        others = [(other, signature_of(db, other)) for other in photos_as_bright_as(db, photo)]
        alike = [
            (own.signature.difference(its.signature), other, its) for other, its in others if its and _alike(own, its)
        ]
        copies = (
            other
            for _, other, its in sorted(alike, key=lambda each: each[:2])
            if _faces_agree(db, photo, other, own, its)
        )
        if (copy := next(copies, None)) is None:
            break
        photo = merged = _merge(db, photo, copy)
    return merged


def same_moment(first: StoredSignature | None, second: StoredSignature | None) -> bool:
    """False only if a camera says that they were taken at different times, and their pixels differ too."""
    if not (first and second and first.captured and second.captured):
        return True
    return first.captured == second.captured or _same_pixels(first, second)


def _same_pixels(first: StoredSignature, second: StoredSignature) -> bool:
    return first.size == second.size and first.signature.checksum == second.signature.checksum


def _alike(first: StoredSignature, second: StoredSignature) -> bool:
    if _same_pixels(first, second):
        # Neither is the better file, so neither's capture time may stand for the other's.
        return first.captured == second.captured and first.signature.matches(second.signature)
    fewer, more = sorted((first.file_bytes, second.file_bytes))
    derived = first.size != second.size or more >= _RECOMPRESSED_FACTOR * fewer
    shapes = (each.size[0] / each.size[1] for each in (first, second))
    same_shape = math.isclose(*shapes, rel_tol=_SAME_SHAPE)
    return derived and same_shape and same_moment(first, second) and first.signature.matches(second.signature)


def _faces_agree(db: Connection, photo: int, other: int, own: StoredSignature, its: StoredSignature) -> bool:
    """A signature is too coarse to show whose a small face is. And the user may have given one face two names."""
    sizes = {each: photos.photo_size(db, each) for each in (photo, other)}
    faces = faces_in_photo(db, photo)
    others = [face.scaled(max(sizes[photo]) / max(sizes[other])) for face in faces_in_photo(db, other)]
    pairs = _same_places(faces, others)
    if any(first.named and second.named and first.person != second.person for first, second in pairs):
        return False
    least = _COMPARABLE_SIDE * max(sizes[photo]) / min(max(own.size), max(its.size))
    largest = sorted((pair for pair in pairs if max(pair[0].box[2:]) >= least), key=lambda pair: -pair[0].box[2])
    crops = load_crops(db, [face.id for pair in largest[:_MOST_COMPARED] for face in pair])
    correlations = [
        detail_correlation(*(crops[face.id].unpack() for face in pair)) for pair in largest[:_MOST_COMPARED]
    ]
    # With a head blanked, a signature alone would match anybody before the same backdrop.
    enough = correlations or (own.signature.whole and its.signature.whole)
    return bool(enough) and all(correlation >= SAME_COPY for correlation in correlations)


def _merge(db: Connection, photo: int, other: int) -> int:
    """The faces that stay are those of the sharper one, or else of the older one."""

    def rank(each: int) -> tuple[bool, int, int]:
        stored = signature_of(db, each)
        assert stored
        return photos.is_scanned(db, each), max(stored.size), -each

    copy, kept = sorted((photo, other), key=rank)
    rescale_photo(db, copy, photos.photo_size(db, kept))
    pairs = _same_places(faces_in_photo(db, copy), faces_in_photo(db, kept))
    merge_photos(db, copy, kept, {old.id: new.id for old, new in pairs})
    erased.remove_erased(db, kept)
    return kept


def _same_places(faces: list[FaceRecord], others: list[FaceRecord]) -> list[tuple[FaceRecord, FaceRecord]]:
    pairs = pair_up([face.box for face in faces], [face.box for face in others])
    return [(faces[a], others[b]) for a, b in pairs.items() if overlap(faces[a].box, others[b].box) > SAME_FACE]
