"""Labelled photos, and what each method makes of them."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.errors import PhotoError
from facelens.features.models import Models
from facelens.methods.base import Describe, DescribeMore, Features, Method, describing
from facelens.progress import Progress, counted, silent
from facelens.vision.alignment import Crop
from facelens.vision.detection.refinement import refine, with_reading
from facelens.vision.faces import Face, whole_frame
from facelens.vision.photo_files import find_labelled_photos
from facelens.vision.photos import read_photo
from facelens.vision.prominence import main_face

NO_FACE = "No face was found."


@dataclass(frozen=True, eq=False)
class Item:
    """One photo of one person. A face that is already known comes from `load`."""

    path: Path
    name: str
    load: Callable[[], Face | None] | None = None


@dataclass(frozen=True)
class Alteration:
    """A change made to every probe. `apply` returns the changed face and the share of it that is now covered."""

    name: str
    apply: Callable[[Face, np.random.Generator], tuple[Face, float]]
    series: str = ""
    """Alterations that differ only in degree share a series, which is drawn as one line."""


class Description(NamedTuple):
    """One item as a method sees it. `features` are None without a face."""

    features: Features | None = None
    seconds: float = 0.0
    covered: float = 0.0
    """The share that an alteration covered."""


_Key = tuple[str, bool, str]
"""A method's feature key, whether it takes whole frames, and the name of the alteration, if any."""


class Dataset:
    """Photos are streamed and only their features kept, so that thousands fit in memory and are read once."""

    def __init__(self, models: Models, items: Sequence[Item], title: str = "", frames: bool = True) -> None:
        """Without `frames`, even methods that would take the whole picture get the detected face."""
        self.models = models
        self.items = list(items)
        self.title = title
        self.digests = [str(item.path) for item in self.items]
        """A photo's content hash once it has been read, and its path until then."""
        self.problems: dict[int, str] = {}
        """Why an item has no face, by its index."""
        self._frames = frames
        self._described: dict[_Key, list[Description]] = {}
        self._more: dict[Alteration | None, DescribeMore] = {}

    @classmethod
    def from_folder(cls, models: Models, folder: Path, frames: bool = True) -> "Dataset":
        items = [Item(path, name) for path, name in find_labelled_photos(folder) if name]
        if not items:
            raise PhotoError(f"{folder} holds no people. It needs one sub-folder of photos for each person.")
        return cls(models, items, folder.resolve().name, frames)

    @property
    def names(self) -> list[str]:
        return [item.name for item in self.items]

    def described(self, method: Method, alteration: Alteration | None = None) -> list[Description]:
        """What `describe` found."""
        return self._described[self._key(method, alteration)]

    def describe(
        self, methods: Sequence[Method], alterations: Sequence[Alteration] = (), progress: Progress = silent
    ) -> None:
        """Describe every item for every method, plain and under each alteration, finding each face only once."""
        wanted = {self._key(method, each): (method, each) for each in (None, *alterations) for method in methods}
        wanted = {key: task for key, task in wanted.items() if key not in self._described}
        if not wanted:
            return
        rows = parallel_map(lambda index: self._describe_item(index, wanted), range(len(self.items)))
        found = list(counted(rows, "Reading faces", len(self.items), progress))
        self._described |= {key: [row.get(key, Description()) for row in found] for key in wanted}

    def found(self, method: Method, indices: Iterable[int]) -> dict[int, Features]:
        """Those of the described items that have a face."""
        described = self.described(method)
        return {index: features for index in indices if (features := described[index].features) is not None}

    def describer(self, items: Sequence[tuple[int, Alteration | None]]) -> DescribeMore:
        """For samples that are these items, each under its alteration."""

        def describe_more(key: str, describe: Describe, indices: Sequence[int]) -> dict[int, Features]:
            found = {}
            for index in indices:
                item, alteration = items[index]
                more = self._more.setdefault(alteration, describing(partial(self.face, alteration=alteration)))
                if features := more(key, describe, [item]).get(item):
                    found[index] = features
            return found

        return describe_more

    def face(self, index: int, frame: bool = False, alteration: Alteration | None = None) -> Face | None:
        """The item's face as it was described, or the whole picture if `frame`."""
        face = self._faces(index, {frame}).get(frame)
        return self._altered(index, face, alteration, frame)[0] if face and alteration else face

    def _key(self, method: Method, alteration: Alteration | None) -> _Key:
        return method.feature_key, self._frames and method.crop is Crop.FRAME, alteration.name if alteration else ""

    def _describe_item(
        self, index: int, wanted: dict[_Key, tuple[Method, Alteration | None]]
    ) -> dict[_Key, Description]:
        faces = self._faces(index, {frame for _, frame, _ in wanted})
        views = {(frame, ""): (face, 0.0) for frame, face in faces.items()}
        row = {}
        for key, (method, alteration) in wanted.items():
            _, frame, change = key
            if frame in faces:
                if alteration and (frame, change) not in views:
                    views[frame, change] = self._altered(index, faces[frame], alteration, frame)
                face, covered = views[frame, change]
                started = time.perf_counter()
                (features,) = method.describe([face])
                row[key] = Description(features, time.perf_counter() - started, covered)
        return row

    def _faces(self, index: int, frames: set[bool]) -> dict[bool, Face]:
        item = self.items[index]
        if item.load:
            return dict.fromkeys(frames, face) if (face := item.load()) else {}
        try:
            photo = read_photo(item.path)
        except PhotoError as error:
            self.problems[index] = str(error)
            return {}
        self.digests[index] = photo.digest
        faces = {True: whole_frame(photo)} if True in frames else {}
        if False in frames:
            if found := self.models.detector.find(photo):
                faces[False] = main_face(found, photo.size)
            else:
                self.problems[index] = NO_FACE
        return faces

    def _altered(self, index: int, face: Face, alteration: Alteration, frame: bool) -> tuple[Face, float]:
        altered, covered = alteration.apply(face, np.random.default_rng(index))
        # Landmarks are placed again: a real covered face does not come with those of the clear one.
        return with_reading(altered) if frame else refine([altered])[0], covered
