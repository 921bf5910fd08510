"""Reading the folder of other people from which the paper's CNN learns first."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.errors import FaceLensError, PhotoError
from facelens.methods.base import Features, Method, Samples
from facelens.progress import Progress, counted
from facelens.vision.alignment import Crop
from facelens.vision.faces import Face, whole_frame
from facelens.vision.photo_files import find_labelled_photos
from facelens.vision.photos import read_photo
from facelens.vision.prominence import main_face

_MOST_PHOTOS = 50_000


def pretraining_samples(
    method: Method, folder: Path, describe: Callable[[Face], Features], progress: Progress
) -> Samples:
    """Each innermost folder is one person. Photos that cannot be read, or show no face, are left out."""

    def read(path: Path) -> Features | None:
        try:
            photo = read_photo(path)
        except PhotoError:
            return None
        faces = [whole_frame(photo)] if method.crop is Crop.FRAME else method.models.detector.find(photo)
        return describe(main_face(faces, photo.size)) if faces else None

    photos = [(path, str(path.parent)) for path, name in find_labelled_photos(folder) if name]
    if len(photos) > _MOST_PHOTOS:
        raise FaceLensError(f"Pre-training takes at most {_MOST_PHOTOS:,} photos; {folder} has more.")
    pictures = counted(parallel_map(read, [path for path, _ in photos]), "Reading faces", len(photos), progress)
    found = [(picture, name) for picture, (_, name) in zip(pictures, photos, strict=True) if picture]
    people, labels = np.unique([name for _, name in found], return_inverse=True)
    if len(people) < 2:
        raise FaceLensError(f"Pre-training needs sub-folders with faces of two people at least; {folder} has fewer.")
    return Samples([picture for picture, _ in found], labels)
