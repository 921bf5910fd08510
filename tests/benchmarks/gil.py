"""The share of a scan's CPU time that holds Python's lock: python -m tests.benchmarks.gil

That share limits what more cores can give. It is counted by a few lines of C that stand before Python's own functions
for giving up the lock and taking it again, so this needs Linux, a C compiler, and a Python built with --enable-shared.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COUNTER = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <time.h>

long released_nanoseconds;
static __thread long released_at;

static long thread_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

void *PyEval_SaveThread(void) {
    static void *(*release)(void);
    if (!release) release = dlsym(RTLD_NEXT, "PyEval_SaveThread");
    released_at = thread_time();
    return release();
}

void PyEval_RestoreThread(void *state) {
    static void (*take)(void *);
    if (!take) take = dlsym(RTLD_NEXT, "PyEval_RestoreThread");
    take(state);
    if (released_at) released_nanoseconds += thread_time() - released_at;
    released_at = 0;
}
"""


def measure(counter):
    from facelens_ui.cli import tune_process

    tune_process()
    import facelens
    from tests.benchmarks.phone_photos import phone_photos
    from tests.support.data import SHARED, sface_replica

    released = ctypes.c_long.in_dll(ctypes.CDLL(counter), "released_nanoseconds")
    if not released.value:
        sys.exit("This Python is linked statically, so nothing can be counted.")
    small = sorted(SHARED.glob("data/lfw/[M-Z]*/*.jpg"))[::3][:400]
    sets = {"to warm up": small[:9], "of 12 MP": phone_photos(100), "of 250 px": small}
    for title, photos in sets.items():
        with tempfile.TemporaryDirectory() as library:
            workspace = facelens.Workspace(library, sface_replica(), "cpu")
            workspace.method()
            began = time.process_time()
            released.value = 0
            facelens.scan(workspace, photos)
            seconds = time.process_time() - began
        share = 1 - released.value / 1e9 / seconds
        print(
            f"{len(photos)} photos {title}: {1000 * seconds / len(photos):.1f} ms of CPU each, {share:.1%} with the GIL"
        )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(sys.argv[1])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            counter = str(Path(scratch, "counter.so"))
            subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", counter], input=COUNTER, text=True, check=True)
            subprocess.run([sys.executable, "-m", __spec__.name, counter], env=os.environ | {"LD_PRELOAD": counter})
