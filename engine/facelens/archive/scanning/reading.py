"""Looking at one file of a scan. This runs on every core, and changes nothing."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from facelens.archive.index import FeatureIndex
from facelens.archive.scanning.ignored import IgnoredPictures
from facelens.archive.scanning.marked_names import MarkedNames, NameReader
from facelens.archive.scanning.results import Outcome, ScannedPhoto
from facelens.archive.scanning.stamps import Stamper
from facelens.errors import PhotoError
from facelens.library import photo_files, photos
from facelens.library.erased import ErasedPictures, boxes_without_fingerprint, erased_boxes
from facelens.library.faces import FaceRecord, PackedFace, faces_in_photo
from facelens.library.photo_files import KnownFile, PhotoFile, PhotoRecord
from facelens.library.signatures import StoredSignature, signature_of
from facelens.metadata.dates import capture_time, photo_date, video_date
from facelens.metadata.xmp.files import sidecar_of
from facelens.metadata.xmp.regions import PhotoXmp
from facelens.vision.faces import Box, Face, cut_face, detection_from_box, scaled_box
from facelens.vision.photo_files import is_video
from facelens.vision.photos import Photo, decode_photo, has_more_pages, read_file, read_header
from facelens.vision.raw import is_raw
from facelens.vision.sameness import Signature

_MORE_PAGES = "It has several pages, and only the first was read."


@dataclass(frozen=True)
class FoundFace:
    """In a video, it first appears at a `moment`. It may be the very picture of a face that was `ignored`."""

    packed: PackedFace
    moment: float | None = None
    ignored: int | None = None


@dataclass(frozen=True)
class Reading:
    """All that one file showed, in pixels of that file. It has no `record` if it is unchanged or cannot be read.

    `faces` is None if they were known already. `erased` is where erased people stand, each with a crop of the place.
    `earlier` is the digest of what this path held before. A video also goes by the digests in `aliases`.
    """

    result: ScannedPhoto
    record: PhotoRecord | None = None
    faces: Sequence[FoundFace] | None = None
    signature: StoredSignature | None = None
    erased: Sequence[tuple[Box, Face]] = ()
    names: MarkedNames | None = None
    earlier: str | None = None
    aliases: Sequence[str] = ()


@dataclass(frozen=True)
class _Known:
    """What the library has of a file's content, in pixels of that file."""

    size: tuple[int, int] | None = None
    scanned: bool = False
    has_signature: bool = False
    faces: list[FaceRecord] = field(default_factory=list)
    erased: list[Box] = field(default_factory=list)
    without_fingerprint: list[Box] = field(default_factory=list)


class Reader:
    """For one scan. It goes by the files that the library had when that began."""

    def __init__(self, index: FeatureIndex) -> None:
        self._index = index
        self._detector = index.models.detector
        self._stamper = Stamper()
        self._names = NameReader(index)
        self._ignored = IgnoredPictures(index)
        with index.library.read() as db:
            self._files = photo_files.known_files(db)
            self._digests = photo_files.known_digests(db)
            self._erased = ErasedPictures(db)

    def read(self, path: Path, check: Callable[[], object] = lambda: None) -> Reading:
        """A video calls `check` often, which may raise to stop it."""
        file = self._stamper(path)
        before = self._files.get(os.fsencode(path))
        if before and self._is_unchanged(file, before):
            return Reading(ScannedPhoto(path, Outcome.UNCHANGED))
        try:
            return self._read_video(file, before, check) if is_video(path) else self._read_still(file, before)
        except PhotoError as error:
            return Reading(ScannedPhoto(path, Outcome.FAILED, error=str(error)))

    def _is_unchanged(self, file: PhotoFile, before: KnownFile) -> bool:
        scanned = before.scanned_by == self._detector.identity and before.has_signature
        return scanned and (before.stamp, before.companions) == (file.stamp, file.companions)

    def _read_still(self, file: PhotoFile, before: KnownFile | None) -> Reading:
        data = read_file(file.path)
        raw = is_raw(file.path)
        digest = hashlib.sha256(data).hexdigest()
        known = self._known(digest)
        photo = cache(lambda: decode_photo(data, raw=raw))
        size = known.size if known.size and known.scanned else photo().size
        beside = self._stamper.pictures_beside(file.path)
        sidecar = sidecar_of(file.path, beside)
        with read_header(data, raw) as header:
            record = PhotoRecord(digest, size, photo_date(file.path, header, sidecar), file)
            captured = capture_time(header)
            xmp = PhotoXmp.read(file.path, header, size, sidecar)
            note = _MORE_PAGES if has_more_pages(header) else None
        signature = None if known.has_signature else StoredSignature(Signature.of(photo()), size, len(data), captured)

        found = [] if known.scanned else self._detector.find(photo())
        packed = self._index.pack(found)
        faces = [
            FoundFace(each, ignored=self._ignored.shown_by(face, each))
            for face, each in zip(found, packed, strict=True)
        ]
        earlier = self._earlier_digest(before, beside)
        replaced = earlier if before and earlier != digest else None
        names = self._names.read(file.path, xmp, photo, packed, known.faces, known.erased, replaced)

        erased = [(face.in_photo.box, face) for face in found if self._erased.shown_by(face, size)]
        erased += [(box, _cut(photo(), box)) for box in (*known.without_fingerprint, *names.erased)]
        result = ScannedPhoto(file.path, Outcome.KNOWN if known.scanned else Outcome.READ, note=names.problem or note)
        return Reading(result, record, None if known.scanned else faces, signature, erased, names, earlier)

    def _read_video(self, file: PhotoFile, before: KnownFile | None, check: Callable[[], object]) -> Reading:
        from facelens.video.digest import picture_digest
        from facelens.video.shortfalls import unseen
        from facelens.video.survey import survey

        whole = picture_digest(file.path)
        # The rest of a video with gaps may yet arrive, so it is the same video only while its file stays as it is.
        with_gaps = f"{whole} {file.stamp}"
        dating = video_date(file.path)
        earlier = before.digest if before else None
        # Formats 1 and 2 knew a video by its two ends. Without faces, it may have been read before its middle came.
        for digest, needs_faces in ((whole, False), (with_gaps, False), (photo_files.video_digest(file.path), True)):
            known = self._known(digest)
            # Its faces have no places by which a second reading could tell them, or the erased, again.
            if known.size and (known.faces or known.erased if needs_faces else known.scanned or known.erased):
                record = PhotoRecord(digest, known.size, dating, file)
                return Reading(ScannedPhoto(file.path, Outcome.KNOWN), record, aliases=[whole] * needs_faces)

        method = self._index.default_method()
        found = survey(method, file.path, check)
        faces = [
            FoundFace(PackedFace.of(seen.face, self._detector.placer, {method.feature_key: seen.features}), moment)
            for seen, moment in found.people
        ]
        record = PhotoRecord(with_gaps if found.gaps else whole, found.size, dating, file, found.duration)
        result = ScannedPhoto(file.path, Outcome.READ, note=unseen("The video", found.gaps) or None)
        return Reading(result, record, faces, earlier=earlier)

    def _earlier_digest(self, before: KnownFile | None, beside: Sequence[Path]) -> str | None:
        """A new picture beside a RAW file that was scanned takes that file's place."""
        raws = (self._files.get(os.fsencode(each)) for each in beside if is_raw(each))
        return next((each.digest for each in (before, *raws) if each), None)

    def _known(self, digest: str) -> _Known:
        if digest not in self._digests:
            return _Known()
        with self._index.library.read() as db:
            if not (found := photo_files.content(db, digest)):
                return _Known()
            photo, size = found
            stored = photos.photo_with_digest(db, digest)
            assert stored
            scale = max(size) / max(stored.size)
            return _Known(
                size,
                stored.scanned_by == self._detector.identity
                or (bool(stored.scanned_by) and stored.duration is not None),
                signature_of(db, photo) is not None,
                [face.scaled(scale) for face in faces_in_photo(db, photo)],
                [scaled_box(box, scale) for box in erased_boxes(db, photo)],
                [scaled_box(box, scale) for box in boxes_without_fingerprint(db, photo)],
            )


def _cut(photo: Photo, box: Box) -> Face:
    return cut_face(photo, detection_from_box(box))
