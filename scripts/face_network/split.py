"""Whom the face network is not trained on, and no constant is chosen on."""

import zlib

TRAINING_FAMILIES = 400


def is_held_out(name: str) -> bool:
    """Two people or scenes in five are never trained on, so that figures can be measured on them."""
    return zlib.crc32(name.encode()) % 5 < 2


def spelling(name: str) -> str:
    """Data sets write one name in different ways."""
    return name.replace("_", "").lower().replace("joseph", "joe")
