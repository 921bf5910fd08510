"""torch leaves the GPU with the true reason."""

import importlib

from facelens.features.models import Models
from facelens.methods.base import Samples
from facelens.methods.registry import method_class
from tests.gpu.test_recognition import people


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
