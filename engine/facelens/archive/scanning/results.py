"""What a scan says of each file."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any


class Outcome(StrEnum):
    READ = "read"
    KNOWN = "known"
    """Read, but only to find that it is a photo of the library's that has moved, been copied or got a sidecar."""
    UNCHANGED = "unchanged"
    FAILED = "failed"


@dataclass(frozen=True)
class ScannedPhoto:
    """`faces` counts those that were found in it for the first time, and `names` are those that its files gave.

    A `copy` is a known photo in another size or with other tags, and its faces are that photo's.
    """

    path: Path
    outcome: Outcome
    faces: int = 0
    names: tuple[str, ...] = ()
    error: str | None = None
    note: str | None = None
    copy: bool = False

    @property
    def new_faces(self) -> int:
        return 0 if self.copy else self.faces

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"path": str(self.path)}
