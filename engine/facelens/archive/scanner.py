"""Reading one file of a scan, and storing what it shows."""

import hashlib
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from facelens.archive import name_sync
from facelens.archive.index import FeatureIndex
from facelens.errors import PhotoError
from facelens.library import erasure, photos
from facelens.library.faces import (
    FaceRecord,
    FoundBy,
    PackedFace,
    Status,
    add_face,
    faces_in_photo,
    move_face,
    note_found_by_scan,
    same_face,
)
from facelens.library.file_names import waiting_names
from facelens.library.history import Edit, editing
from facelens.library.photos import PhotoFile, PhotoRecord, StoredPhoto, file_stamp
from facelens.metadata.dates import photo_date, video_date
from facelens.metadata.xmp.files import sidecar_of
from facelens.metadata.xmp.regions import Conflict, PhotoXmp, Region, coincides, pair_up
from facelens.methods.base import Features
from facelens.methods.recognizer import Recognizer
from facelens.names import name_key
from facelens.recognition.scoring import can_be_judged
from facelens.vision.faces import Box, Face, cut_face, detection_from_box
from facelens.vision.photo_files import is_video
from facelens.vision.photos import Photo, decode_photo, has_more_pages, read_file, read_header
from facelens.vision.raw import is_raw

_SAME_PICTURE_RATE = 1e-9


class Outcome(StrEnum):
    READ = "read"
    KNOWN = "known"
    """Read, but only to find that it is a photo of the library's that has moved, been copied or got a sidecar."""
    UNCHANGED = "unchanged"
    FAILED = "failed"


@dataclass(frozen=True)
class ScannedPhoto:
    """`faces` counts those that are new to the library, and `names` are those that were taken from XMP."""

    path: Path
    outcome: Outcome
    faces: int = 0
    names: tuple[str, ...] = ()
    error: str | None = None
    note: str | None = None

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"path": str(self.path)}


@dataclass(frozen=True)
class _Read:
    """`marked` are faces cut where a region has no detected one, and `erased` is where erased people stand.

    `was` is the photo that the path used to hold, and `twins` gives its face for some of `faces`, by their index. The
    regions are `complete` if a sidecar holds every name there is. A video has `moments` for its faces.
    """

    result: ScannedPhoto
    photo: PhotoRecord | None = None
    faces: Sequence[PackedFace] = ()
    regions: Sequence[Region] = ()
    marked: Sequence[PackedFace] = ()
    erased: Sequence[tuple[Box, Face]] = ()
    complete: bool = False
    was: StoredPhoto | None = None
    edited: bool = False
    twins: Mapping[int, int] = field(default_factory=dict)
    moments: Sequence[float] = ()


class Scanner:
    def __init__(self, index: FeatureIndex, roots: Sequence[Path]) -> None:
        self.overwritten: set[int] = set()
        self._pruned: set[int] = set()
        self._index = index
        self._roots = roots
        self._detector = self._index.models.detector.identity
        self._step: int | None = None
        self._recognizer: Recognizer | None = None
        self._lock = threading.Lock()
        with self._index.library.read() as db:
            self._stamps = photos.file_stamps(db, self._detector)
            self._digests = photos.digests(db)
            self._erased = erasure.ErasedPictures(db)

    def examine(self, path: Path, check: Callable[[], object] = lambda: None) -> _Read:
        """All the work that needs no writing. Runs on every core. A video calls `check` often."""
        file = PhotoFile(path, file_stamp(path), file_stamp(sidecar_of(path)))
        if self._stamps.get(os.fsencode(path)) == (file.stamp, file.sidecar_stamp):
            return _Read(ScannedPhoto(path, Outcome.UNCHANGED))
        try:
            return self._read_video(file, check) if is_video(path) else self._read(file, read_file(path))
        except PhotoError as error:
            return _Read(ScannedPhoto(path, Outcome.FAILED, error=str(error)))

    def store(self, reads: Sequence[_Read]) -> list[ScannedPhoto]:
        if not any(read.photo for read in reads):
            return [read.result for read in reads]
        with editing(self._index.library, "Read names from XMP", self._step) as edit:
            results = [self._store_one(edit, read, read.photo) if read.photo else read.result for read in reads]
        self._step = edit.step
        return results

    def _read_video(self, file: PhotoFile, check: Callable[[], object]) -> _Read:
        from facelens.video.survey import survey

        digest, taken = photos.video_digest(file.path), video_date(file.path)
        with self._index.library.read() as db:
            known, was = photos.photo_with_digest(db, digest), photos.photo_at(db, file.path)
            # Its faces have no places by which a second reading could tell them, or the erased, again.
            if known and (known.scanned_by or faces_in_photo(db, known.id) or erasure.erased_boxes(db, known.id)):
                record = PhotoRecord(digest, known.size, taken, file, known.duration)
                return _Read(ScannedPhoto(file.path, Outcome.KNOWN), record, was=was)
        method, placer = self._index.default_method(), self._index.models.detector.placer
        found = survey(method, file.path, check)
        faces = [PackedFace.of(seen.face, placer, {method.feature_key: seen.features}) for seen, _ in found.people]
        record, moments = PhotoRecord(digest, found.size, taken, file, found.duration), [at for _, at in found.people]
        return _Read(ScannedPhoto(file.path, Outcome.READ), record, faces, was=was, moments=moments)

    def _read(self, file: PhotoFile, data: bytes) -> _Read:
        digest = hashlib.sha256(data).hexdigest()
        known = was = None
        stored, erased, unmarked = [], [], []
        if digest in self._digests or os.fsencode(file.path) in self._stamps:
            with self._index.library.read() as db:
                known, was = photos.photo_with_digest(db, digest), photos.photo_at(db, file.path)
                if known:
                    stored, erased = faces_in_photo(db, known.id), erasure.erased_boxes(db, known.id)
                    unmarked = erasure.boxes_without_fingerprint(db, known.id)

        photo = cache(lambda: decode_photo(data, raw=is_raw(file.path)))
        gone = [(box, _cut(photo(), box)) for box in unmarked]
        if known and known.scanned_by == self._detector:
            size, outcome, found = known.size, Outcome.KNOWN, []
        else:
            size, outcome, found = photo().size, Outcome.READ, self._index.models.detector.find(photo())
        gone += [(face.in_photo.box, face) for face in found if self._erased.shown_by(face, size)]
        faces = self._index.pack(found)
        with read_header(data, is_raw(file.path)) as image:
            record = PhotoRecord(digest, size, photo_date(file.path, image), file)
            xmp = PhotoXmp.read(file.path, image, size)
            pages = "It has several pages, and only the first was read." if has_more_pages(image) else None

        places = [face.detection for face in stored if face.seen] + [face.in_photo for face in faces]
        places += map(detection_from_box, erased)
        taken = [place.box for place in places] + [face.box for face in stored]
        missed = [
            self._index.models.detector.face_in(photo(), r.box)
            for r in xmp.regions(places)[0]
            if not coincides(r.box, taken)
        ]
        marked = self._index.pack(missed)
        regions, problem = xmp.regions(places + [face.in_photo for face in missed if face.detection.confidence])
        if regions:
            with self._index.library.read() as db:
                banned = [
                    r.box
                    for r in regions
                    if any(erasure.erased_name(db, name) is erasure.ErasedName.LAST for name in r.names)
                ]
            gone += [(box, _cut(photo(), box)) for box in banned if not coincides(box, erased)]
            regions = self._checked(regions, [*faces, *marked], stored)
        edited, twins = False, {}
        if was and known is None and len(was.files) == 1:
            edited, pairs = self._compared_with(was, size, faces)
            twins = {} if edited else {index: face.id for index, face in pairs.items()}
            for index in list(twins)[:1]:
                gone += [
                    (box, _cut(photo(), box)) for box in self._erased_in(was, pairs[index].box, faces[index], size)
                ]
        result = ScannedPhoto(file.path, outcome, note=f"{problem} No names were taken from it." if problem else pages)
        return _Read(
            result, record, faces, regions, marked, gone, bool(xmp.sidecar) and not problem, was, edited, twins
        )

    def _checked(
        self, regions: list[Region], faces: Sequence[PackedFace], stored: Sequence[FaceRecord]
    ) -> list[Region]:
        """With a conflict on each region whose face the library knows as someone else."""
        key = self._index.method().feature_key
        kept = self._index.features(self._index.method(), [face.id for face in stored if not face.named])
        probes: list[tuple[Box, Features]] = [(face.in_photo.box, face.features[key]) for face in faces]
        probes += [(face.box, kept[face.id]) for face in stored if face.id in kept]
        pairs = pair_up([region.box for region in regions], [box for box, _ in probes])
        verdicts = self._known_people().identify([probes[index][1] for index in pairs.values()])
        wrong = {
            i
            for i, verdict in zip(pairs, verdicts, strict=True)
            if verdict.name and name_key(verdict.name) not in map(name_key, regions[i].names)
        }
        return [
            replace(r, conflict=r.conflict or Conflict.SOMEONE_ELSE) if i in wrong else r for i, r in enumerate(regions)
        ]

    def _known_people(self) -> Recognizer:
        with self._lock:
            if self._recognizer is None:
                self._recognizer = self._index.recognizer()
            return self._recognizer

    def _compared_with(
        self, was: StoredPhoto, size: tuple[int, int], faces: Sequence[PackedFace]
    ) -> tuple[bool, dict[int, FaceRecord]]:
        """Whether only the file's tags have changed; and each new face's own earlier picture, as after a crop."""
        with self._index.library.read() as db:
            stored = [face for face in faces_in_photo(db, was.id) if face.seen and face.status != Status.TAGGED]
        method = self._index.default_method()
        earlier = self._index.features(method, [face.id for face in stored])
        if not faces or not (stored := [face for face in stored if face.id in earlier]):
            return False, {}
        new = np.array([face.features[method.feature_key]["vector"] for face in faces])
        # The same picture again needs no allowance for the kind of face.
        scores = method.scorer.embedder.similarity(new, np.array([earlier[face.id]["vector"] for face in stored]))
        same = scores >= method.scorer.impostors.score_at(_SAME_PICTURE_RATE)
        unmoved = [[same_face([old], face.in_photo.box) is not None for old in stored] for face in faces]
        mutual = same & (scores == scores.max(axis=0)) & (scores == scores.max(axis=1, keepdims=True))
        # Blurred or dark strangers are as alike as that, and a name must not pass from one to another.
        clear = [can_be_judged(face.features[method.feature_key]) for face in faces]
        pairs = {column: row for row, column in np.argwhere(mutual).tolist() if clear[row]}
        retagged = was.size == size and bool((same & unmoved).any(axis=0).all())
        return retagged, {row: stored[column] for column, row in pairs.items()}

    def _erased_in(self, was: StoredPhoto, before: Box, now: PackedFace, size: tuple[int, int]) -> list[Box]:
        """Where the erased people of `was` stand, judging by a face that has moved from `before`."""
        with self._index.library.read() as db:
            boxes = erasure.erased_boxes(db, was.id)
        scale = now.in_photo.side / max(before[2:])
        shift = now.in_photo.centre - scale * detection_from_box(before).centre
        moved = [detection_from_box(box).moved(scale, shift.tolist()) for box in boxes]
        return [each.box for each in moved if (each.centre > 0).all() and (each.centre < size).all()]

    def _store_one(self, edit: Edit, read: _Read, record: PhotoRecord) -> ScannedPhoto:
        db = edit.db
        if read.was and read.edited:
            photos.replace_content(db, read.was.id, record)
        photo = photos.add_photo(db, record)
        photos.mark_scanned(db, photo, self._detector)
        if read.was and read.was.id != photo:
            self.overwritten.add(read.was.id)
        for index, earlier in read.twins.items():
            move_face(db, earlier, photo, read.faces[index])
        if read.was and read.twins:
            photos.inherit_date(db, photo, read.was.id)
            photos.unlist(db, read.was.id)
        if record.digest in self._digests and photo not in self._pruned:
            self._pruned.add(photo)
            photos.drop_paths(db, photo, self._has_gone)

        if record.duration is not None:
            if not faces_in_photo(db, photo):
                for packed, moment in zip(read.faces, read.moments, strict=True):
                    add_face(db, photo, packed, FoundBy.SCAN, moment)
            return replace(read.result, faces=len(read.faces))
        for box, shown in read.erased:
            erasure.note_erased(db, photo, box, shown)
        if read.erased:
            erasure.blank_photo(db, photo)
        stored, erased, added = faces_in_photo(db, photo), erasure.erased_boxes(db, photo), 0
        for found_by, faces in ((FoundBy.SCAN, read.faces), (FoundBy.REGION, read.marked)):
            for face in faces:
                if twin := same_face(stored, face.in_photo.box):
                    note_found_by_scan(db, twin.id)
                elif not coincides(face.in_photo.box, erased):
                    add_face(db, photo, face, found_by)
                    added += found_by is FoundBy.SCAN
        result = replace(read.result, faces=added)
        if erased:
            erasure.drop_paths_if_nobody_left(db, photo)
        if not read.regions and not read.complete:
            return result
        regions = [
            r
            for r in read.regions
            if not any(erasure.erased_name(db, name) is erasure.ErasedName.LAST for name in r.names)
        ]
        claims = name_sync.regions_by_face(db, regions, faces_in_photo(db, photo))
        names = name_sync.read_names(edit, photo, result.path, claims, read.complete)
        conflicts = dict.fromkeys(Conflict(each.conflict or Conflict.UNDONE).note for each in waiting_names(db, photo))
        note = " ".join([*conflicts, "Its names wait for you in Review."]) if conflicts else None
        return replace(result, names=tuple(names), note=result.note or note)

    def _has_gone(self, path: Path) -> bool:
        return any(path.is_relative_to(root) for root in self._roots) and not os.path.lexists(path)


def _cut(photo: Photo, box: Box) -> Face:
    return cut_face(photo, detection_from_box(box))
