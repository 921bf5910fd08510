from concurrent.futures import ThreadPoolExecutor
from functools import cache

import cv2
import numpy as np
import pytest

from facelens.features.dense import DenseEmbedder
from facelens.features.keypoints.sift import textured_pictures
from facelens.features.models import Models
from facelens.methods.embedding import Embedding
from facelens.methods.recognizer import Recognizer
from facelens.vision.detection.haar import Haar
from facelens.vision.detection.search import Detector, confirmed
from facelens.vision.faces import detection_from_box
from facelens.vision.photos import Photo, read_photo
from tests.support.data import SHARED, needs_shared

DETECTOR, EMBEDDER = Detector(Haar()), DenseEmbedder()
# The eyes of s1/1.pgm.
EYES = np.array([[27.0, 52.0], [62.0, 51.0]])


def find(pixels):
    return DETECTOR.find(Photo.from_pixels(pixels))


@pytest.fixture(scope="module")
def portrait(orl):
    return read_photo(orl / "s1" / "1.pgm").pixels


@pytest.fixture(scope="module")
def face_of(orl):
    return cache(lambda person, number: DETECTOR.find(read_photo(orl / f"s{person}" / f"{number}.pgm"))[0])


def staged(portrait, scale, turn, side):
    """The portrait on a grey square, and where its eyes went."""
    matrix = cv2.getRotationMatrix2D((46, 56), -turn, scale)
    matrix[:, 2] += (side * 0.55 - 46, side * 0.5 - 56)
    pixels = cv2.warpAffine(portrait, matrix, (side, side), borderValue=(70, 70, 70))
    return pixels, EYES @ matrix[:, :2].T + matrix[:, 2]


@pytest.mark.parametrize(
    ("scale", "turn", "side"),
    [(0.36, 0, 300), (19, 0, 2200), (1, 15, 200), (1, -15, 200), (1, 90, 200), (1, 180, 200), (1, -90, 200)],
)
def test_small_huge_tilted_and_turned_faces_are_found_with_their_eyes(portrait, scale, turn, side):
    pixels, eyes = staged(portrait, scale, turn, side)
    (face,) = find(pixels)
    assert np.abs(face.in_photo.landmarks[:2] - eyes).max() < 7 * scale
    assert abs((face.in_photo.angle - turn + 180) % 360 - 180) < 10


@pytest.mark.parametrize("quarters", range(4))
def test_a_face_that_fills_the_frame_is_found_any_way_up(portrait, face_of, quarters):
    (face,) = find(np.rot90(portrait[24:108, 8:84], quarters).copy())
    vectors = EMBEDDER.embed([face, face_of(1, 1), face_of(2, 1)])
    own, other = EMBEDDER.similarity(vectors[:1], vectors[1:])[0]
    assert own > other + 0.15


def test_each_face_of_a_group_gets_one_box(orl):
    row = np.hstack([read_photo(orl / f"s{person}" / "1.pgm").pixels for person in (1, 2, 5, 7)])
    group = cv2.copyMakeBorder(row, 20, 20, 20, 20, cv2.BORDER_REPLICATE)
    assert sorted(int(face.in_photo.centre[0] - 20) // 92 for face in find(group)) == [0, 1, 2, 3]


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (500, 2), (200, 200)])
def test_a_picture_with_no_face_has_no_box(shape):
    assert find(np.zeros((*shape, 3), np.uint8)) == []
    assert find(np.dstack([cv2.resize(textured_pictures(1, 200)[0], shape[::-1])] * 3)) == []


@pytest.mark.parametrize("box", [(72, 66, 74, 90), (45, 35, 130, 135), (88, 88, 50, 56), (55, 50, 74, 90)])
def test_refining_moves_a_rough_box_onto_the_face(portrait, box):
    pixels, eyes = staged(portrait, 1, 0, 200)
    (face,) = confirmed(Photo.from_pixels(pixels), [detection_from_box(box, 0.7)])
    assert np.abs(face.in_photo.landmarks[:2] - eyes).max() < 6


def test_threads_get_the_serial_result(orl):
    photos = [read_photo(orl / f"s{person}" / "2.pgm") for person in range(1, 7)]

    def landmarks(photo):
        return [face.in_photo.landmarks.tolist() for face in DETECTOR.find(photo)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(landmarks, photos)) == list(map(landmarks, photos))


def test_the_score_is_symmetric_and_blind_to_mirrors_and_exposure(face_of):
    crop = EMBEDDER.crop(face_of(1, 1))
    vectors = EMBEDDER.embed_crops([crop, crop[:, ::-1].copy(), crop // 2 + 40, EMBEDDER.crop(face_of(2, 1))])
    scores = EMBEDDER.similarity(vectors, vectors)
    np.testing.assert_allclose(scores, scores.T, atol=1e-5)
    np.testing.assert_allclose(scores.diagonal(), 1, atol=1e-5)
    assert scores[0, 1] > 0.99 and scores[0, 2] > 0.95 and scores[0, 3] < EMBEDDER.impostors.score
    np.testing.assert_allclose(EMBEDDER.similarity(np.tile(vectors, (20, 1)), vectors)[-4:], scores, atol=1e-5)


def test_blank_crops_match_nothing():
    vectors = EMBEDDER.embed_crops([np.full((144, 144, 3), level, np.uint8) for level in (0, 131, 255)])
    assert not EMBEDDER.similarity(vectors, vectors).any()


def names_given(loaded, enrolled, probes):
    method = Embedding(loaded)
    names, faces = zip(*enrolled, strict=True)
    recognizer = Recognizer.fit(method, method.describe(faces), names)
    return [verdict.name for verdict in recognizer.identify(method.describe(probes))]


@pytest.mark.parametrize("with_dlib", [False, True])
def test_people_are_named_and_strangers_are_not(face_of, dlib_models, with_dlib):
    loaded, people = Models.load(dlib_models if with_dlib else None), range(21, 29)
    enrolled = [(str(person), face_of(person, number)) for person in people for number in range(1, 6)]
    known = [(person, number) for person in people for number in (6, 7)]
    names = names_given(loaded, enrolled, [face_of(*each) for each in known])
    assert all(name in (None, str(person)) for name, (person, _) in zip(names, known, strict=True))
    assert sum(map(bool, names)) >= (15 if with_dlib else 11)
    assert not any(names_given(loaded, enrolled, [face_of(person, 1) for person in range(1, 13)]))


def test_one_photo_of_one_person_is_enough_for_a_name(face_of):
    probes = [face_of(2, 3), face_of(1, 1), face_of(3, 1)]
    assert names_given(Models.load(None), [("Ada", face_of(2, 1))], probes) == ["Ada", None, None]


@needs_shared
def test_strangers_from_the_same_sitting_get_no_name():
    folders = sorted(path for path in (SHARED / "data" / "jaffe").iterdir() if path.is_dir())
    faces = [DETECTOR.find(read_photo(min(folder.glob("*NE*"))))[0] for folder in folders]
    for index, face in enumerate(faces):
        assert not any(names_given(Models.load(None), [("Ada", face)], faces[:index] + faces[index + 1 :]))
