"""Putting what a scan has read into the library."""

from collections.abc import Sequence
from dataclasses import replace
from sqlite3 import Connection

from facelens.archive import name_sync
from facelens.archive.index import FeatureIndex
from facelens.archive.scanning.copies import merge_with_copies
from facelens.archive.scanning.edits import inherit
from facelens.archive.scanning.reading import FoundFace, Reading
from facelens.archive.scanning.results import ScannedPhoto
from facelens.archive.upkeep import follow_files
from facelens.library import erased, photo_files, photos
from facelens.library.faces import (
    FoundBy,
    Status,
    add_face,
    faces_in_photo,
    faces_with_ids,
    note_found_by_scan,
    same_face,
)
from facelens.library.file_names import waiting_names
from facelens.library.history import Edit, undoable
from facelens.library.photo_changes import copy_answers, drop_unanswered, relatives, replace_face
from facelens.library.photo_files import PhotoRecord
from facelens.library.signatures import store_signature
from facelens.metadata.xmp.regions import Conflict, coincides
from facelens.vision.faces import scaled_box


class Storer:
    """For one scan. The names that it reads from files make one undo step."""

    def __init__(self, index: FeatureIndex) -> None:
        self._library = index.library
        self._method = index.default_method()
        self._detector = index.models.detector.identity
        self._step: int | None = None
        self._heirs: dict[int, int] = {}

    def store(self, readings: Sequence[Reading]) -> list[ScannedPhoto]:
        if not any(reading.record for reading in readings):
            return [reading.result for reading in readings]
        with self._library.write() as db:
            results = [self._store_file(db, each, each.record) if each.record else each.result for each in readings]
            with undoable(db, "Read names from XMP", self._step) as edit:
                results = [_take_names(edit, *pair) for pair in zip(readings, results, strict=True)]
        self._step = edit.step
        return results

    def hand_over(self, db: Connection, gone: Sequence[int]) -> None:
        """These photos have no file any more. Their faces give way to the same faces in their edits."""
        for photo in gone:
            for face in faces_in_photo(db, photo):
                if face.id in self._heirs:
                    replace_face(db, face.id, self._heirs[face.id])

    def _store_file(self, db: Connection, reading: Reading, record: PhotoRecord) -> ScannedPhoto:
        photo = photos.add_photo(db, record)
        for digest in reading.aliases:
            photo_files.add_content(db, digest, photo, record.size)
        searched_before = photos.is_scanned(db, photo)
        scale = _scale(db, photo, record)
        if photos.must_be_searched_again(db, photo):
            found = [scaled_box(face.packed.in_photo.box, scale) for face in reading.faces or ()]
            drop_unanswered(db, [face.id for face in faces_in_photo(db, photo) if not coincides(face.box, found)])
        photos.mark_scanned(db, photo, self._detector)
        for box, shown in reading.erased:
            erased.note_erased(db, photo, scaled_box(box, scale), shown.scaled(scale))
        result = replace(reading.result, faces=_add_faces(db, photo, reading.faces or (), scale))
        if reading.signature:
            store_signature(db, photo, reading.signature)
        erased.remove_erased(db, photo)

        merged = merge_with_copies(db, photo) if reading.signature else None
        photo = merged or photo
        earlier = _photo_of(db, reading.earlier)
        if merged:
            result = replace(result, faces=0) if earlier == photo else replace(result, copy=True)
        elif not searched_before:
            shared = self._inherit(db, photo, earlier)
            result = replace(result, faces=max(min(result.faces, len(faces_in_photo(db, photo))) - shared, 0))
        _pass_on_ignored(db, photo, reading.faces or (), _scale(db, photo, record))

        if reading.names:
            _add_marked_faces(db, photo, reading, _scale(db, photo, record))
        follow_files(db, {photo, earlier or photo})
        erased.drop_paths_if_nobody_left(db, photo)
        return result

    def _inherit(self, db: Connection, photo: int, earlier: int | None) -> int:
        """From the photo that it has overwritten, or from its edits if it has come back. Returns how many faces did."""
        shared: set[int] = set()
        for other in relatives(db, photo) or ([earlier] if earlier and earlier != photo else []):
            heirs = inherit(db, self._method, photo, other)
            self._heirs |= heirs
            shared.update(heirs.values())
        return len(shared)


def _photo_of(db: Connection, digest: str | None) -> int | None:
    """Looked up anew each time, since a photo that is merged with its copy may get another number."""
    found = photo_files.content(db, digest) if digest else None
    return found[0] if found else None


def _scale(db: Connection, photo: int, record: PhotoRecord) -> float:
    """From pixels of the file to those in which the photo's faces are measured."""
    return max(photos.photo_size(db, photo)) / max(record.size)


def _add_faces(db: Connection, photo: int, faces: Sequence[FoundFace], scale: float) -> int:
    stored = faces_in_photo(db, photo)
    added = 0
    for face in faces:
        packed = face.packed.scaled(scale)
        at_that_moment = [each for each in stored if each.moment == face.moment]
        if same := same_face(at_that_moment, packed.in_photo.box):
            note_found_by_scan(db, same.id)
        elif not coincides(packed.in_photo.box, erased.erased_boxes(db, photo)):
            add_face(db, photo, packed, FoundBy.SCAN, face.moment)
            added += 1
    return added


def _pass_on_ignored(db: Connection, photo: int, faces: Sequence[FoundFace], scale: float) -> None:
    for face in faces:
        originals = faces_with_ids(db, [face.ignored]) if face.ignored else []
        for original in (each for each in originals if each.status == Status.IGNORED):
            if same := same_face(faces_in_photo(db, photo), scaled_box(face.packed.in_photo.box, scale)):
                copy_answers(db, original.id, same.id)


def _add_marked_faces(db: Connection, photo: int, reading: Reading, scale: float) -> None:
    assert reading.names
    for face in (each.scaled(scale) for each in reading.names.faces):
        taken = [each.box for each in faces_in_photo(db, photo)] + erased.erased_boxes(db, photo)
        if not coincides(face.in_photo.box, taken):
            add_face(db, photo, face, FoundBy.REGION)


def _take_names(edit: Edit, reading: Reading, result: ScannedPhoto) -> ScannedPhoto:
    db = edit.db
    names = reading.names
    if not (names and reading.record and (names.regions or names.complete)):
        return result
    photo = _photo_of(db, reading.record.digest)
    assert photo
    scale = _scale(db, photo, reading.record)
    regions = [replace(region, box=scaled_box(region.box, scale)) for region in names.regions]
    by_face = name_sync.regions_by_face(db, regions, faces_in_photo(db, photo))
    taken = name_sync.read_names(edit, photo, result.path, by_face, names.complete)
    conflicts = dict.fromkeys(Conflict(each.conflict or Conflict.UNDONE).note for each in waiting_names(db, photo))
    note = " ".join([*conflicts, "Its names wait for you in Review."]) if conflicts else None
    return replace(result, names=tuple(taken), note=result.note or note)
