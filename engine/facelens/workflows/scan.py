"""Reading folders of unsorted photos into the library."""

import hashlib
import io
import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from facelens.compute.parallel import parallel_map
from facelens.errors import PhotoError, UsageError
from facelens.library import erasure, photos, xmp
from facelens.library.faces import PackedFace, Status, add_face, faces_in_photo, same_face
from facelens.library.history import Edit, editing, keep_through_undo
from facelens.library.photos import PhotoFile, PhotoRecord, StoredPhoto, file_stamp
from facelens.methods.grouping import link_threshold
from facelens.progress import Progress, counted, silent
from facelens.vision.faces import Box
from facelens.vision.photo_files import as_paths, find_photos
from facelens.vision.photos import decode_photo, open_image, read_file
from facelens.workflows.enroll import face_in_box, timed_batches
from facelens.workflows.gallery import pack_faces, stored_features
from facelens.workflows.sidecars import import_names, named_regions
from facelens.workflows.sorting import sort_faces
from facelens.workflows.workspace import Workspace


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
    """`marked` are faces cut where a region has no detected one. `was` is the photo that the path used to hold."""

    result: ScannedPhoto
    photo: PhotoRecord | None = None
    faces: Sequence[PackedFace] = ()
    regions: Sequence[xmp.Region] = ()
    marked: dict[xmp.Region, PackedFace] = field(default_factory=dict)
    was: StoredPhoto | None = None
    edited: bool = False


def scan(
    workspace: Workspace, paths: str | Path | Iterable[str | Path] = (), progress: Progress = silent
) -> list[ScannedPhoto]:
    """Scan the pictures at or under `paths`, or else every folder scanned before, and sort the faces into groups."""
    results = list(scan_each(workspace, paths, progress))
    sort_faces(workspace, progress)
    return results


def missing_folders(workspace: Workspace) -> list[Path]:
    """Those that a rescan passes over. They may be on an unplugged drive, so nothing of theirs is dropped."""
    with workspace.library.read() as db:
        folders = photos.scanned_folders(db)
    return list(itertools.filterfalse(os.path.isdir, folders))


def scan_each(
    workspace: Workspace, paths: str | Path | Iterable[str | Path] = (), progress: Progress = silent
) -> Iterator[ScannedPhoto]:
    """Give each photo's result once it is safely stored. `sort_faces` may run meanwhile, and must run afterwards."""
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
    for batch in timed_batches(counted(parallel_map(scanner.look, files), "Scanning", len(files), progress)):
        yield from scanner.store(batch)
    if scanner.overwritten:
        with workspace.library.write() as db:
            photos.drop_overwritten(db, scanner.overwritten)


class _Scanner:
    def __init__(self, workspace: Workspace, roots: Sequence[Path]) -> None:
        self.overwritten: set[int] = set()
        self._workspace, self._roots = workspace, roots
        self._detector = workspace.toolkit.detector.identity
        self._step: int | None = None
        with workspace.library.read() as db:
            self._stamps = photos.file_stamps(db, self._detector)
            self._digests = photos.digests(db)

    def look(self, path: Path) -> _Read:
        """All the work that needs no writing. Runs on every core."""
        file = PhotoFile(path, file_stamp(path), file_stamp(xmp.sidecar_of(path)))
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
        boxes: list[Box] = []
        if digest in self._digests or os.fsencode(file.path) in self._stamps:
            with workspace.library.read() as db:
                known, was = photos.photo_with_digest(db, digest), photos.photo_at(db, file.path)
                boxes = [face.box for face in faces_in_photo(db, known.id)] if known else []

        photo, faces = None, []
        if known and known.scanned_by == self._detector:
            record, outcome = PhotoRecord(digest, known.size, known.taken, file), Outcome.KNOWN
        else:
            photo = decode_photo(data)
            record, outcome = PhotoRecord(digest, photo.size, photo.taken, file), Outcome.READ
            faces = pack_faces(workspace, workspace.toolkit.find_faces(photo), enrolled=False)
        with open_image(io.BytesIO(data)) as image:
            regions, note = named_regions(file.path, image, record.size)
        boxes += [face.in_photo.box for face in faces]
        marked = {}
        for region in regions:
            if not xmp.coincides(region.box, boxes):
                photo = photo or decode_photo(data)
                (marked[region],) = pack_faces(workspace, [face_in_box(workspace, photo, region.box)])
        edited = was is not None and known is None and self._is_edit(was, record, faces)
        return _Read(ScannedPhoto(file.path, outcome, note=note), record, faces, regions, marked, was, edited)

    def _is_edit(self, was: StoredPhoto, photo: PhotoRecord, faces: Sequence[PackedFace]) -> bool:
        """Whether the file still shows the same faces in the same places, as when only its tags have changed."""
        if was.size != photo.size or len(was.files) > 1:
            return False
        with self._workspace.library.read() as db:
            stored = [face for face in faces_in_photo(db, was.id) if face.status != Status.TAGGED]
        method = self._workspace.method()
        embedder = method.toolkit.embedder
        earlier = stored_features(self._workspace, method, [face.id for face in stored], enrolled=False)
        threshold, recognised = link_threshold(embedder.scale, len(self._digests)), set()
        for face in faces:
            if (twin := same_face(stored, face.in_photo.box)) and twin.id in earlier:
                vectors = face.features[method.feature_key]["vector"][None], earlier[twin.id]["vector"][None]
                if embedder.similarity(*vectors)[0, 0] >= threshold:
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
        if record.digest in self._digests:
            photos.drop_paths(db, filter(self._has_gone, photos.photos_with_ids(db, [photo])[photo].paths))

        stored, erased, added = faces_in_photo(db, photo), erasure.erased_boxes(db, photo), 0
        banned = [region.box for region in read.regions if erasure.was_erased(db, region.name)]
        for face in read.faces:
            box = face.in_photo.box
            if twin := same_face(stored, box):
                keep_through_undo(db, twin.id)
            elif not xmp.coincides(box, erased + banned):
                add_face(db, photo, face, Status.UNNAMED)
                added += 1
        regions = [region for region in read.regions if not xmp.coincides(region.box, erased + banned)]
        names = import_names(edit, photo, regions, read.marked) if regions else []
        if erased or banned:
            erasure.pass_over(db, photo, banned)
        return replace(read.result, faces=added, names=tuple(names))

    def _has_gone(self, path: Path) -> bool:
        return any(path.is_relative_to(root) for root in self._roots) and not os.path.lexists(path)
