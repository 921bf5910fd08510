"""onnxruntime and torch leave the GPU with the true reason, and print nothing where the results go."""

import importlib
from types import SimpleNamespace

import numpy as np
import pytest

from facelens.compute import runtime
from facelens.compute.device import Device
from facelens.features.models import Models
from facelens.methods.base import Samples
from facelens.methods.registry import method_class
from tests.gpu.test_recognition import people


@pytest.fixture
def faulty(monkeypatch):
    """An onnxruntime whose GPU fails when `.fault` says: at "loading", "creating" or "running"."""
    state = SimpleNamespace(fault=None)

    class Session:
        def __init__(self, graph, options, providers, enable_fallback):
            self.on_gpu = len(providers) > 1 and state.fault != "loading"
            self.fail("creating")

        def fail(self, moment):
            if self.on_gpu and state.fault == moment:
                raise RuntimeError("BFCArena::AllocateRawInternal Failed to allocate memory for requested buffer")

        def get_providers(self):
            return ["CUDAExecutionProvider"] * self.on_gpu

        def get_inputs(self):
            return [SimpleNamespace(name="x", shape=[1])]

        def run(self, outputs, inputs):
            self.fail("running")
            return [inputs["x"] + 1]

    module = SimpleNamespace(
        InferenceSession=Session, SessionOptions=SimpleNamespace, preload_dlls=lambda: print("No cuDNN")
    )
    module.get_available_providers = lambda: ["CUDAExecutionProvider"]
    monkeypatch.setattr(runtime, "import_onnxruntime", lambda: module)
    return state


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("loading", "cannot load CUDA"), ("creating", "memory ran out"), ("running", "memory ran out")],
)
def test_onnxruntime_moves_to_the_cpu_and_a_second_network_keeps_the_reason(faulty, fault, reason, capsys):
    faulty.fault, device = fault, Device("cuda", "test")
    for _ in range(2):
        network = runtime.Network(b"graph", device)
        assert network(np.ones(1))[0] == 2 and not network.on_gpu
    assert reason in device.status and capsys.readouterr().out == ""


def test_training_starts_again_on_the_cpu_when_the_gpus_memory_runs_out(gpu, monkeypatch):
    torch, loop = importlib.import_module("torch"), importlib.import_module("facelens.methods.trained.torch_loop")
    faces, labels = people(5, 4)
    settings = {"epochs": 12, "size": 24, "width": 8, "augment": 0, "rehearsals": 0}
    method = method_class("ensemble-cnn")(Models.load(None, gpu), settings=settings)
    features, planes = method.describe(faces), loop.planes

    def greedy(pictures, network):
        if gpu.offloads("Training"):
            torch.empty(2**40, device="cuda") if torch.cuda.is_available() else _run_out(torch)
        return planes(pictures, network)

    monkeypatch.setattr(loop, "planes", greedy)
    if not torch.cuda.is_available():
        monkeypatch.setattr(loop, "torch_device", lambda device: torch.device("cpu"))
    model = method.fit(Samples(features, labels))
    assert (model.score(features).argmax(axis=1) == labels).mean() >= 0.9
    assert "Training: on the CPU, because the GPU's memory ran out." in gpu.notes


def _run_out(torch):
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 4096.00 GiB.")
