import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelens.errors import UsageError
from facelens.features.models import Models
from facelens.features.occluders import OCCLUDERS, WORN, draw_occluder, occlude
from facelens.features.occlusion import covered_points, is_covered, map_crop, region_shares
from facelens.vision.detection.network import WEIGHTS
from facelens.vision.detection.refinement import refine, with_reading
from facelens.vision.faces import Face, detection_from_box
from facelens.vision.photos import read_photo
from facelens_resources import resource

BEARDS_AND_GLASSES = (2, 6, 7, 11, 14, 16, 17, 25, 26, 27, 28, 31, 34, 37)


def covered(face, kind, seed=0):
    return with_reading(occlude(face, kind, np.random.default_rng(seed)))


@pytest.mark.parametrize("kind", OCCLUDERS)
def test_an_occluder_repeats_with_its_seed_and_changes_a_copy_where_it_says(orl_face, kind):
    face = orl_face(1, 1)
    before = face.image.copy()
    first, again, other = (draw_occluder(kind, np.random.default_rng(seed)) for seed in (1, 1, 2))
    worn = first.put_on(face)
    assert np.array_equal(worn.image, again.put_on(face).image)
    assert not np.array_equal(worn.image, other.put_on(face).image)
    assert np.array_equal(face.image, before)
    assert worn.occlusion is None
    assert np.ptp(worn.image, axis=2).max() == 0, "a grey photo stays grey"
    near = cv2.dilate(first.hides(face), np.ones((9, 9))) > 0
    assert (worn.image != before).any(axis=2)[~near].mean() < 0.02


@given(st.floats(0, 1), st.integers(0, 1000))
def test_a_block_covers_the_share_asked_for(share, seed):
    assert draw_occluder("block", np.random.default_rng(seed), share).share == pytest.approx(share, abs=0.011)


@pytest.mark.parametrize(("kind", "share"), [("hat", 0.3), ("block", 1.5), ("block", float("nan"))])
def test_an_impossible_occluder_is_refused(kind, share):
    with pytest.raises(UsageError):
        draw_occluder(kind, np.random.default_rng(0), share)


@pytest.mark.parametrize("person", BEARDS_AND_GLASSES)
def test_beards_and_clear_glasses_are_not_cover_even_when_small_or_placed_by_haar(orl, orl_face, person):
    face = orl_face(person, 1)
    small = cv2.resize(face.image, None, fx=0.3, fy=0.3, interpolation=cv2.INTER_AREA)
    (by_haar,) = Models.load(None).detector.find(read_photo(orl / f"s{person}" / "1.pgm"))
    assert not any(map(is_covered, [face, with_reading(Face(small, face.detection.moved(0.3))), by_haar]))


@pytest.mark.parametrize("kind", OCCLUDERS)
def test_the_map_marks_the_covered_regions(orl_face, kind):
    rng, truths, maps = np.random.default_rng(3), [], []
    for person in BEARDS_AND_GLASSES:
        face, occluder = orl_face(person, 1), draw_occluder(kind, rng)
        seen = with_reading(occluder.put_on(face))
        truths.append(region_shares(map_crop(replace(seen, image=occluder.hides(face)), 96)) > 0.5)
        maps.append(seen.occlusion > 0.5)
    truth, said = np.array(truths), np.array(maps)
    assert (truth == said).mean() > 0.88
    assert said[truth].mean() > (0.75 if kind in WORN else 0.6)


def test_points_under_a_mask_are_covered_at_any_angle(orl_face):
    face = covered(orl_face(2, 1), "mask")
    rows = len(face.image)
    turned = Face(np.rot90(face.image, -1).copy(), face.detection.mapped(np.array([[0.0, -1, rows - 1], [1, 0, 0]])))
    for each in (face, with_reading(turned)):
        assert covered_points(each, each.detection.landmarks[[0, 1, 3, 4]]).tolist() == [False, False, True, True]
    assert covered_points(face, np.empty((0, 2))).shape == (0,)
    assert not covered_points(orl_face(2, 1), face.detection.landmarks).any()


def test_landmarks_are_found_under_a_mask_from_a_misplaced_box(orl_face):
    misses = []
    for person in BEARDS_AND_GLASSES:
        face = orl_face(person, 1)
        (found,) = refine(
            [occlude(face, "mask", np.random.default_rng(person)).located_at(face.detection.moved(1, (6, -6)))]
        )
        misses.append(np.linalg.norm((found.detection.landmarks - face.detection.landmarks)[:2].mean(0)))
    assert np.median(misses) < 2.5


@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_speck_still_gets_a_map(level):
    face = with_reading(Face(np.full((2, 2, 3), level, np.uint8), detection_from_box((0, 0, 2, 2))))
    assert face.occlusion.shape == (7, 7)
    assert ((face.occlusion >= 0) & (face.occlusion <= 1)).all()
    assert np.isfinite(face.detection.landmarks).all()


def test_the_map_is_small_and_needs_neither_torch_nor_onnx():
    assert resource(WEIGHTS).stat().st_size < 3_000_000
    program = """
import sys, numpy
import facelens.methods.occlusion_net
from facelens.vision.detection.refinement import with_reading
from facelens.vision.faces import Face, detection_from_box
with_reading(Face(numpy.zeros((9, 9, 3), numpy.uint8), detection_from_box((0, 0, 9, 9))))
sys.exit("torch" in sys.modules or "onnx" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
