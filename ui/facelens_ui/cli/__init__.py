"""The `facelens` command."""

import ctypes
import gc
import io
import os
import sys

from facelens.compute.webgpu import WORKER_ARGUMENT

# glibc's M_TRIM_THRESHOLD, M_MMAP_THRESHOLD and M_ARENA_MAX. Reusing a photo's buffers, instead of returning them to
# the system, saves a tenth of the time on large photos, and with few arenas a long session's memory does not creep.
_ALLOCATOR = {-1: 64 * 2**20, -3: 32 * 2**20, -8: 2}


def main() -> None:
    if getattr(sys, "frozen", False):
        import multiprocessing

        multiprocessing.freeze_support()
    tune_process()
    if sys.argv[1:] == [WORKER_ARGUMENT]:
        from facelens.compute.webgpu import worker

        return worker.main()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe its old code page, which lacks most of the world's letters.
            utf8 = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(encoding="utf-8" if utf8 else None, errors="backslashreplace")

    try:
        from facelens_ui.cli.app import run
    except Exception as error:
        from facelens_ui.start_failure import report_failed_start

        if len(sys.argv) == 1:
            report_failed_start(error)
        raise

    status = run()
    # Nothing needs collecting on the way out, which would take a tenth of a short run.
    gc.freeze()
    sys.exit(status)


def tune_process() -> None:
    """Settings for the whole process, which the Python API leaves to its caller. Call it before importing NumPy."""
    # Workflows give each core a picture, and idle BLAS and OpenCV threads would spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    # Imports make many objects and no garbage.
    gc.set_threshold(50_000)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for parameter, value in _ALLOCATOR.items():
            mallopt(parameter, value)
