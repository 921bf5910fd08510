"""The readers that FaceLens has of its own give a clear error on any damaged file, within a cap on time and memory."""

import hashlib
import random
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import pytest

from facelens.errors import FaceLensError
from facelens.workflows import people
from facelens.workflows.backup import backup, restore
from facelens.workflows.workspace import Workspace
from tests.support.data import dlib_weights
from tests.support.library import add_unnamed, made_up_face

DESCRIPTION = b'channels = "rgb"\nmean = [127.5, 127.5, 127.5]\nstd = 128\npair_threshold = 0.3\n'
SPLICES = [b"\xff" * 9, b"\0" * 9, b"[" * 3000, b"9" * 400, b"nan", b"-1e999", b'"', b"\n", b"{a=", b"\x88"]
TRAILER = 48
EXTRA_BYTES, CPU_SECONDS = 600 * 2**20, 30


def mutants(data, count, places=None):
    chance = random.Random(0)
    for _ in range(count):
        at = chance.choice(places) + chance.randrange(24) if places else chance.randrange(len(data))
        junk = chance.choice([chance.randbytes(1), chance.randbytes(8), chance.choice(SPLICES)])
        yield chance.choice(
            [(data[:at], b"", b""), (data[:at], junk, data[at + len(junk) :]), (data[:at], junk, data[at:])]
        )


def refused(read, path, parts):
    path.write_bytes(b"".join(parts))
    try:
        read(path)
    except FaceLensError as error:
        assert path.name in str(error)
        return True
    return False


def fuzz_dlib_weights(folder):
    from facelens.compute.dlib_weights import dlib_graph

    data = dlib_weights().read_bytes()
    # The tags and sizes of the first layers: nearly all the rest is numbers, of which any will do.
    places = [at for at in range(200_000) if data.startswith((b"con_4", b"affine_"), at)]
    assert sum(refused(dlib_graph, folder / "weights.dat", parts) for parts in mutants(data, 25, places)) > 15


def fuzz_descriptions(folder):
    from facelens.compute.model_files import read_description

    assert sum(refused(read_description, folder / "model.toml", parts) for parts in mutants(DESCRIPTION, 600)) > 400


def fuzz_pairs(folder):
    from facelens.evaluation.pairs_file import read_pairs

    for photo in ("a/a_0001.jpg", "a/a_0002.jpg", "b/b_0001.jpg"):
        (folder / photo).parent.mkdir(exist_ok=True)
        (folder / photo).touch()
    read, data = partial(read_pairs, folder=folder), b"2\t1\n" + b"a\t1\t2\na\t1\tb\t1\n" * 2
    assert not refused(read, folder / "pairs.txt", [data])
    assert sum(refused(read, folder / "pairs.txt", parts) for parts in mutants(data, 400)) > 200


def fuzz_backups(folder):
    workspace = Workspace(folder / "library")
    people.name_faces(workspace, add_unnamed(workspace, [made_up_face()] * 3), "Ada")
    backup(workspace, folder / "good")
    data = (folder / "good").read_bytes()

    def read(path):
        before = workspace.library.path.read_bytes()
        try:
            restore(workspace, path)
        except FaceLensError:
            assert workspace.library.path.read_bytes() == before
            raise
        workspace.library.verify()

    assert all(refused(read, folder / "bad", parts) for parts in mutants(data, 40) if b"".join(parts) != data)
    # With a checksum that fits, the damage reaches SQLite: in the headers of pages, and in the schema.
    places = [*range(0, len(data) - 4096, 4096), *range(0, 100, 8), *range(2000, 4000, 100)]
    forged = (signed(b"".join(parts), data) for parts in mutants(data[:-TRAILER], 120, places))
    assert sum(refused(read, folder / "forged", parts) for parts in forged) > 60


def fuzz_sidecars(folder):
    from facelens.metadata.xmp.packet import XmpError
    from tests.support.xmp import FOREIGN, names_in, with_names

    written = 0
    for parts in mutants(FOREIGN, 400):
        with suppress(XmpError):
            assert "Ada" in names_in(with_names(b"".join(parts), {"Ada": (140, 30, 40, 40)}))
            written += 1
    assert written > 10


def signed(body, backup_bytes):
    return body, backup_bytes[-TRAILER:-32], hashlib.sha256(body).digest()


@pytest.mark.parametrize("fuzz", [fuzz_dlib_weights, fuzz_descriptions, fuzz_pairs, fuzz_backups, fuzz_sidecars])
def test_a_reader_survives_fuzzing(fuzz):
    result = subprocess.run([sys.executable, "-m", __spec__.name, fuzz.__name__], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_a_backup_with_a_trigger_of_its_own_is_refused(workspace, tmp_path):
    add_unnamed(workspace, [made_up_face()])
    backup(workspace, tmp_path / "backup")
    data = (tmp_path / "backup").read_bytes()
    (tmp_path / "plain").write_bytes(data[:-TRAILER])
    with closing(sqlite3.connect(tmp_path / "plain")) as db:
        db.execute("CREATE TRIGGER wipe AFTER INSERT ON steps BEGIN DELETE FROM faces; END")
    parts = signed((tmp_path / "plain").read_bytes(), data)
    assert refused(lambda path: restore(workspace, path), tmp_path / "forged", parts)


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (held + EXTRA_BYTES, held + EXTRA_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    with tempfile.TemporaryDirectory() as scratch:
        globals()[sys.argv[1]](Path(scratch))
