"""When a network goes to the GPU and when it comes back. The faults are staged, so these run alike on every machine."""

import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto, helper

from facelens.compute import parallel
from facelens.compute.device import choose_device
from facelens.compute.parallel import core_lent, parallel_map
from facelens.compute.runtime import Network
from facelens.compute.webgpu import offload, process
from facelens.compute.webgpu.batcher import Batcher
from facelens.compute.webgpu.offload import GpuPlan
from facelens.errors import DeviceError

ONES = np.ones((3, 4), np.float32)
# The staged faults of a running GPU strike at these.
ZEROS = np.zeros((1, 4), np.float32)


def doubling_graph():
    ends = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", 4])] for name in "xy")
    graph = helper.make_graph([helper.make_node("Add", ["x", "x"], ["y"])], "doubling", *ends)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=6).SerializeToString()


@pytest.fixture
def start(monkeypatch, tmp_path):
    """start(request, fault) is a new run of FaceLens, on a CPU that takes 20 ms. It gives a network and its device."""
    monkeypatch.setenv("FACELENS_HOME", str(tmp_path))
    monkeypatch.setitem(sys.modules, "cupy", None)
    monkeypatch.setattr(offload, "may_have_gpu", lambda: True)
    monkeypatch.setattr(
        process, "worker_command", lambda: [sys.executable, Path(__file__).with_name("faulty_worker.py")]
    )
    monkeypatch.setattr(offload.Reference, "of", lambda run, inputs: offload.Reference(inputs, run(inputs), seconds))
    seconds = 0.02 * parallel.CORES

    def started(request, fault=""):
        monkeypatch.setenv("FAULT", fault)
        device = choose_device(request)
        network = Network(doubling_graph())
        network.offer_to_gpu(device, GpuPlan("Embedder", "doubling", doubling_graph, lambda: ONES[:2], 4))
        return network, device

    return started


def settled(network, device):
    device.networks[0].start()
    assert (network(ONES)[0] == 2).all()
    return network.on_gpu, device.status


def test_the_gpu_is_taken_when_asked_for_however_slow_and_never_when_the_cpu_is(start, capfd):
    network, device = start("gpu", "slow")
    assert network.on_gpu and (network(ONES)[0] == 2).all()
    assert device.summary == "GPU: Test GPU" and "Embedder: on Test GPU through WebGPU." in device.status
    assert not start("cpu")[1].networks
    assert capfd.readouterr() == ("", "")


def test_without_a_gpu_auto_says_nothing_and_asking_for_one_is_an_error(start):
    network, device = start("auto", "absent")
    assert "because no GPU was found" in settled(network, device)[1] and device.summary == "CPU"
    with pytest.raises(DeviceError, match="no GPU was found"):
        start("gpu", "absent")


def test_auto_starts_the_gpu_in_the_background_once_there_is_enough_work(start, monkeypatch):
    network, device = start("auto")
    network(ONES)
    assert "enough work" in device.status and "facelens-gpu" not in [each.name for each in threading.enumerate()]
    monkeypatch.setattr(offload, "START_AFTER_SECONDS", 0)
    deadline = time.monotonic() + 30
    while not network.on_gpu and time.monotonic() < deadline:
        assert (network(ONES)[0] == 2).all()
        time.sleep(0.01)
    assert network.on_gpu and "against the CPU's 20.0 ms" in device.status


@pytest.mark.parametrize(
    ("fault", "words"),
    [("slow", "is slower"), ("wrong", "answers differ"), ("crash loading", "driver crashed")],
)
def test_auto_tries_a_gpu_once_until_the_driver_changes_or_doctor_asks(start, monkeypatch, fault, words):
    for fault_now in (fault, ""):
        on_gpu, status = settled(*start("auto", fault_now))
        assert not on_gpu and words in status
    monkeypatch.setenv("DRIVER", "2")
    assert settled(*start("auto"))[0]
    monkeypatch.delenv("DRIVER")
    network, device = start("auto")
    device.networks[0].start(afresh=True)
    assert network.on_gpu and not device.notes


def test_a_gpu_that_once_passed_is_not_timed_again_but_its_answers_are_checked(start, tmp_path):
    assert settled(*start("auto"))[0]
    assert settled(*start("auto", "slow"))[0]
    assert not settled(*start("auto", "wrong"))[0]
    (record,) = tmp_path.glob("cache/gpu-trial-*")
    record.write_text('{"gpu_seconds": [')
    assert "is slower" in settled(*start("auto", "slow"))[1]


def test_auto_never_takes_a_software_adapter(start):
    on_gpu, status = settled(*start("auto", "software"))
    assert not on_gpu and "software" in status


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("crash starting", "driver crashed"),
        ("crash checking", "driver crashed"),
        ("error loading", "WebGPU failed (Out of memory)"),
        ("wrong in batches", "answers differ"),
        ("not a number", "answers differ"),
    ],
)
def test_a_failing_driver_does_not_stop_facelens_even_if_the_gpu_was_asked_for(start, caplog, fault, words):
    network, device = start("gpu", fault)
    assert not network.on_gpu and (network(ONES)[0] == 2).all()
    assert words in device.summary and words in caplog.text


@pytest.mark.parametrize("fault", ["crash running", "hang running", "error running"])
def test_work_under_way_is_finished_on_the_cpu(start, monkeypatch, fault):
    network, device = start("gpu", fault)
    assert network.on_gpu
    if fault == "hang running":
        monkeypatch.setattr(process, "PATIENCE_SECONDS", 0.5)
    values = [ZEROS + abs(number - 10) for number in range(40)]
    assert np.array_equal([each[0] for each in parallel_map(network, values)], 2 * np.array(values))
    assert not network.on_gpu and len(device.notes) == 1
    assert ("Out of memory" in device.status) == (fault == "error running")


def test_the_gpus_process_ends_with_its_network(start):
    gpu = process.GpuProcess()
    child = gpu._process
    del gpu
    assert child.poll() is not None


def test_photos_that_wait_for_the_gpu_lend_their_cores_and_share_its_batches(monkeypatch):
    monkeypatch.setattr(parallel, "CORES", 1)
    sizes = []
    others_have_come = threading.Barrier(2)

    def gpu(batches):
        if not sizes:
            others_have_come.wait(30)
        sizes.append(len(batches))
        return 2 * np.concatenate(batches)

    def photo(number):
        if number == 8:
            others_have_come.wait(30)
        return batcher(np.full((1, 2 + number % 2), number))

    batcher = Batcher(gpu, most_values=6)
    assert [each.tolist() for each in parallel_map(photo, range(9))] == [[[2 * n] * (2 + n % 2)] for n in range(9)]
    assert max(sizes) in (2, 3) and sum(sizes) == 9


def test_no_more_photos_are_worked_on_than_there_are_cores_unless_they_wait(monkeypatch):
    monkeypatch.setattr(parallel, "CORES", 2)

    def most_at_once(wait):
        under_way = set()

        def work(number):
            under_way.add(number)
            wait()
            count = len(under_way)
            under_way.remove(number)
            return count

        return max(parallel_map(work, range(40)))

    def for_the_gpu():
        with core_lent():
            time.sleep(0.01)

    assert most_at_once(lambda: time.sleep(0.002)) <= 2 < most_at_once(for_the_gpu) <= 10
