"""FaceLens's end of the worker process."""

import os
import subprocess
import sys
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from facelens.compute.webgpu import WORKER_ARGUMENT
from facelens.compute.webgpu.adapters import Adapter
from facelens.compute.webgpu.messages import Message, receive, send
from facelens.errors import DeviceError

PATIENCE_SECONDS = 60.0
"""A driver that takes longer over one request has hung."""
_PIPE_BYTES = 2**20


class NoGpu(DeviceError):
    """The computer has no GPU that WebGPU can use."""


class GpuFailure(DeviceError):
    """There is a GPU, but it or its driver has failed."""


class GpuProcess:
    """One thread may use it at a time. After any error it has ended, and gives that error again."""

    def __init__(self) -> None:
        try:
            self._process = _start()
        except OSError as error:
            raise GpuFailure(f"the GPU's process could not be started ({error.strerror})") from error
        self.close = weakref.finalize(self, _end, self._process)
        self._failure = "the graphics driver crashed or stopped answering"
        self.adapter = Adapter(**self._ask(None)[0])

    def load(self, graph: bytes) -> None:
        self._ask({}, [graph])

    def run(self, batches: Sequence[np.ndarray]) -> np.ndarray:
        """The network's first output for all of `batches` together. Their items have one shape."""
        shape = (sum(map(len, batches)), *batches[0].shape[1:])
        request = {"type": batches[0].dtype.str, "shape": shape}
        reply, body = self._ask(request, [np.ascontiguousarray(batch) for batch in batches])
        return np.frombuffer(body, reply["type"]).reshape(reply["shape"])

    def _ask(self, request: Message | None, parts: Sequence[Any] = ()) -> tuple[Message, bytes]:
        assert self._process.stdin and self._process.stdout
        # On Windows, reading a pipe has no time limit of its own.
        watchdog = threading.Timer(PATIENCE_SECONDS, self._process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            if request is not None:
                send(self._process.stdin, request, parts)
            reply, body = receive(self._process.stdout)
        except (OSError, EOFError, ValueError) as error:
            self.close()
            raise GpuFailure(self._failure) from error
        finally:
            watchdog.cancel()
        if "absent" in reply:
            self.close()
            raise NoGpu(reply["absent"])
        if "error" in reply:
            self.close()
            last_line = (reply["error"].strip().splitlines() or [""])[-1]
            self._failure = f"WebGPU failed ({last_line[-200:]})"
            raise GpuFailure(self._failure)
        return reply, body


def worker_command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable, WORKER_ARGUMENT]
    return [sys.executable, "-P", "-m", "facelens.compute.webgpu.worker"]


def _start() -> "subprocess.Popen[bytes]":
    environment = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    process = subprocess.Popen(
        worker_command(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | environment,
        # Ctrl+C is for FaceLens, which would otherwise take the worker's end for a crash.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if sys.platform == "linux":
        import fcntl

        # A picture passes the usual pipe in forty pieces. The system may refuse a larger one.
        for pipe in filter(None, (process.stdin, process.stdout)):
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return process


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(1)
