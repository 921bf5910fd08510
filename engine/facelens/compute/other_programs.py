"""Weights that other face programs have left on this computer."""

import importlib.util
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from facelens.compute.catalogue import KnownModel, recognise
from facelens.compute.model_files import WEIGHTS_SUFFIXES
from facelens.errors import ModelError

_DLIB_PACKAGE = "face_recognition_models"
# Under the user's home, on Linux, macOS and Windows.
_USUAL_FOLDERS = {
    "digiKam": (
        *(".local/share/digikam/facesengine", ".var/app/org.kde.digikam/data/digikam/facesengine"),
        *("snap/digikam/current/.local/share/digikam/facesengine", "Library/Application Support/digikam/facesengine"),
        "AppData/Local/digikam/facesengine",
    ),
    "DeepFace": (".deepface/weights", ".deepface/weights/*"),
    "InsightFace": (".insightface/models/*", ".insightface/models/*/*"),
    "face_recognition": tuple(
        f"{python}/site-packages/{_DLIB_PACKAGE}/models"
        for python in (
            *(".local/lib/python3*", "*conda3/lib/python3*", "*conda3/Lib", "Library/Python/3*/lib/python"),
            *("AppData/Local/Programs/Python/*/Lib", "AppData/Roaming/Python/*"),
        )
    ),
}
_MOVED_BY = {"XDG_DATA_HOME": ("digiKam", "digikam/facesengine"), "DEEPFACE_HOME": ("DeepFace", ".deepface/weights")}


@dataclass(frozen=True)
class FoundModel:
    model: KnownModel
    path: Path
    program: str


def found_models() -> list[FoundModel]:
    """One copy of each, known by its hash."""
    found: dict[str, FoundModel] = {}
    for program, folder in _folders():
        with suppress(OSError, ModelError):
            for path in sorted(folder.iterdir()):
                if path.suffix.lower() in WEIGHTS_SUFFIXES and (model := recognise(path)):
                    found.setdefault(model.file, FoundModel(model, path, program))
    return list(found.values())


def _folders() -> Iterator[tuple[str, Path]]:
    for program, patterns in _USUAL_FOLDERS.items():
        yield from ((program, folder) for pattern in patterns for folder in Path.home().glob(pattern))
    for variable, (program, part) in _MOVED_BY.items():
        if root := os.environ.get(variable):
            yield program, Path(root, part)
    for folder in Path("/usr/local/lib").glob(f"python3*/*-packages/{_DLIB_PACKAGE}/models"):
        yield "face_recognition", folder
    if (package := importlib.util.find_spec(_DLIB_PACKAGE)) and package.origin:
        yield "face_recognition", Path(package.origin).with_name("models")
