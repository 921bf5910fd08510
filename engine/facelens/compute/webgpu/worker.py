"""The process that holds the GPU. It runs one network, and ends when FaceLens closes its input."""

import os
from contextlib import suppress
from dataclasses import asdict
from typing import IO

from facelens.compute.onnx_runtime import open_session
from facelens.compute.webgpu.adapters import find_adapter, plug_in_device
from facelens.compute.webgpu.messages import receive, send
from facelens.errors import DeviceError


def main() -> None:
    with open(0, "rb") as requests, open(os.dup(1), "wb") as replies, suppress(EOFError):  # noqa: PTH123
        # What a driver prints must not end up among the replies.
        os.dup2(2, 1)
        try:
            _serve(requests, replies)
        except DeviceError as error:
            send(replies, {"absent": str(error)})
        except Exception as error:  # onnxruntime's errors share no base class.
            send(replies, {"error": str(error)})


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    send(replies, asdict(find_adapter()))
    _, graph = receive(requests)
    # Not before: a process that only looks for the adapter should end quickly.
    import numpy as np

    session = open_session(graph, plug_in_device())
    del graph
    name = session.get_inputs()[0].name
    send(replies, {})
    while True:
        request, body = receive(requests)
        batch = np.frombuffer(body, request["type"]).reshape(request["shape"])
        # Each new shape costs buffers and may cost shaders, so batches come in few sizes.
        padded = 1 << (len(batch) - 1).bit_length()
        whole = batch if padded == len(batch) else np.resize(batch, (padded, *batch.shape[1:]))
        output = np.ascontiguousarray(session.run(None, {name: whole})[0][: len(batch)])
        send(replies, {"type": output.dtype.str, "shape": output.shape}, [output])


if __name__ == "__main__":
    main()
