"""Which weights a folder holds, and how each wants its input."""

import tomllib
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from facelens.compute.catalogue import (
    SIZE_TOLERANCE,
    ImpostorFigures,
    Kind,
    KnownModel,
    impostor_figures,
    known_models,
    recognise,
    sha256,
)
from facelens.errors import ModelError

WEIGHTS_SUFFIXES = (".onnx", ".dat")
CHOICE_FILE = "embedder.txt"
"""It names the file that the user has chosen among a folder's embedders."""
MAX_DESCRIPTION_BYTES = 64 * 1024

# The pair threshold of the embedder on which the "arcface" figures were measured.
_MEASURED_PAIR_THRESHOLD = 0.285


@dataclass(frozen=True)
class Feed:
    """An embedder takes (pixel - mean) / std."""

    channels: str
    mean: tuple[float, ...]
    std: tuple[float, ...]
    impostors: ImpostorFigures


@dataclass(frozen=True)
class ModelFile:
    path: Path
    kind: Kind
    title: str
    feed: Feed | None = None

    @cached_property
    def digest(self) -> str:
        return sha256(self.path)

    @property
    def licence(self) -> str:
        known = recognise(self.path)
        return known.licence if known else "Not known, since it is no publisher's file that FaceLens knows"


@dataclass(frozen=True)
class ModelChoice:
    """The best weights of a folder. None means built in; `notes` say why files were passed over."""

    detector: ModelFile | None = None
    embedder: ModelFile | None = None
    notes: tuple[str, ...] = ()


def choose_models(folder: Path) -> ModelChoice:
    """The chosen embedder, or else a described one, since the user put it there on purpose; then the known ones."""
    try:
        paths = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    except OSError as error:
        raise ModelError(f"The models folder {folder} cannot be opened: {error.strerror}.") from error
    catalogue = known_models()
    named = {model.file: model for model in catalogue}
    detectors = list[ModelFile]()
    described = list[ModelFile]()
    published = list[ModelFile]()
    notes = list[str]()
    for path in (path for path in paths if path.suffix.lower() in WEIGHTS_SUFFIXES):
        onnx = path.suffix.lower() == ".onnx"
        if onnx and "yunet" in path.name.lower():
            detectors.append(ModelFile(path, "yunet", "YuNet"))
        elif onnx and path.with_suffix(".toml").is_file():
            described.append(ModelFile(path, "arcface", path.stem, read_description(path.with_suffix(".toml"))))
        elif known := _known(path, named.get(path.name)):
            (published if known.feed else detectors).append(_published(path, known))
        elif path.name in named:
            notes.append(
                f"{path.name} is not used, because its hash is not {named[path.name].title}'s: it is cut off, or "
                f"another publisher's model of that name, which needs a {path.stem}.toml beside it."
            )
        elif onnx:
            notes.append(f"{path.name} is not used, because there is no {path.stem}.toml beside it.")
    detectors.sort(key=lambda file: file.path.name not in named)
    described.sort(key=lambda file: -file.path.stat().st_size)
    published.sort(key=lambda file: [model.title for model in catalogue].index(file.title))
    chosen = chosen_embedder(folder)
    embedder = min(described + published, key=lambda file: file.path.name != chosen, default=None)
    return ModelChoice(next(iter(detectors), None), embedder, tuple(notes))


def chosen_embedder(folder: Path) -> str | None:
    with suppress(OSError, ValueError):
        return (folder / CHOICE_FILE).read_text("utf-8-sig").strip()
    return None


def _known(path: Path, namesake: KnownModel | None) -> KnownModel | None:
    """By its hash. A converted copy has another, so a name that only one publisher uses also counts."""
    if namesake and not namesake.name_is_shared and abs(path.stat().st_size - namesake.size) < SIZE_TOLERANCE:
        # Hashing every large file of the folder would slow each start.
        return namesake
    return recognise(path) or (None if namesake and namesake.name_is_shared else namesake)


def _published(path: Path, known: KnownModel) -> ModelFile:
    feed = Feed(*_input(known.feed, path), impostor_figures(known.impostors)) if known.feed else None
    return ModelFile(path, known.kind, known.title, feed)


def read_description(path: Path) -> Feed:
    try:
        if path.stat().st_size > MAX_DESCRIPTION_BYTES:
            raise ModelError(f"{path} is over {MAX_DESCRIPTION_BYTES // 1024} KB, too large for a model's description.")
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ModelError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, ValueError, RecursionError) as error:
        raise ModelError(f"{path} cannot be read as TOML: {error}.") from error
    (pair_threshold,) = _numbers(table, "pair_threshold", 1, path)
    if not 0 < pair_threshold < 1:
        raise ModelError(f"{path} needs “pair_threshold” between 0 and 1.")
    usual = impostor_figures("arcface")
    shift = pair_threshold - _MEASURED_PAIR_THRESHOLD
    return Feed(*_input(table, path), replace(usual, score=usual.score + shift, bulk=usual.bulk + shift))


def _input(table: dict[str, Any], path: Path) -> tuple[str, tuple[float, ...], tuple[float, ...]]:
    channels = str(table.get("channels")).lower()
    mean = _numbers(table, "mean", 3, path)
    std = _numbers(table, "std", 3, path)
    if channels not in ("rgb", "bgr"):
        raise ModelError(f'{path} needs “channels”, as "rgb" or "bgr".')
    if min(std) <= 0:
        raise ModelError(f"{path} needs “std” above 0.")
    return channels, mean, std


def _numbers(table: dict[str, Any], key: str, count: int, path: Path) -> tuple[float, ...]:
    value = table.get(key)
    values: list[Any] = value if isinstance(value, list) else [value] * count
    if len(values) != count or not all(type(v) in (int, float) and abs(v) < 1e9 for v in values):
        raise ModelError(f"{path} needs “{key}”, as {'a number' if count == 1 else 'one or three numbers'}.")
    return tuple(float(v) for v in values)
