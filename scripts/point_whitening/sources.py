"""The faces that the whitening is learnt from. LFW is left out whole, so that all of its pairs can measure it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.features.keypoints.face_points import upright_grey
from facelens.features.models import Models
from facelens.vision.photos import read_photo
from facelens.vision.prominence import main_face
from scripts.face_network.split import TRAINING_FAMILIES, is_held_out


@dataclass(frozen=True)
class Picture:
    """`view` names a studio's pose and expression, and is empty for an everyday photo."""

    grey: np.ndarray
    person: str
    family: str
    view: str


def pictures(data: Path, models: Models) -> list[Picture]:
    families = sorted(data.glob("families/F*"))[:TRAINING_FAMILIES]
    listed = [(path, family.name, "") for family in families for path in sorted(family.glob("*/*"))]
    sitters = [folder for folder in sorted(data.glob("london/*/")) if not is_held_out(folder.name)]
    listed += [(path, folder.name, path.stem) for folder in sitters for path in sorted(folder.iterdir())]

    def read(entry: tuple[Path, str, str]) -> Picture | None:
        path, family, view = entry
        photo = read_photo(path)
        faces = models.detector.find(photo)
        return Picture(upright_grey(main_face(faces, photo.size)), str(path.parent), family, view) if faces else None

    return [picture for picture in parallel_map(read, listed) if picture]
