import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelens.features.keypoints.ritf import (
    RitfOptions,
    binary_patterns,
    code_map,
    grid_weights,
    ritf_descriptors,
    smallest_rotations,
    texture_map,
)
from facelens.features.keypoints.sift_ritf import FACE_RITF, literal_ritf, sift_ritf
from facelens.features.wavelets import low_band, wavelet_bands
from facelens.vision.photos import read_photo

READINGS = pytest.mark.parametrize("options", [FACE_RITF, literal_ritf((64, 64))], ids=["pooled", "literal"])
FRAMES = np.array([[30.2, 33.1, 2, 0.4], [25.3, 28.4, 3, 4.0]], np.float32)
SEEDS = st.integers(0, 2**32 - 1)


def noise(seed, levels=256):
    return np.random.default_rng(seed).integers(levels, size=(64, 64), dtype=np.uint8)


def describe(picture, frames, options):
    return ritf_descriptors(picture[None], frames, np.zeros(len(frames), int), options)


def test_equations_10_and_11_on_one_pixel():
    picture = np.array([[1, 9, 9], [2, 5, 5], [3, 4, 7]], np.uint8)
    # Clockwise from the right: 5, 7, 4, 3, 2, 1, 9, 9. A tie counts as set.
    assert binary_patterns(picture, 1)[1, 1] == 0b11000011
    assert code_map(picture, 1)[1, 1] == 0b00001111


@pytest.mark.parametrize(("points", "codes"), [(4, 6), (8, 36), (12, 352)])
def test_equation_10_against_turned_strings(points, codes):
    words = [format(pattern, f"0{points}b") for pattern in range(2**points)]
    least = [min(int(word[k:] + word[:k], 2) for k in range(points)) for word in words]
    assert smallest_rotations(points).tolist() == least
    assert len(set(least)) == codes


def test_equation_12_at_the_middle_and_the_corner():
    weights = grid_weights(2).reshape(8, 8)
    assert weights[3, 4] == pytest.approx(math.exp(-0.5 / 16) / (8 * math.pi))
    assert weights[7, 0] == pytest.approx(math.exp(-24.5 / 16) / (8 * math.pi))


def test_equation_13_reads_weighted_codes_along_the_direction():
    picture, options = noise(0), RitfOptions(radii=(3,), spacing=2, beta=3, pooled=False)
    codes = code_map(picture, 3)
    # The direction is straight down, so the grid's rows run down the picture and follow one another leftwards.
    steps = range(-7, 8, 2)
    expected = [
        codes[20 + along, 30 - across] * math.exp(-(along**2 + across**2) / 144) for across in steps for along in steps
    ]
    (found,) = describe(picture, np.array([[30, 20, 1, math.pi / 2]], np.float32), options)
    assert found == pytest.approx(expected / np.linalg.norm(expected), abs=1e-6)


def test_pooling_sums_the_set_bits_of_every_radius():
    picture = noise(1)
    bits = sum(np.bitwise_count(code_map(picture, radius)).astype(int) for radius in (2, 5))
    triangle = np.array([1, 2, 3, 4, 5, 4, 3, 2, 1])
    assert texture_map(picture, RitfOptions((2, 5), 1))[20, 31] == triangle @ bits[16:25, 27:36] @ triangle


@given(SEEDS, st.floats(1, 20), st.integers(1, 3))
def test_codes_turn_with_the_picture(seed, radius, quarters):
    picture = noise(seed)
    assert np.array_equal(code_map(np.rot90(picture, quarters), radius), np.rot90(code_map(picture, radius), quarters))


@READINGS
def test_descriptors_are_equal_after_a_quarter_turn(options):
    picture = noise(2)
    x, y, scale, angle = FRAMES.T
    turned = np.column_stack([63 - y, x, scale, angle + np.float32(math.pi / 2)])
    assert describe(np.rot90(picture, -1), turned, options) == pytest.approx(describe(picture, FRAMES, options))


@pytest.mark.parametrize("degrees", [20, 45, 77, 130])
def test_descriptors_find_their_keypoints_at_any_angle(orl, degrees):
    picture = cv2.copyMakeBorder(read_photo(orl / "s1" / "1.pgm").pixels[..., 0], 24, 24, 34, 34, cv2.BORDER_REPLICATE)
    (found,) = sift_ritf(picture[None])
    chosen = np.hypot(*(found["frames"][:, :2] - 80).T) < 45
    matrix, frames = cv2.getRotationMatrix2D((80, 80), -degrees, 1), found["frames"][chosen]
    frames[:, :2] = frames[:, :2] @ matrix[:, :2].T + matrix[:, 2]
    frames[:, 3] += math.radians(degrees)
    turned = describe(cv2.warpAffine(picture, matrix, (160, 160)), frames, FACE_RITF)
    assert len(frames) > 50
    assert ((turned @ found["ritf"][chosen].T).argmax(axis=1) == np.arange(len(frames))).mean() > 0.95


@READINGS
@given(seed=SEEDS)
def test_descriptors_ignore_any_increasing_change_of_brightness(options, seed):
    picture = noise(seed, levels=100)
    curve = np.sort(np.random.default_rng(seed).choice(256, 100, replace=False)).astype(np.uint8)
    assert np.array_equal(describe(curve[picture], FRAMES, options), describe(picture, FRAMES, options))


def test_a_batch_equals_its_pictures_one_by_one():
    pictures = np.array([noise(3), np.zeros((64, 64), np.uint8), noise(4)])
    together = sift_ritf(pictures)
    assert together[1]["ritf"].shape == (0, 64)
    for picture, found in zip(pictures, together, strict=True):
        assert np.array_equal(found["ritf"], describe(picture, found["frames"], FACE_RITF))


def test_the_haar_bands_of_one_block():
    (bands,) = wavelet_bands(np.array([[1, 3], [5, 11]]), 1)
    assert [band.item() for band in bands] == pytest.approx([5, -3, -2, 1])


def test_two_levels_leave_the_means_of_blocks_of_four():
    picture = noise(5)
    assert low_band(picture, 2) == pytest.approx(picture.reshape(16, 4, 16, 4).mean(axis=(1, 3)), abs=1e-3)
