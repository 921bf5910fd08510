"""The GPU's process, with the CPU in the GPU's place and a fault that FAULT names. It needs no driver."""

import os
import time

from facelens.compute.onnx_runtime import open_session
from facelens.compute.webgpu import worker
from facelens.compute.webgpu.adapters import NO_GPU, Adapter
from facelens.errors import DeviceError

FAULT = os.environ.get("FAULT")


def strike(moment):
    if f"crash {moment}" == FAULT:
        # As a segmentation fault ends it, but with no core dump or dialog.
        os._exit(139)
    if f"hang {moment}" == FAULT:
        time.sleep(60)
    if f"error {moment}" == FAULT:
        raise RuntimeError("Non-zero status code\nOut of memory")


def find_adapter():
    print("A driver's chatter", flush=True)
    strike("starting")
    if FAULT == "absent":
        raise DeviceError(NO_GPU)
    return Adapter("Test GPU", os.environ.get("DRIVER", "1"), software=FAULT == "software")


class Session:
    def __init__(self, graph, device):
        strike("loading")
        self._session = open_session(graph)
        self.get_inputs = self._session.get_inputs

    def run(self, outputs, inputs):
        (batch,) = inputs.values()
        strike("checking")
        if not batch.all():
            strike("running")
        assert len(batch) in (1, 2, 4, 8, 16)
        time.sleep(0.2 * (FAULT == "slow"))
        (output,) = self._session.run(outputs, inputs)
        wrong = FAULT == "wrong" or (FAULT == "wrong in batches" and len(batch) > 1)
        return [output * (float("nan") if FAULT == "not a number" else 1.01 if wrong else 1)]


if __name__ == "__main__":
    worker.find_adapter = find_adapter
    worker.plug_in_device = lambda: None
    worker.open_session = Session
    worker.main()
