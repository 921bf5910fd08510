"""Reading folders of unsorted photos and videos into the library."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from facelens.archive.scanning import scan as scanning
from facelens.archive.scanning.results import ScannedPhoto
from facelens.archive.suggestions import Freshness
from facelens.progress import Progress, silent
from facelens.vision.photo_files import Found, as_paths
from facelens.workflows.folders import scanned_roots
from facelens.workflows.workspace import Workspace


def scan(
    workspace: Workspace, paths: str | Path | Iterable[str | Path] = (), progress: Progress = silent
) -> list[ScannedPhoto]:
    """Scan the files at or under `paths`, or else every folder scanned before, and group the faces."""
    return list(scan_each(workspace, paths, progress))


def scan_each(
    workspace: Workspace,
    paths: str | Path | Iterable[str | Path] = (),
    progress: Progress = silent,
    passed_over: Counter[Found] | None = None,
) -> Iterator[ScannedPhoto]:
    """Give each result once it is safely stored. The faces are grouped at the end.

    Whatever is not scanned is counted in `passed_over`.
    """
    yield from scanning.scan_each(
        workspace.index, as_paths(paths), progress, Counter() if passed_over is None else passed_over
    )
    workspace.suggester.refresh(Freshness.CURRENT, progress)


def missing_folders(workspace: Workspace) -> list[Path]:
    """Those that a rescan passes over. They may be on an unplugged drive, so nothing of theirs is dropped."""
    return [path for path in scanned_roots(workspace) if not os.path.isdir(path)]  # noqa: PTH112 (never raises)


def may_scan_unasked(workspace: Workspace) -> bool:
    """Not with other models than the last, which would have to describe every face again."""
    return workspace.suggester.same_models()
