"""Reading folders of unsorted photos into the library."""

import hashlib
import io
import itertools
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.errors import PhotoError, UsageError
from facelens.library import erasure, photos
from facelens.library.faces import FaceRecord, PackedFace, Status, add_face, faces_in_photo, same_face
from facelens.library.history import Edit, editing, keep_through_undo
from facelens.library.photos import PhotoFile, PhotoRecord, StoredPhoto, file_stamp
from facelens.library.xmp import sync
from facelens.library.xmp.files import sidecar_of
from facelens.library.xmp.regions import Doubt, PhotoXmp, Region, coincides, pair_up
from facelens.methods.base import Features
from facelens.methods.recognizer import Recognizer
from facelens.progress import Progress, counted, silent
from facelens.vision.faces import Box, Face, cut_face, detection_from_box
from facelens.vision.photo_files import as_paths, find_photos
from facelens.vision.photos import Photo, decode_photo, has_more_pages, open_image, read_file
from facelens.workflows.enroll import face_in_box, timed_batches
from facelens.workflows.suggest import refresh_suggestions
from facelens.workflows.workspace import Workspace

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

    `was` is the photo that the path used to hold. The regions are `complete` if a sidecar holds every name there is.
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


def scan(
    workspace: Workspace, paths: str | Path | Iterable[str | Path] = (), progress: Progress = silent
) -> list[ScannedPhoto]:
    """Scan the pictures at or under `paths`, or else every folder scanned before, and sort the faces into groups."""
    results = list(scan_each(workspace, paths, progress))
    refresh_suggestions(workspace, progress)
    return results


def missing_folders(workspace: Workspace) -> list[Path]:
    """Those that a rescan passes over. They may be on an unplugged drive, so nothing of theirs is dropped."""
    with workspace.library.read() as db:
        folders = photos.scanned_folders(db)
    return list(itertools.filterfalse(os.path.isdir, folders))


def scan_each(
    workspace: Workspace, paths: str | Path | Iterable[str | Path] = (), progress: Progress = silent
) -> Iterator[ScannedPhoto]:
    """Give each result once it is safely stored. `refresh_suggestions` may run meanwhile, and must run afterwards."""
    roots = [Path(os.path.realpath(path)) for path in as_paths(paths)]
    if not roots:
        with workspace.library.read() as db:
            earlier = photos.scanned_folders(db)
        if not earlier:
            raise UsageError("No folder has been scanned yet, so there is none to scan again.")
        roots = list(filter(os.path.isdir, earlier))
    if folders := list(filter(os.path.isdir, roots)):
        with workspace.library.write() as db:
            photos.remember_folders(db, folders)
    files = list(counted(find_photos(roots), "Looking for photos", 0, progress))

    scanner = _Scanner(workspace, roots)
    for batch in timed_batches(counted(parallel_map(scanner.examine, files), "Scanning", len(files), progress)):
        yield from scanner.store(batch)
    if scanner.overwritten:
        with workspace.library.write() as db:
            photos.drop_overwritten(db, scanner.overwritten)


class _Scanner:
    def __init__(self, workspace: Workspace, roots: Sequence[Path]) -> None:
        self.overwritten: set[int] = set()
        self._pruned: set[int] = set()
        self._workspace, self._roots = workspace, roots
        self._detector = workspace.models.detector.identity
        self._step: int | None = None
        self._recognizer: Recognizer | None = None
        self._lock = threading.Lock()
        with workspace.library.read() as db:
            self._stamps = photos.file_stamps(db, self._detector)
            self._digests = photos.digests(db)
            self._erased = erasure.ErasedPictures(db)

    def examine(self, path: Path) -> _Read:
        """All the work that needs no writing. Runs on every core."""
        file = PhotoFile(path, file_stamp(path), file_stamp(sidecar_of(path)))
        if self._stamps.get(os.fsencode(path)) == (file.stamp, file.sidecar_stamp):
            return _Read(ScannedPhoto(path, Outcome.UNCHANGED))
        try:
            return self._read(file, read_file(path))
        except PhotoError as error:
            return _Read(ScannedPhoto(path, Outcome.FAILED, error=str(error)))

    def store(self, reads: Sequence[_Read]) -> list[ScannedPhoto]:
        if not any(read.photo for read in reads):
            return [read.result for read in reads]
        with editing(self._workspace.library, "Read names from XMP", self._step) as edit:
            results = [self._store_one(edit, read, read.photo) if read.photo else read.result for read in reads]
        self._step = edit.step
        return results

    def _read(self, file: PhotoFile, data: bytes) -> _Read:
        workspace, digest = self._workspace, hashlib.sha256(data).hexdigest()
        known = was = None
        stored, erased, unmarked = [], [], []
        if digest in self._digests or os.fsencode(file.path) in self._stamps:
            with workspace.library.read() as db:
                known, was = photos.photo_with_digest(db, digest), photos.photo_at(db, file.path)
                if known:
                    stored, erased = faces_in_photo(db, known.id), erasure.erased_boxes(db, known.id)
                    unmarked = erasure.boxes_without_fingerprint(db, known.id)

        photo = cache(lambda: decode_photo(data))
        gone = [(box, _cut(photo(), box)) for box in unmarked]
        if known and known.scanned_by == self._detector:
            record, outcome, found = PhotoRecord(digest, known.size, known.taken, file), Outcome.KNOWN, []
        else:
            record, outcome = PhotoRecord(digest, photo().size, photo().taken, file), Outcome.READ
            found = workspace.models.detector.find(photo())
        gone += [(face.in_photo.box, face) for face in found if self._erased.shown_by(face, record.size)]
        faces = workspace.index.pack(found)
        with open_image(io.BytesIO(data)) as image:
            xmp = PhotoXmp.read(file.path, image, record.size)
            pages = "It has several pages, and only the first was read." if has_more_pages(image) else None

        places = [face.detection for face in stored if face.seen] + [face.in_photo for face in faces]
        places += map(detection_from_box, erased)
        taken = [place.box for place in places] + [face.box for face in stored]
        missed = [face_in_box(photo(), r.box) for r in xmp.regions(places)[0] if not coincides(r.box, taken)]
        marked = workspace.index.pack(missed)
        regions, problem = xmp.regions(places + [face.in_photo for face in missed if face.detection.confidence])
        if regions:
            with workspace.library.read() as db:
                banned = [r.box for r in regions if any(erasure.was_erased(db, name) for name in r.names)]
            gone += [(box, _cut(photo(), box)) for box in banned if not coincides(box, erased)]
            regions = self._checked(regions, [*faces, *marked], stored)
        edited = was is not None and known is None and self._is_edit(was, record, faces)
        result = ScannedPhoto(file.path, outcome, note=f"{problem} No names were taken from it." if problem else pages)
        return _Read(result, record, faces, regions, marked, gone, bool(xmp.sidecar) and not problem, was, edited)

    def _checked(
        self, regions: list[Region], faces: Sequence[PackedFace], stored: Sequence[FaceRecord]
    ) -> list[Region]:
        """With a doubt on each region whose face the library knows as someone else."""
        key = self._workspace.method().feature_key
        kept = self._workspace.index.features(self._workspace.method(), [face.id for face in stored if not face.named])
        probes: list[tuple[Box, Features]] = [(face.in_photo.box, face.features[key]) for face in faces]
        probes += [(face.box, kept[face.id]) for face in stored if face.id in kept]
        pairs = pair_up([region.box for region in regions], [box for box, _ in probes])
        verdicts = self._known_people().identify([probes[index][1] for index in pairs.values()])
        wrong = {i for i, verdict in zip(pairs, verdicts, strict=True) if verdict.name not in (None, *regions[i].names)}
        return [replace(r, doubt=r.doubt or Doubt.SOMEONE_ELSE) if i in wrong else r for i, r in enumerate(regions)]

    def _known_people(self) -> Recognizer:
        with self._lock:
            if self._recognizer is None:
                self._recognizer = self._workspace.index.recognizer()
            return self._recognizer

    def _is_edit(self, was: StoredPhoto, photo: PhotoRecord, faces: Sequence[PackedFace]) -> bool:
        """Whether the file still shows the same faces in the same places, as when only its tags have changed."""
        if was.size != photo.size or len(was.files) > 1:
            return False
        with self._workspace.library.read() as db:
            stored = [face for face in faces_in_photo(db, was.id) if face.seen and face.status != Status.TAGGED]
        method = self._workspace.index.default_method()
        scorer, earlier = method.scorer, self._workspace.index.features(method, [face.id for face in stored])
        recognised = set()
        for face in faces:
            if (twin := same_face(stored, face.in_photo.box)) and twin.id in earlier:
                both = np.array([face.features[method.feature_key]["vector"], earlier[twin.id]["vector"]])
                # The same picture again needs no allowance for the kind of face.
                if scorer.embedder.similarity(both[:1], both[1:])[0, 0] >= scorer.impostors.score_at(
                    _SAME_PICTURE_RATE
                ):
                    recognised.add(twin.id)
        return bool(recognised) and recognised == earlier.keys()

    def _store_one(self, edit: Edit, read: _Read, record: PhotoRecord) -> ScannedPhoto:
        db = edit.db
        if read.was and read.edited:
            photos.replace_content(db, read.was.id, record)
        photo = photos.add_photo(db, record)
        photos.mark_scanned(db, photo, self._detector)
        if read.was and read.was.id != photo:
            self.overwritten.add(read.was.id)
        if record.digest in self._digests and photo not in self._pruned:
            self._pruned.add(photo)
            photos.drop_paths(db, photo, self._has_gone)

        for box, shown in read.erased:
            erasure.note_erased(db, photo, box, shown)
        if read.erased:
            erasure.blank_photo(db, photo)
        stored, erased, added = faces_in_photo(db, photo), erasure.erased_boxes(db, photo), 0
        for status, faces in ((Status.UNNAMED, read.faces), (Status.MARKED, read.marked)):
            for face in faces:
                if twin := same_face(stored, face.in_photo.box):
                    keep_through_undo(db, twin.id)
                elif not coincides(face.in_photo.box, erased):
                    add_face(db, photo, face, status)
                    added += status is Status.UNNAMED
        result = replace(read.result, faces=added)
        if erased:
            erasure.drop_paths_if_nobody_left(db, photo)
        if not read.regions and not read.complete:
            return result
        regions = [r for r in read.regions if not any(erasure.was_erased(db, name) for name in r.names)]
        claims = sync.regions_by_face(regions, faces_in_photo(db, photo))
        names = sync.read_names(edit, photo, result.path, claims, read.complete)
        doubts = dict.fromkeys(offer.doubt.note for offer in sync.offers(db, photo))
        note = " ".join([*doubts, "Its names wait for you in Review."]) if doubts else None
        return replace(result, names=tuple(names), note=result.note or note)

    def _has_gone(self, path: Path) -> bool:
        return any(path.is_relative_to(root) for root in self._roots) and not os.path.lexists(path)


def _cut(photo: Photo, box: Box) -> Face:
    return cut_face(photo, detection_from_box(box))
