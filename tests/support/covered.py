"""Faces for the benchmarks of covered faces."""

from facelens.vision.detection.refinement import refine
from facelens.vision.photos import read_photo
from facelens.vision.prominence import main_face
from scripts.face_network.split import is_held_out, spelling
from tests.support.data import SHARED

DATA = SHARED / "data"


def face_in(loaded, path):
    photo = read_photo(path)
    faces = loaded.detector.find(photo)
    return main_face(faces, photo.size) if faces else None


def mfr2_photos():
    """(path, person, whether masked) for each photo."""
    lines = (DATA / "mfr2" / "mfr2_labels.txt").read_text().splitlines()
    rows = [[part.strip() for part in line.split(",")] for line in lines if line.strip()]
    return [(DATA / "mfr2" / name / f"{name}_{int(n):04}.png", name, mask != "no-mask") for name, n, mask in rows]


def unseen_lfw_people():
    """The photos of each LFW person who is not in MFR2, and on whom the occlusion map was not trained."""
    in_mfr2 = {spelling(name) for _, name, _ in mfr2_photos()}
    folders = sorted(path for path in (DATA / "lfw").iterdir() if path.is_dir())
    return [sorted(f.glob("*.jpg")) for f in folders if is_held_out(f.name) and spelling(f.name) not in in_mfr2]


def seen_again(loaded, covered):
    """A face under synthetic cover as the product would meet it, without the landmarks of the clear face."""
    return refine([covered])[0]
