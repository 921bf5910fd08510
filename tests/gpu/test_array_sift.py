from dataclasses import replace

import numpy as np
import pytest

from facelens.compute.device import CPU, to_numpy
from facelens.features.keypoints.array_sift.extraction import extract
from facelens.features.keypoints.matching import KeypointBatch, nearest_neighbours
from facelens.features.keypoints.sift import LOWE, SiftOptions, agreement, find_keypoints, textured_pictures
from facelens.features.keypoints.sift_ritf import FACE_SIFT, sift_ritf
from tests.gpu import acceleration
from tests.gpu.pictures import sittings

PICTURES = sittings(4, 2, 64)[0]


@pytest.mark.parametrize(
    ("options", "rows", "columns"),
    [(LOWE, 64, 64), (FACE_SIFT, 61, 47), (SiftOptions(0.002, 40, layers=5), 45, 50), (SiftOptions(limit=15), 64, 64)],
)
def test_keypoints_and_descriptors_agree_with_opencv(gpu, options, rows, columns):
    pictures = PICTURES[:, :rows, :columns].copy()
    ours, theirs = find_keypoints(pictures, options, gpu), find_keypoints(pictures, options, CPU)
    shared, cosines = zip(*map(agreement, ours, theirs), strict=True)
    assert min(len(each.frames) for each in ours) >= 8
    assert np.mean(shared) >= 0.98
    assert np.median(np.concatenate(cosines)) >= 0.998
    assert np.concatenate(cosines).min() >= 0.95
    assert (
        np.mean([np.allclose(a.frames[0, :3], b.frames[0, :3], atol=0.1) for a, b in zip(ours, theirs, strict=True)])
        > 0.8
    )
    assert ours[0].frames.dtype == ours[0].descriptors.dtype == np.float32


def test_the_mask_applies_before_the_limit_on_both_devices(gpu):
    masks = np.zeros_like(PICTURES)
    masks[:, :, 32:] = 255
    options = replace(FACE_SIFT, limit=10)
    ours, theirs = (find_keypoints(PICTURES, options, device, masks) for device in (gpu, CPU))
    assert all(len(each.frames) == 10 and each.frames[:, 0].min() >= 31.5 for each in ours + theirs)
    assert np.mean([agreement(*pair)[0] for pair in zip(ours, theirs, strict=True)]) >= 0.95


def test_both_devices_make_the_same_matches(gpu):
    def matches(device):
        features, found = acceleration.stored(PICTURES, device), set()
        for first in range(0, len(PICTURES), 2):
            nearest = nearest_neighbours(*(KeypointBatch.of([features[first + n]], device) for n in (0, 1)), 0.6, 1.6)
            rows = np.flatnonzero(to_numpy(nearest.mutual & (nearest.ratio < 0.8))[0])
            ends = features[first]["frames"][rows], features[first + 1]["frames"][to_numpy(nearest.partner)[0, rows]]
            found |= {(first, *line) for line in np.rint(np.hstack([end[:, :2] for end in ends])).tolist()}
        return found

    ours, theirs = matches(gpu), matches(CPU)
    assert len(theirs) > 60
    assert len(ours & theirs) >= 0.95 * len(ours | theirs)


def test_a_picture_gives_the_same_keypoints_in_any_batch(gpu):
    mixed = np.array([np.zeros_like(PICTURES[0]), *PICTURES[::-1], np.full_like(PICTURES[0], 255)])
    blank, *found, white = find_keypoints(mixed, LOWE, gpu)
    assert blank.descriptors.shape == white.descriptors.shape == (0, 128)
    for first, second in zip(found[::-1], find_keypoints(PICTURES, LOWE, gpu), strict=True):
        assert agreement(first, second)[0] >= 0.95


@pytest.mark.parametrize("shape", [(8, 40, 40), (8, 1, 1), (8, 5, 60), (8, 7, 7)])
def test_blank_and_tiny_pictures_have_no_keypoints(gpu, shape):
    found = sift_ritf(np.full(shape, 90, np.uint8), gpu)
    assert [(each["sift"].shape, each["ritf"].shape) for each in found] == [((0, 128), (0, 64))] * 8


def test_candidates_that_are_all_rejected_leave_no_keypoints(gpu):
    images = gpu.xp.asarray(PICTURES[:1])
    assert not len(extract(images, SiftOptions(edge=1)).frames)
    assert not len(extract(images, LOWE, gpu.xp.zeros_like(images)).frames)


def test_unclipped_descriptors_become_the_usual_ones_when_clipped():
    picture = textured_pictures(1, 64)
    (raw,), (usual,) = find_keypoints(picture, SiftOptions(clip=False)), find_keypoints(picture)
    clipped = np.minimum(raw.descriptors, 0.2)
    clipped /= np.linalg.norm(clipped, axis=1, keepdims=True)
    assert (
        np.median(agreement(raw, usual)[1]) < 0.995 < np.median(agreement(replace(raw, descriptors=clipped), usual)[1])
    )


def test_every_route_of_the_table_counts_the_same_matches(gpu):
    counts = [route(PICTURES) for route in acceleration.routes(acceleration.stored(PICTURES[:1], CPU)[0], gpu).values()]
    assert counts[0][1] > 3 * max(counts[0][2:])
    np.testing.assert_allclose(counts, [counts[0]] * 4, rtol=0.1, atol=2)
