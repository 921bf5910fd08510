"""People named rightly in turned LFW photos: python -m tests.benchmarks.angles [MODELS]

200 people whom the face network was not trained on, enrolled from one photo each.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.methods.recognizer import Recognizer
from facelens.vision.photos import Photo, read_photo
from facelens.vision.prominence import main_face
from facelens.workflows.workspace import Workspace
from tests.support.covered import unseen_lfw_people
from tests.support.data import SHARED
from tests.support.pictures import turned

if __name__ == "__main__":
    cv2.setNumThreads(1)
    method = Workspace(models=Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models").method()
    people = [photos for photos in unseen_lfw_people() if len(photos) > 1][:200]
    names = [photos[0].parent.name for photos in people]

    def describe(item):
        photo = Photo.from_pixels(turned(read_photo(item[0]).pixels, item[1]))
        faces = method.models.detector.find(photo)
        return method.describe([main_face(faces, photo.size)])[0] if faces else None

    recognizer = Recognizer.fit(method, list(parallel_map(describe, [(photos[0], 0) for photos in people])), names)
    for angle in (0, 30, 45, 90, 135, 180, 270, "any"):
        angles = np.random.default_rng(0).uniform(0, 360, len(people)) if angle == "any" else [angle] * len(people)
        probes = parallel_map(describe, [(photos[1], each) for photos, each in zip(people, angles, strict=True)])
        right = [bool(f) and recognizer.identify([f])[0].name == name for f, name in zip(probes, names, strict=True)]
        print(f"{angle:>4}°: {np.mean(right):.1%} named rightly", flush=True)
