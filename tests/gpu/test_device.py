"""Choosing the device and falling back. Faults are staged on the stand-in, so these run alike on every machine."""

import sys

import numpy as np
import pytest

from facelens.compute.device import CPU, Device, choose_device
from facelens.errors import Cancelled, DeviceError, UsageError
from facelens.features.keypoints.sift import agreement, find_keypoints, textured_pictures
from facelens.features.keypoints.sift_ritf import sift_ritf
from tests.gpu import acceleration

PICTURES = textured_pictures(8, 64)


def failing(error):
    def fail(*_, **__):
        raise error

    return fail


def same_keypoints(found):
    return all(agreement(*pair)[0] > 0.95 for pair in zip(found, find_keypoints(PICTURES), strict=True))


def test_a_sound_gpu_is_chosen_unless_the_cpu_is_asked_for(stand_in):
    assert choose_device().status == "GPU: Stand-in."
    assert choose_device("cuda").required
    assert choose_device("cpu") is CPU
    with pytest.raises(UsageError, match="auto, cpu, gpu, cuda"):
        choose_device("tpu")


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (None, "CuPy is not installed"),
        (failing(RuntimeError("cudaErrorInsufficientDriver: CUDA driver version")), "driver is missing"),
        (failing(RuntimeError("cudaErrorNoDevice: no CUDA-capable device")), "no NVIDIA GPU"),
        (failing(OSError("libnvrtc.so.12: cannot open shared object file\nMore advice")), "libnvrtc.so.12"),
        (failing(MemoryError()), "memory ran out"),
        (lambda values: values, "failed a self-check"),
        (lambda values: values * np.nan, "failed a self-check"),
    ],
)
def test_auto_falls_back_with_the_reason_and_cuda_fails_with_it(stand_in, monkeypatch, fault, words):
    monkeypatch.setattr("shutil.which", lambda program: program)
    if fault:
        stand_in.exp = fault
    else:
        monkeypatch.setitem(sys.modules, "cupy", None)
    device = choose_device()
    assert device.xp is np
    assert device.status.startswith("CPU") and words in device.status and "\n" not in device.status
    with pytest.raises(DeviceError, match=words):
        choose_device("cuda")


def test_someone_without_an_nvidia_card_hears_nothing_of_gpu_support(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    monkeypatch.setattr("shutil.which", lambda program: None)
    assert choose_device().summary == "CPU"


def test_exhausted_memory_shrinks_the_batch_and_changes_no_result(stand_in):
    device = choose_device("cuda")
    stand_in.largest_array = 2_500_000
    assert same_keypoints(find_keypoints(PICTURES, device=device))
    assert device.notes == ["SIFT: in smaller batches, because the GPU's memory ran out."]


def test_a_batch_stays_small_once_it_has_shrunk():
    device, tried = Device("cuda", "test"), []

    def work(part):
        tried.append(part.stop - part.start)
        if tried[-1] > 3:
            raise MemoryError
        return list(range(part.start, part.stop))

    assert device.in_batches("Work", work, 5, 16) == device.in_batches("Work", work, 5, 16) == [0, 1, 2, 3, 4]
    assert tried == [5, 4, 2, 2, 1, 2, 2, 1]


@pytest.mark.parametrize("fault", ["memory", "wrong"])
def test_sift_falls_back_under_auto_and_fails_under_cuda(stand_in, fault):
    auto, cuda = choose_device(), choose_device("cuda")
    if fault == "memory":
        stand_in.largest_array = 1000
    else:
        stand_in.arctan2 = stand_in.checked(lambda y, x: np.arctan2(x, y))
    assert same_keypoints(find_keypoints(PICTURES, device=auto))
    assert "SIFT: on the CPU" in auto.status and ("memory" if fault == "memory" else "self-check") in auto.status
    sent = stand_in.uploaded
    find_keypoints(PICTURES, device=auto)
    assert stand_in.uploaded == sent
    with pytest.raises(DeviceError, match="SIFT failed on the GPU"):
        find_keypoints(PICTURES, device=cuda)


@pytest.mark.parametrize("error", [ValueError, Cancelled])
def test_bad_input_and_cancelling_are_not_blamed_on_the_gpu(error):
    device = Device("cuda", "test")
    with pytest.raises(error):
        device.attempt("Work", failing(error()), failing(error()))
    assert device.offloads("Work")


def test_nothing_but_results_comes_back_from_the_device(stand_in):
    device = choose_device("cuda")
    probe = acceleration.stored(PICTURES, device)[0]
    stand_in.downloaded = 0
    found = sift_ritf(PICTURES, device)
    assert stand_in.downloaded == sum(len(each["frames"]) for each in found) * (8 + 4 * (4 + 128 + 64))
    stand_in.downloaded = 0
    acceleration.resident(probe, PICTURES, device)
    assert stand_in.downloaded == 8 * len(PICTURES)


@pytest.mark.parametrize(
    "idiom",
    [
        lambda xp, array: array + np.ones(3),
        lambda xp, array: np.ones(3) @ array,
        lambda xp, array: np.asarray(array),
        lambda xp, array: xp.stack([array, np.ones(3)]),
        lambda xp, array: xp.insert(array, 0, 1),
        lambda xp, array: array.max(initial=0),
        lambda xp, array: range(array.argmax()),
    ],
)
def test_cupy_or_its_stand_in_refuses_what_only_numpy_allows(gpu, idiom):
    idiom(np, np.ones(3))
    with pytest.raises((TypeError, AttributeError)):
        idiom(gpu.xp, gpu.xp.ones(3))
