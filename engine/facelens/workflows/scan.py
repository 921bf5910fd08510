"""Reading folders of unsorted photos and videos into the library."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from facelens.archive.batching import timed_batches
from facelens.archive.scanner import ScannedPhoto, Scanner
from facelens.archive.suggestions import Freshness
from facelens.compute.parallel import parallel_map
from facelens.errors import UsageError
from facelens.library import folders, photos
from facelens.progress import Progress, Step, counted, silent
from facelens.vision.photo_files import Found, as_paths, is_offline, is_video, walk
from facelens.workflows.workspace import Workspace


def scan(
    workspace: Workspace, paths: str | Path | Iterable[str | Path] = (), progress: Progress = silent
) -> list[ScannedPhoto]:
    """Scan the files at or under `paths`, or else every folder scanned before, and group the faces."""
    return list(scan_each(workspace, paths, progress))


def missing_folders(workspace: Workspace) -> list[Path]:
    """Those that a rescan passes over. They may be on an unplugged drive, so nothing of theirs is dropped."""
    with workspace.library.read() as db:
        return [path for path in folders.scanned_folders(db) if not os.path.isdir(path)]  # noqa: PTH112 (never raises)


def scan_each(
    workspace: Workspace,
    paths: str | Path | Iterable[str | Path] = (),
    progress: Progress = silent,
    passed_over: Counter[Found] | None = None,
) -> Iterator[ScannedPhoto]:
    """Give each result once it is safely stored. The faces are grouped at the end.

    Whatever is not scanned is counted in `passed_over`.
    """
    roots = [Path(os.path.realpath(path)) for path in as_paths(paths)]
    if given := list(filter(os.path.isdir, roots)):
        with workspace.library.write() as db:
            folders.remember_folders(db, given)
    with workspace.library.read() as db:
        earlier, excluded = folders.scanned_folders(db), folders.scanned_folders(db, excluded=True)
    if not roots and not earlier:
        raise UsageError("No folder has been scanned yet, so there is none to scan again.")
    roots, files = roots or list(filter(os.path.isdir, earlier)), []
    for path, kind in counted(walk(roots, excluded), "Looking for photos", 0, progress):
        kind = Found.OFFLINE if kind in (Found.PHOTO, Found.VIDEO) and path not in roots and is_offline(path) else kind
        if kind in (Found.PHOTO, Found.VIDEO):
            files.append(path)
        elif passed_over is not None and kind is not Found.FOLDER:
            passed_over[kind] += 1

    scanner, stills = Scanner(workspace.index, roots), [path for path in files if not is_video(path)]
    for batch in timed_batches(counted(parallel_map(scanner.examine, stills), "Scanning", len(files), progress)):
        yield from scanner.store(batch)
    # FFmpeg gives a video every core, and one that takes minutes must be cancelled from this thread.
    for done, path in enumerate(filter(is_video, files), len(stills)):
        yield from scanner.store([scanner.examine(path, partial(progress, Step("Scanning", done, len(files))))])
    if scanner.overwritten or any(map(os.path.isdir, roots)):
        with workspace.library.write() as db:
            photos.drop_overwritten(db, scanner.overwritten)
            folders.note_missing(db, list(filter(os.path.isdir, roots)), set(map(os.fsencode, files)))
    workspace.suggester.refresh(Freshness.CURRENT, progress)


def may_scan_unasked(workspace: Workspace) -> bool:
    """Not with other models than the last, which would have to describe every face again."""
    return workspace.suggester.same_models()
