"""Reading a list of pairs in the form that LFW and MFR2 publish.

A line is `name 1 2` (one person) or `name 1 other 2` (two people). A number is the one that ends a photo's file name in
that person's sub-folder. LFW's first line, `10 300`, says that ten folds of 300 + 300 pairs follow one another.
"""

import csv
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facelens.errors import FaceLensError
from facelens.evaluation.dataset import Item
from facelens.vision.photo_files import find_labelled_photos

MAX_BYTES = 64 * 2**20
FOLDS = 10

_NUMBER = re.compile(r"([0-9]{1,9})(?:\.0*)?")
_Photo = tuple[str, int]


@dataclass(frozen=True)
class Pairs:
    """`indices` (n, 2) point into `items`. A pair's threshold is chosen on the `folds` other than its own."""

    items: list[Item]
    indices: np.ndarray
    same: np.ndarray
    folds: np.ndarray


def read_pairs(path: Path, folder: Path) -> Pairs:
    header, lines = parse_pairs(_read_text(path), path.name)
    photos = _numbered_photos(folder)
    numbers: dict[_Photo, int] = {}
    for line, pair in lines:
        for name, number in pair:
            matches = photos.get((name, number), [])
            if len(matches) != 1:
                count = "more than one" if matches else "no"
                raise FaceLensError(f"{path.name}, line {line}: {folder} has {count} photo {number} of “{name}”.")
            numbers.setdefault((name, number), len(numbers))
    same = np.array([first[0] == second[0] for _, (first, second) in lines], bool)
    if min(same.sum(), (~same).sum()) == 0:
        raise FaceLensError(f"{path.name} needs both pairs of one person and pairs of two people.")
    indices = np.array([[numbers[photo] for photo in pair] for _, pair in lines])
    return Pairs([photos[photo][0] for photo in numbers], indices, same, _folds(header, same))


def parse_pairs(text: str, source: str) -> tuple[list[int], list[tuple[int, tuple[_Photo, _Photo]]]]:
    """The numbers of the header, and each pair with its line number."""
    header: list[int] = []
    pairs = []
    for line, content in enumerate(text.splitlines(), 1):
        fields = [] if content.lstrip().startswith("# ") else _fields(content)
        numbers = [int(match[1]) if (match := _NUMBER.fullmatch(field)) else None for field in fields]
        match numbers:
            case [_, int(first), int(second)]:
                pairs.append((line, ((fields[0], first), (fields[0], second))))
            case [_, int(first), _, int(second)]:
                pairs.append((line, ((fields[0], first), (fields[2], second))))
            case [int()] | [int(), int()] if not pairs:
                header = [number for number in numbers if number is not None]
            # A title or column names may stand above the pairs.
            case _ if fields and (pairs or any(number is not None for number in numbers[1:])):
                raise FaceLensError(
                    f"{source}, line {line}: “{content.strip()[:60]}” is not a pair. "
                    "Write “name 1 2” for one person, or “name 1 other 2” for two."
                )
    if not pairs:
        raise FaceLensError(f"{source} lists no pairs. Write one on each line, as “name 1 2” or “name 1 other 2”.")
    return header, pairs


def _read_text(path: Path) -> str:
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise FaceLensError(f"{path} is not a file of at most {MAX_BYTES >> 20} MB.")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise FaceLensError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise FaceLensError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def _fields(line: str) -> list[str]:
    """Names may hold spaces where tabs, semicolons or commas part the fields, or where they are quoted."""
    line = unicodedata.normalize("NFC", line).strip()
    separator = next((each for each in "\t;," if each in line), " ")
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]
    fields = [cell.strip() for cell in cells if cell.strip()]
    return line.split() if len(fields) < 3 <= len(line.split()) and separator != ";" else fields


def _numbered_photos(folder: Path) -> dict[_Photo, list[Item]]:
    photos: dict[_Photo, list[Item]] = {}
    for path, name in find_labelled_photos(folder):
        if name and (number := re.search(r"[0-9]+$", path.stem)):
            photos.setdefault((unicodedata.normalize("NFC", name), int(number[0])), []).append(Item(path, name))
    return photos


def _folds(header: list[int], same: np.ndarray) -> np.ndarray:
    if len(header) == 2 and header[0] > 1 and header[0] * header[1] * 2 == len(same):
        return np.arange(len(same)) // (2 * header[1])
    # Each kind of pair is dealt out in turn, so that every fold has both in whatever order the file lists them.
    return (np.where(same, np.cumsum(same), np.cumsum(~same)) - 1) % FOLDS
