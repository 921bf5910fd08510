"""The real plug-in, on a GPU or on the software adapter that `source .ci/software_gpu.sh` sets up."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from facelens.compute.device import choose_device, find_gpu
from facelens.compute.parallel import parallel_map
from facelens.compute.runtime import sample_pictures
from facelens.compute.webgpu.adapters import ALLOW_SOFTWARE
from facelens.errors import DeviceError
from facelens.features.models import Models
from facelens.vision.photos import read_photo
from tests.support.data import SHARED, needs_shared
from tests.support.networks import write_small_embedder


@pytest.fixture(scope="module")
def adapter():
    try:
        return find_gpu()
    except DeviceError as error:
        if os.environ.get(ALLOW_SOFTWARE):
            raise
        pytest.skip(str(error))


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("FACELENS_HOME", str(tmp_path / "home"))


def test_an_embedder_gives_the_cpus_vectors_in_batches_of_any_size(adapter, tmp_path):
    write_small_embedder(tmp_path)
    on_gpu, on_cpu = (Models.load(tmp_path, choose_device(device)).embedder for device in ("gpu", "cpu"))
    crops = [np.roll(picture, shift, axis=0) for picture in sample_pictures(112, 112) for shift in range(0, 100, 10)]
    calls = [crops[:1], crops[1:4], crops, crops[5:7], crops[7:12]]
    for found, call in zip(parallel_map(on_gpu.embed_crops, calls), calls, strict=True):
        assert found == pytest.approx(on_cpu.embed_crops(call), abs=1e-4)
    assert on_gpu.network.on_gpu and on_gpu.identity == on_cpu.identity


@needs_shared
def test_yunet_finds_the_cpus_faces(adapter, tmp_path):
    shutil.copy(next(SHARED.glob("models/*yunet*")), tmp_path)
    on_gpu, on_cpu = (Models.load(tmp_path, choose_device(device)) for device in ("gpu", "cpu"))
    photo = read_photo(min(SHARED.glob("data/scenes/*.jpg")))
    found, expected = ([face.landmarks for face in each.detector.propose(photo, 640)] for each in (on_gpu, on_cpu))
    assert len(found) > 0 and np.array(found) == pytest.approx(np.array(expected), abs=0.01)
    assert f"Detector: on {adapter} through WebGPU." in on_gpu.device.status


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_the_plug_in_opens_no_connection_and_leaves_no_files(adapter, tmp_path):
    (models := tmp_path / "models").mkdir()
    (user := tmp_path / "user").mkdir()
    write_small_embedder(models)
    program = (
        "import pathlib, sys, time; from facelens.compute.device import choose_device;"
        "from facelens.features.models import Models;"
        "models = Models.load(pathlib.Path(sys.argv[1]), choose_device('gpu')); time.sleep(2);"
        "print(models.device.status)"
    )
    # Without the usual signs of a test or of CI, by which telemetry might switch itself off.
    kept = ("PATH", "LD_", "VK_", "__EGL", "FACELENS_HOME", ALLOW_SOFTWARE)
    environment = {name: value for name, value in os.environ.items() if name.startswith(kept)}
    environment |= {"HOME": str(user), "PYTHONPATH": os.pathsep.join(sys.path)}
    trace = ["strace", "--seccomp-bpf", "-f", "-e", "trace=socket,connect,sendto,openat", "-o", tmp_path / "calls"]
    status = subprocess.check_output([*trace, sys.executable, "-c", program, models], env=environment, text=True)
    calls = (tmp_path / "calls").read_text(errors="replace")
    assert "through WebGPU" in status and "libonnxruntime_providers_webgpu" in calls
    assert "AF_INET" not in calls
    assert not [path for path in user.rglob("*") if "onnx" in str(path).lower() or "microsoft" in str(path).lower()]
