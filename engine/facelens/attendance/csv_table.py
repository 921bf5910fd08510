"""The rows of a CSV file as spreadsheets save it."""

import codecs
import csv
import io
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from facelens.errors import FaceLensError, UsageError

MAX_BYTES = 2**20
DELIMITERS = ",;\t|"

ENCODINGS = {
    "utf-8-sig": "Unicode",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European",
    "mac-latin2": "Central European (Mac)",
    "cp1257": "Baltic",
    "cp1254": "Turkish",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Chinese (simplified)",
    "big5hkscs": "Chinese (traditional)",
    "cp949": "Korean",
}
"""What spreadsheets save."""

# A few names say little about their alphabet, so an encoding must be ahead of the others by this much confidence.
_DECISIVE_LEAD = 0.08
# Neither ASCII, nor what a spreadsheet makes of an apostrophe or a dash.
_OTHER_SIGN = r"[^\0-\x7f’–\s]"


class Line(NamedTuple):
    number: int
    cells: list[str]


class Text(NamedTuple):
    """A file's text in one `encoding`."""

    encoding: str
    text: str
    confidence: float


def likely_texts(path: Path, encoding: str | None = None) -> list[Text]:
    """The ways to read the file's letters, the likeliest first. There are several only if the file leaves it open."""
    from chardet import detect_all

    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise FaceLensError(f"{path.name} is larger than the limit of 1 MB for a list of members.")
    if encoding:
        guesses = {encoding: 1.0}
    else:
        known = ["ascii", "utf-8", "utf-16-le", "utf-16-be", *ENCODINGS]
        detected = detect_all(data, ignore_threshold=True, max_bytes=MAX_BYTES, include_encodings=known)
        guesses = {name: each["confidence"] for each in detected if (name := each["encoding"])}
    texts = []
    for name, confidence in guesses.items():
        try:
            texts.append(Text(codecs.lookup(name).name, data.decode(name).lstrip("\ufeff").rstrip("\x1a"), confidence))
        except LookupError as error:
            raise UsageError(f"There is no encoding called “{name}”. Try utf-8, cp1252 or mac-roman.") from error
        except UnicodeError:
            continue
    if not texts or "\0" in texts[0].text:
        kind = f"CSV file in {encoding}" if encoding else "CSV file"
        raise FaceLensError(f"{path.name} is not a {kind}. In the spreadsheet, save it as “CSV UTF-8”.")
    texts = [each for each in texts if _spells_names(each.text)] or texts
    return [each for each in texts if texts[0].confidence - each.confidence < _DECISIVE_LEAD]


def _spells_names(text: str) -> bool:
    """Nobody is called "ZoÎ", "JŲrg", "Ma³gorzata" or "Mьller"."""
    for sign, following in re.findall(rf"(?<=[A-Z])({_OTHER_SIGN})(?=([a-z]?))", text):
        if not unicodedata.name(sign, "").startswith("LATIN SMALL" if following else "LATIN"):
            return False
    return all(
        unicodedata.name(sign, "").startswith("LATIN SMALL") for sign in re.findall(rf"(?<=[a-z]){_OTHER_SIGN}", text)
    )


def filled_lines(text: str, delimiter: str) -> list[Line]:
    """Without empty rows and comments. Raises `UsageError` for a quotation mark that is not closed."""
    text = re.sub(f'" +(?=[{delimiter}\r\n]|$)', '"', text)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    lines = []
    number = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells[1:]) or (any(cells) and not cells[0].startswith(("# ", "sep="))):
                lines.append(Line(number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"line {number}: a quotation mark is not closed, or text follows it.") from error
    return lines
