"""Cameras, against a stand-in for the driver."""

import os
import threading
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from facelens.errors import SourceError
from facelens.video import cameras
from facelens.video.cameras import Camera, list_cameras, open_camera
from facelens.video.capture import Capture, State
from facelens.video.saved_sources import find_source, save_source
from tests.support.streams import wait_until


class Webcams:
    """Stands in for OpenCV's capture. Its driver repeats the last frame of a camera that is no longer `plugged` in."""

    def __init__(self, monkeypatch, plugged=None, ports=None):
        self.plugged, self.ports = plugged or {0: "Door camera"}, ports or {}
        self.busy, self.users, self.threads, self.settings = False, 0, [], []
        self.pixels = np.zeros((48, 64, 3), np.uint8)
        monkeypatch.setattr(cv2, "VideoCapture", self.open)
        monkeypatch.setattr(cv2.videoio_registry, "enumerateDevices", self.devices)
        monkeypatch.setattr(cameras, "_identity", lambda index: self.ports.get(index, ""))

    def devices(self):
        return [
            SimpleNamespace(cam_idx=index, cam_name=name, backend=backend)
            for backend in (cv2.CAP_MSMF, cv2.CAP_DSHOW)
            for index, name in self.plugged.items()
            if backend == cv2.CAP_DSHOW or "Virtual" not in name
        ]

    def open(self, index, backend, wanted=()):
        self.threads.append(threading.current_thread())
        self.index, self.wanted, self.opened = index, wanted, index in self.plugged and not self.busy
        self.users += self.opened
        return self

    def isOpened(self):
        return self.opened

    def get(self, setting):
        return 0

    def set(self, *setting):
        self.settings.append(setting)

    def grab(self):
        return True

    def retrieve(self):
        self.pixels += self.index in self.plugged
        return True, self.pixels.copy()

    def release(self):
        self.users -= self.opened


def test_a_camera_is_on_only_between_start_and_stop_and_survives_unplugging(monkeypatch):
    monkeypatch.setattr("facelens.video.capture.FROZEN_SECONDS", 1.6)
    webcams = Webcams(monkeypatch)
    (camera,) = list_cameras()
    capture = Capture(camera)
    assert (camera.title, webcams.users) == ("Door camera", 0)
    capture.start()
    wait_until(lambda: capture.state is State.PLAYING)
    webcams.plugged = {}
    wait_until(lambda: capture.state is State.RECONNECTING and webcams.users == 0)
    webcams.plugged = {2: "Door camera"}
    wait_until(lambda: capture.state is State.PLAYING)
    capture.stop()
    wait_until(lambda: webcams.users == 0)


@pytest.mark.parametrize("ports", [False, True])
@pytest.mark.parametrize("other_index", [0, 1])
def test_a_namesake_never_stands_in_for_an_unplugged_camera(ports, other_index, monkeypatch):
    webcams = Webcams(monkeypatch, {0: "Cam", 1: "Cam"}, {0: "left", 1: "right"} if ports else {})
    first, second = list_cameras()
    assert (first.title, second.title) == ("Cam (1)", "Cam (2)")
    webcams.plugged, webcams.ports = {other_index: "Cam"}, {other_index: "right"} if ports else {}
    with pytest.raises(SourceError, match="not found"):
        open_camera(first)
    assert webcams.users == 0
    webcams.plugged, webcams.ports = {0: "Cam", 1: "Cam"}, {0: "right", 1: "left"} if ports else {}
    assert open_camera(first).index == (1 if ports else 0)


def test_a_saved_camera_is_found_under_its_new_index(monkeypatch):
    webcams = Webcams(monkeypatch)
    save_source("Hall", list_cameras()[0])
    webcams.plugged = {0: "Laptop", 1: "Door camera"}
    assert (find_source("Hall").title, open_camera(find_source("Hall")).index) == ("Hall", 1)


def test_windows_lists_virtual_cameras_and_sets_media_foundation_up_in_one_go(monkeypatch):
    webcams = Webcams(monkeypatch, {0: "Webcam", 1: "OBS Virtual Camera"})
    real, virtual = list_cameras()
    assert (real.backend, virtual.backend) == (cv2.CAP_MSMF, cv2.CAP_DSHOW)
    assert 1280 in open_camera(real).wanted and webcams.settings == []
    assert os.environ["OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"] == "0"


@pytest.mark.parametrize(
    ("trouble", "advice"), [("unplugged", "Plug it in"), ("busy", "Close other programs"), ("forbidden", "usermod")]
)
def test_a_camera_that_fails_says_what_to_do(trouble, advice, monkeypatch):
    webcams = Webcams(monkeypatch, {5: "Other"} if trouble == "unplugged" else None)
    webcams.busy = True
    monkeypatch.setattr(cameras, "sys", SimpleNamespace(platform="linux"))
    monkeypatch.setattr(os, "access", lambda path, mode: mode == os.F_OK or trouble != "forbidden")
    with pytest.raises(SourceError, match=advice):
        open_camera(Camera(0))


def test_macos_is_asked_for_the_camera_on_the_main_thread(monkeypatch):
    webcams = Webcams(monkeypatch)
    monkeypatch.setattr(cameras, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setenv("OPENCV_AVFOUNDATION_SKIP_AUTH", "0")
    cameras.ask_for_camera.cache_clear()
    (capture := Capture(Camera(0))).start()
    wait_until(lambda: capture.state is State.PLAYING)
    capture.stop()
    assert [thread is threading.main_thread() for thread in webcams.threads] == [True, False]
