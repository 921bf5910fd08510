"""Results as files that other programs open."""

import csv
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from facelens.errors import UsageError
from facelens.files import atomic_path
from facelens.vision.photo_files import PICTURE_SUFFIXES

if TYPE_CHECKING:
    from facelens.workflows.identify import IdentifiedPhoto

PICTURE_MARK = "FaceLens"
"""Written as the "Software" of every picture that FaceLens saves."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def check_csv_path(path: Path) -> None:
    """`--csv *`, with the file's name forgotten, must not cost a photo, a video or a library."""
    suffix = path.suffix.lower()
    if suffix in PICTURE_SUFFIXES or (suffix != ".csv" and path.exists()):
        raise UsageError(f"{path} names another kind of file. Choose a name that ends in .csv.")


def check_picture_path(path: Path) -> None:
    """A picture may replace an earlier one of FaceLens's, but never a photo."""
    from facelens.vision.photos import open_image

    if path.suffix.lower() == ".svg" or not path.is_file() or not path.stat().st_size:
        return
    with suppress(OSError), open_image(path) as image:
        # In a JPEG, Qt keeps it as the comment.
        if image.info.get("Software") == PICTURE_MARK or PICTURE_MARK.encode() in image.info.get("comment", b""):
            return
    raise UsageError(f"{path} is not a picture that FaceLens made, so it is left as it is. Choose another name.")


def write_csv(path: Path, header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> None:
    """UTF-8 with the mark that Excel needs. Text that a spreadsheet would run as a formula gets a leading quote."""
    check_csv_path(path)
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        for row in (header, *rows):
            writer.writerow(f"'{c}" if isinstance(c, str) and c.startswith(_FORMULA_STARTS) else c for c in row)


def write_results_csv(path: Path, results: Iterable["IdentifiedPhoto"]) -> None:
    """A row for each face, and for each photo without one."""
    rows: list[Sequence[Any]] = []
    for photo in (result.as_json() for result in results):
        for face in photo["faces"]:
            nearest = face["candidates"][0]["name"] if face["candidates"] else None
            rows.append([photo["path"], face["name"], face["score"], *face["box"], nearest, face["covered"], None])
        if not photo["faces"]:
            rows.append([photo["path"], *[None] * 8, photo["error"]])
    write_csv(path, ["path", "name", "score", "x", "y", "width", "height", "nearest", "covered", "error"], rows)


def write_results_json(path: Path, results: Iterable["IdentifiedPhoto"]) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(json.dumps([result.as_json() for result in results], indent=2), "utf-8")
