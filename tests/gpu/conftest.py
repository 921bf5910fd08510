import sys
from importlib.util import find_spec

import pytest

from facelens.compute.device import Device, choose_device
from tests.gpu.strict_cupy import StrictCupy

# The tests of the array code also run where onnxruntime is not installed.
collect_ignore = [] if find_spec("onnx") and find_spec("onnxruntime") else ["test_offload.py", "test_webgpu.py"]


@pytest.fixture
def stand_in(monkeypatch):
    """The strict stand-in, installed as `cupy`."""
    module = StrictCupy()
    monkeypatch.setitem(sys.modules, "cupy", module)
    return module


@pytest.fixture
def gpu(request):
    """The GPU, or the stand-in where there is none. It is required, so a failure cannot hide behind a fallback."""
    if choose_device().name != "cuda":
        request.getfixturevalue("stand_in")
    return Device("cuda", "under test", required=True)
