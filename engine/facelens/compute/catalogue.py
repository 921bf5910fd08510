"""The weights that FaceLens knows, and how strangers score with each."""

import hashlib
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

from facelens.errors import ModelError
from facelens_resources import resource

Kind = Literal["yunet", "arcface", "dlib"]

SIZE_TOLERANCE = 2_000_000


@dataclass(frozen=True)
class ImpostorFigures:
    """What is known of an embedder's scores for two different people. The manifest explains each."""

    rate: float
    score: float
    scale: float
    bulk: float
    relatives: int
    bias_weights: tuple[float, ...]
    bias_offset: float


@dataclass(frozen=True)
class KnownModel:
    """`file` is its publisher's name for it, and `page` is where a person can get it."""

    file: str
    title: str
    kind: Kind
    page: str
    licence: str
    summary: str
    size: int
    sha256: str
    default: bool = False
    commercial: bool = True
    name_is_shared: bool = False
    repository: str | None = None
    feed: dict[str, Any] | None = None
    impostors: str = ""


def known_models() -> list[KnownModel]:
    return [KnownModel(file, **entry) for file, entry in manifest()["files"].items()]


def default_models() -> list[KnownModel]:
    return [model for model in known_models() if model.default]


def recognise(path: Path) -> KnownModel | None:
    """By its hash, whatever it is called."""
    size = path.stat().st_size
    return next(
        (each for each in known_models() if abs(each.size - size) < SIZE_TOLERANCE and each.sha256 == sha256(path)),
        None,
    )


def impostor_figures(embedder: str) -> ImpostorFigures:
    known = manifest()["impostors"][embedder]
    return ImpostorFigures(**known | {"bias_weights": tuple(known["bias_weights"])})


@cache
def manifest() -> dict[str, Any]:
    return tomllib.loads(resource("models.toml").read_text("utf-8"))


def sha256(path: Path) -> str:
    try:
        status = path.stat()
        return _sha256(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
    except OSError as error:
        raise ModelError(f"{path} cannot be read: {error.strerror}.") from error


@lru_cache(64)
def _sha256(path: Path, stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
