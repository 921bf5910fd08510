"""Which weights a folder holds, and how each wants its input."""

import hashlib
import tomllib
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from facelens.errors import ModelError
from facelens_resources import resource

DLIB_FILE = "dlib_face_recognition_resnet_model_v1.dat"
MAX_DESCRIPTION_BYTES = 64 * 1024

_DLIB_INPUT = ("rgb", (122.782, 117.001, 104.298), (256.0, 256.0, 256.0))
# The pair threshold of the embedder on which the "arcface" figures were measured.
_MEASURED_PAIR_THRESHOLD = 0.285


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
class Feed:
    """An embedder takes (pixel - mean) / std."""

    channels: str
    mean: tuple[float, ...]
    std: tuple[float, ...]
    impostors: ImpostorFigures


@dataclass(frozen=True)
class ModelFile:
    path: Path
    kind: Literal["yunet", "arcface", "dlib"]
    title: str
    feed: Feed | None = None

    @cached_property
    def digest(self) -> str:
        return sha256(self.path)


@dataclass(frozen=True)
class ModelChoice:
    """The best weights of a folder. None means built in; `notes` say why files were passed over."""

    detector: ModelFile | None = None
    embedder: ModelFile | None = None
    notes: tuple[str, ...] = ()


def manifest() -> dict[str, dict[str, Any]]:
    """The models that FaceLens downloads, by their files' names."""
    return _known()["files"]


def impostor_figures(embedder: str) -> ImpostorFigures:
    known = _known()["impostors"][embedder]
    return ImpostorFigures(**known | {"bias_weights": tuple(known["bias_weights"])})


@cache
def _known() -> dict[str, Any]:
    return tomllib.loads(resource("models.toml").read_text("utf-8"))


def sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ModelError(f"{path} cannot be read: {error.strerror}.") from error


def choose_models(folder: Path) -> ModelChoice:
    """A described ONNX embedder wins, since the user put it there on purpose; then SFace; then dlib's."""
    try:
        paths = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    except OSError as error:
        raise ModelError(f"The models folder {folder} cannot be opened: {error.strerror}.") from error
    detectors, described, published, dlib, notes = [], [], [], [], []
    for path in paths:
        entry = manifest().get(path.name, {})
        if path.name == DLIB_FILE:
            dlib.append(ModelFile(path, "dlib", "dlib ResNet", Feed(*_DLIB_INPUT, impostor_figures("dlib"))))
        elif path.suffix.lower() != ".onnx":
            continue
        elif "yunet" in path.name.lower():
            detectors.append(ModelFile(path, "yunet", "YuNet"))
        elif path.with_suffix(".toml").is_file():
            described.append(ModelFile(path, "arcface", path.stem, read_description(path.with_suffix(".toml"))))
        elif "feed" in entry:
            published.append(
                ModelFile(
                    path,
                    "arcface",
                    entry["title"],
                    Feed(*_input(entry["feed"], path), impostor_figures(entry["title"])),
                )
            )
        else:
            notes.append(f"{path.name} is not used, because there is no {path.stem}.toml beside it.")
    detectors.sort(key=lambda file: file.path.name not in manifest())
    described.sort(key=lambda file: -file.path.stat().st_size)
    return ModelChoice(next(iter(detectors), None), next(iter(described + published + dlib), None), tuple(notes))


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
    usual, shift = impostor_figures("arcface"), pair_threshold - _MEASURED_PAIR_THRESHOLD
    return Feed(*_input(table, path), replace(usual, score=usual.score + shift, bulk=usual.bulk + shift))


def _input(table: dict[str, Any], path: Path) -> tuple[str, tuple[float, ...], tuple[float, ...]]:
    channels, mean, std = (
        str(table.get("channels")).lower(),
        _numbers(table, "mean", 3, path),
        _numbers(table, "std", 3, path),
    )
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
