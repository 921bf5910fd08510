"""Kills and full disks."""

import os
import random
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

# One process loads the models, and forks a victim for each line that it reads.
KILLER = """
import os, random, signal, sqlite3, sys
from facelens.archive import batching
from facelens.workflows import backup, enroll, people, scan
from facelens.workflows.workspace import Workspace

library, models, action = sys.argv[1:]
workspace = Workspace(library, models)
if "people" not in action and "restore" not in action:
    workspace.method()
batching._COMMIT_SECONDS = -1
connect = sqlite3.connect

def run(fatal):
    moments = 0
    def tick(*_):
        nonlocal moments
        moments += 1
        if moments == fatal:
            os.kill(os.getpid(), signal.SIGKILL)
    def watched(*arguments, **options):
        db = connect(*arguments, **options)
        # A tiny cache makes SQLite write to the file before it commits, as it does in a large library.
        db.execute("PRAGMA cache_size = 1") if "people" in action else None
        db.set_trace_callback(tick)
        return db
    sqlite3.connect = watched
    exec(action, globals() | {"tick": tick})
    return moments

for line in sys.stdin:
    if not (victim := os.fork()):
        print(run(int(line)), end=" ", flush=True)
        os._exit(0)
    print(os.waitpid(victim, 0)[1], flush=True)
"""


def killed_at_random(workspace, action, times=5):
    """Yields after each kill, and once after a whole run. Each run starts from the library as it is now."""
    if not hasattr(os, "fork"):
        pytest.skip("the victims are forked")
    folder, start = workspace.library.folder, workspace.library.path.read_bytes()
    command = [sys.executable, "-c", KILLER, folder, workspace.models_folder, action]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as killer:

        def run(fatal):
            shutil.rmtree(folder)
            folder.mkdir()
            workspace.library.path.write_bytes(start)
            print(fatal, file=killer.stdin, flush=True)
            return [int(word) for word in killer.stdout.readline().split()]

        moments, status = run(0)
        assert status == 0
        yield
        chance = random.Random(0)
        for part in range(times):
            assert run(1 + chance.randrange(part * moments // times, (part + 1) * moments // times)) == [9]
            yield


@contextmanager
def disk_full_at(size):
    resource = pytest.importorskip("resource", reason="only POSIX can limit the size of a file")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
