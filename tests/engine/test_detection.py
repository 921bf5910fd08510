"""The search for faces, with a proposer that is told what to see, which needs no downloaded weights."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from facelens.features.keypoints.sift import textured_pictures
from facelens.vision.detection import search
from facelens.vision.detection.refinement import refine
from facelens.vision.detection.search import Detector, confirmed
from facelens.vision.faces import detection_from_box
from facelens.vision.photos import Photo, decode_photo, encode_jpeg, read_photo
from tests.support.pictures import turned

# The face in s1/1.pgm, and its eyes.
BOX = np.array([10.0, 18.0, 72.0, 88.0])
EYES = np.array([[27.0, 52.0], [62.0, 51.0]])
BLUE = (0, 0, 120)


class Outliner:
    """Proposes whatever is not blue or black, if it is upright, which a face is when its box is taller than wide."""

    identity = title = "outliner"
    turns = (90, 270)

    def __init__(self, confidence=0.8, smallest=8):
        self.confidence, self.smallest, self.passes = confidence, smallest, []

    def propose(self, pixels, faintest=None):
        self.passes.append(max(pixels.shape))
        columns = np.diff(np.r_[0, (pixels[..., 0] > 20).any(axis=0), 0]).nonzero()[0].reshape(-1, 2)
        boxes = []
        for left, right in columns.tolist():
            top, bottom = np.flatnonzero((pixels[:, left:right, 0] > 20).any(axis=1))[[0, -1]].tolist()
            if bottom - top > right - left >= self.smallest:
                boxes.append(BOX * (right - left) / 92 + (left, top, 0, 0))
        return [detection_from_box(tuple(box), self.confidence) for box in boxes]


@pytest.fixture(scope="module")
def portrait(orl):
    return read_photo(orl / "s1" / "1.pgm").pixels


def scene(size, *placed):
    """Each of `placed` is (pixels, x, y, zoom)."""
    canvas = Image.new("RGB", size, BLUE)
    for pixels, x, y, zoom in placed:
        picture = Image.fromarray(pixels)
        canvas.paste(picture.resize((round(picture.width * zoom), round(picture.height * zoom))), (x, y))
    return np.asarray(canvas)


def test_an_upright_portrait_takes_no_turned_pass(portrait):
    proposer = Outliner()
    (face,) = Detector(proposer).find(Photo.from_pixels(scene((280, 240), (portrait, 100, 70, 1))))
    assert np.abs(face.in_photo.landmarks[:2] - EYES - (100, 70)).max() < 4
    assert len(proposer.passes) == 2


@pytest.mark.parametrize("turns", [(0, 90), (0, 0, 270), (0, 90, 180, 270, 90, 0)])
def test_every_print_on_an_album_page_is_found_whichever_way_it_lies(orl, loaded, turns):
    prints = [turned(read_photo(orl / f"s{n}" / "1.pgm").pixels, turn) for n, turn in enumerate(turns, 1)]
    page = scene((1200, 850), *((each, 60 + 380 * (n % 3), 60 + 400 * (n // 3), 2) for n, each in enumerate(prints)))
    faces = loaded.detector.find(Photo.from_pixels(page))
    faces.sort(key=lambda face: (face.in_photo.centre[1] // 425, face.in_photo.centre[0]))
    assert tuple(90 * round(face.in_photo.angle / 90) % 360 for face in faces) == turns


def test_a_face_too_dim_to_read_counts_only_beside_another(portrait, monkeypatch):
    def dim_on_the_right(faces):
        dim = [replace(face, reading=replace(face.reading, face=-1.0, quality=0.55)) for face in refine(faces)]
        return [old if old.in_photo.centre[0] < 300 else new for old, new in zip(refine(faces), dim, strict=True)]

    def count(confidence, *places):
        photo = Photo.from_pixels(scene((600, 300), *((portrait, x, 90, 1) for x in places)))
        proposer = Outliner(confidence)
        proposer.turns = ()
        return len(Detector(proposer).find(photo))

    monkeypatch.setattr(search, "refine", dim_on_the_right)
    assert (count(0.85, 50, 400), count(0.85, 400), count(0.6, 50, 400)) == (2, 0, 1)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_photo_gives_the_angle_and_its_small_faces_too(portrait, degrees):
    upright = scene((1000, 600), (portrait, 100, 100, 2), (portrait, 700, 300, 0.4))
    faces = Detector(Outliner(smallest=20)).find(Photo.from_pixels(turned(upright, degrees)))
    assert len(faces) == 2
    assert all(abs((face.in_photo.angle - degrees + 180) % 360 - 180) < 10 for face in faces)


def test_a_small_face_behind_a_near_one_is_found_and_cut_from_sharper_pixels(portrait):
    photo = decode_photo(encode_jpeg(scene((4000, 3000), (portrait, 300, 900, 9), (portrait, 3000, 2000, 0.5))))
    near, far = sorted(Detector(Outliner()).find(photo), key=lambda face: -face.in_photo.side)
    assert photo.scale == 0.5
    assert (near.in_photo.side > 600, far.in_photo.side < 50, far.zoom) == (True, True, 1)


def test_a_faint_proposal_counts_if_it_is_a_face_and_a_confident_one_does_not_if_it_is_a_pattern(portrait):
    pattern = np.dstack([textured_pictures(1, 112)[0][:, :92].clip(30)] * 3)
    for confidence, pixels, found in ((0.3, portrait, 1), (0.8, pattern, 0), (0.8, np.full_like(portrait, 128), 0)):
        assert (
            len(Detector(Outliner(confidence)).find(Photo.from_pixels(scene((300, 200), (pixels, 90, 40, 1))))) == found
        )


def test_two_proposals_of_one_face_give_one(portrait):
    boxes = [detection_from_box((BOX[0] + shift, *BOX[1:]), 0.8) for shift in (0, 9, 200)]
    assert search.distinct(boxes) == [boxes[0], boxes[2]]
    assert search.distinct(boxes, known=boxes[2:]) == boxes[:1]
    assert confirmed(Photo.from_pixels(portrait), boxes[2:]) == [None]
