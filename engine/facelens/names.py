"""Names as people type them."""

import unicodedata

from facelens.errors import UsageError

MAX_NAME_LENGTH = 200


def clean_name(name: str) -> str:
    """One spelling for what looks the same: composed accents, and single spaces. XML must be able to hold it."""
    text = " ".join(unicodedata.normalize("NFC", name).split())
    # Lone surrogates are bytes that are not UTF-8. Any stand-in for them could make two names one.
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" for c in text):
        raise UsageError(f"The name {text!a} is not valid UTF-8 text. Rename the folder, or type the name.")
    if not text:
        raise UsageError("A person needs a name.")
    if len(text) > MAX_NAME_LENGTH:
        raise UsageError(f"A name has at most {MAX_NAME_LENGTH} characters.")
    return text
