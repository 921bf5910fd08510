"""Names as people type them, and which spellings mean the same."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import partial

from facelens.errors import UsageError

MAX_NAME_LENGTH = 200

# Invisible, but Persian and Indic scripts need them to shape their letters.
_JOINERS = "\u200c\u200d"
_APOSTROPHES = "’‘‛ʼʻʹ′`´＇"
# Turkish has a dotted and a dotless i in either case, which no case folding gets right without knowing the language.
_SAME_LETTERS = str.maketrans({"ı": "i", "İ": "i", "_": " ", "−": "-"} | dict.fromkeys(_APOSTROPHES, "'"))
# Letters whose stroke or ligature Unicode does not treat as an accent.
_PLAIN_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "þ": "th", "æ": "ae", "œ": "oe"})


def clean_name(name: str) -> str:
    """The name as it is stored: composed accents, single spaces and no invisible marks. XML can hold it."""
    visible = "".join(letter for letter in name if unicodedata.category(letter) != "Cf" or letter in _JOINERS)
    text = " ".join(unicodedata.normalize("NFC", visible).split())
    # Lone surrogates are bytes that are not UTF-8. Any stand-in for them could make two names one.
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" for c in text):
        raise UsageError(f"The name {text!a} is not valid UTF-8 text. Rename the folder, or type the name.")
    if not text.strip(_JOINERS):
        raise UsageError("A person needs a name.")
    if len(text) > MAX_NAME_LENGTH:
        raise UsageError(f"A name has at most {MAX_NAME_LENGTH} characters.")
    return text


def name_key(name: str) -> str:
    """Equal for spellings of one name: "O’NEILL, zoë", "Zoë_O'Neill" and "Zoë O’Neill" all give "zoë o'neill".

    The library stores these keys, so a change here needs a migration.
    """
    text = unicodedata.normalize("NFC", name).translate(_SAME_LETTERS)
    text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    text = "".join("-" if unicodedata.category(c) == "Pd" else c for c in text if not _is_invisible(c))
    surname, _, given_names = text.partition(",")
    return " ".join(f"{given_names} {surname}".split())


def folded(name: str) -> str:
    """Its `name_key` without accents, to search in."""
    letters = unicodedata.normalize("NFKD", name_key(name)).translate(_PLAIN_LETTERS)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def near_key(name: str) -> str:
    """Equal for names that differ only in accents, punctuation or spaces. They may or may not be one person's."""
    return "".join(c for c in folded(name) if unicodedata.category(c)[0] not in "PZ") or folded(name)


def spelling(names: Iterable[str]) -> re.Pattern[str]:
    """Finds any of the names as files spell them: "Ada Byron" may be ada_byron, AdaByron or "Byron, Ada"."""
    orders = []
    for name in names:
        words = [re.escape(word) for word in re.findall(r"[^ _,.-]+", name) or [name]]
        orders += ["[ _.,-]*".join(order) for order in (words, words[-1:] + words[:-1], words[1:] + words[:1])]
    return re.compile(rf"(?<![^\W\d_])(?:{'|'.join(orders)})(?![^\W\d_])", re.IGNORECASE)


def blanker(spelt: re.Pattern[str], others: Iterable[str]) -> Callable[[str], str]:
    """Gives a text with "…" for the `spelt` names, except within the longer names of `others`."""
    longer = sorted(
        (name for name in others if spelt.search(name) and not spelt.fullmatch(name)), key=len, reverse=True
    )
    if not longer:
        return partial(spelt.sub, "…")
    either = re.compile(f"(?P<other>{spelling(longer).pattern})|{spelt.pattern}", spelt.flags)
    return partial(either.sub, lambda found: found["other"] or "…")


def natural_key(text: str) -> list[str | int]:
    """Sorts "s2" before "s10"."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", text.casefold()))]


def _is_invisible(letter: str) -> bool:
    is_variation_selector = "\ufe00" <= letter <= "\ufe0f"
    return is_variation_selector or unicodedata.category(letter) == "Cf"
