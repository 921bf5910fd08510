"""The course of a scan: find the files, read those that have changed, and then see what has gone."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from facelens.archive.batching import timed_batches
from facelens.archive.index import FeatureIndex
from facelens.archive.scanning.absence import was_deleted
from facelens.archive.scanning.reading import Reader
from facelens.archive.scanning.results import Outcome, ScannedPhoto
from facelens.archive.scanning.storing import Storer
from facelens.archive.upkeep import follow_files
from facelens.compute.parallel import parallel_map
from facelens.errors import UsageError
from facelens.library import folders, photo_files
from facelens.library.paths import real_path
from facelens.library.photo_changes import photos_without_files, retire_photos
from facelens.library.photo_files import KnownFile, file_stamp
from facelens.progress import Progress, Step, counted
from facelens.vision.photo_files import Found, is_offline, is_video, walk


@dataclass
class _Listing:
    """The `files` to read, and the `companions` that their photos stand for."""

    files: list[Path] = field(default_factory=list)
    companions: list[Path] = field(default_factory=list)


def scan_each(
    index: FeatureIndex, paths: Sequence[Path], progress: Progress, passed_over: Counter[Found]
) -> Iterator[ScannedPhoto]:
    roots, excluded = _roots(index, paths)
    listing = _list(roots, excluded, progress, passed_over)
    reader = Reader(index)
    storer = Storer(index)
    failed = []
    for result in _read_all(reader, storer, listing.files, progress):
        failed += [result.path] * (result.outcome is Outcome.FAILED)
        yield result
    if index.library.path.exists():
        with index.library.read() as db:
            known = photo_files.known_files(db)
        gone = _gone(known, roots, listing, failed)
        with index.library.write() as db:
            _settle(db, storer, known, gone, listing.companions)


def _roots(index: FeatureIndex, paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """What to scan and what to pass over. Folders that are given are remembered for the next scan."""
    roots = [Path(os.path.realpath(path)) for path in paths]
    if given := list(filter(os.path.isdir, roots)):
        with index.library.write() as db:
            folders.remember_folders(db, given)
    with index.library.read() as db:
        earlier = folders.scanned_folders(db)
        excluded = folders.scanned_folders(db, excluded=True)
    if not roots and not earlier:
        raise UsageError("No folder has been scanned yet, so there is none to scan again.")
    return roots or list(filter(os.path.isdir, earlier)), excluded


def _list(roots: list[Path], excluded: list[Path], progress: Progress, passed_over: Counter[Found]) -> _Listing:
    listing = _Listing()
    for path, kind in counted(walk(roots, excluded), "Looking for photos", 0, progress):
        if kind in (Found.PHOTO, Found.VIDEO) and path not in roots and is_offline(path):
            kind = Found.OFFLINE
        if kind in (Found.PHOTO, Found.VIDEO):
            listing.files.append(path)
        elif kind is not Found.FOLDER:
            passed_over[kind] += 1
            listing.companions += [path] * (kind is Found.COMPANION)
    return listing


def _read_all(reader: Reader, storer: Storer, files: list[Path], progress: Progress) -> Iterator[ScannedPhoto]:
    stills = [path for path in files if not is_video(path)]
    for batch in timed_batches(counted(parallel_map(reader.read, stills), "Scanning", len(files), progress)):
        yield from storer.store(batch)
    # FFmpeg gives a video every core, and one that takes minutes must be cancelled from this thread.
    for done, path in enumerate(filter(is_video, files), len(stills)):
        yield from storer.store([reader.read(path, partial(progress, Step("Scanning", done, len(files))))])


def _gone(
    known: Mapping[bytes, KnownFile], roots: list[Path], listing: _Listing, failed: list[Path]
) -> dict[bytes, bool]:
    """For each known file that this scan can speak for, whether it no longer holds its photo."""
    starts = tuple(os.fsencode(root / "_")[:-1] for root in roots if os.path.isdir(root))  # noqa: PTH112 (never raises)
    gone = dict.fromkeys(filter(known.__contains__, map(os.fsencode, listing.files)), False)
    for key, file in known.items():
        if key not in gone and key.startswith(starts):
            gone[key] = was_deleted(real_path(file.stored), file.place)
    # It may be half copied. Its path keeps leading to the earlier photo, of which the whole file may be an edit.
    for path in failed:
        if (key := os.fsencode(path)) in known:
            gone[key] = file_stamp(path) != known[key].stamp
    return gone


def _settle(
    db: Connection, storer: Storer, known: Mapping[bytes, KnownFile], gone: Mapping[bytes, bool], companions: list[Path]
) -> None:
    for missing in (True, False):
        photo_files.mark_missing(
            db, [known[key].stored for key, each in gone.items() if each == missing != known[key].missing], missing
        )
    replaced = [known[key].stored for key in map(os.fsencode, companions) if key in known]
    follow_files(db, photo_files.unlink_files(db, [*replaced, *photo_files.superseded_files(db)]))
    without_files = photos_without_files(db)
    storer.hand_over(db, without_files)
    retire_photos(db, without_files)
