import json
import os
import shutil
import tempfile
import threading
import time
from types import SimpleNamespace

# Before anything reads them: no test sees the user's folders, screen or the model hub.
_HOME = tempfile.mkdtemp(prefix="facelens-tests-")
os.environ.update(FACELENS_HOME=_HOME, PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring")
for _name in (
    "FACELENS_LIBRARY",
    "FACELENS_MODELS",
    "FACELENS_DEVICE",
    *(name for name in os.environ if name.lower().endswith("_proxy")),
):
    os.environ.pop(_name, None)
os.environ["QT_QPA_PLATFORM"] = os.environ.get("FACELENS_TEST_PLATFORM", "offscreen")
if "WINDIR" in os.environ:
    # Qt finds no fonts there without a screen.
    os.environ["QT_QPA_FONTDIR"] = os.path.join(os.environ["WINDIR"], "Fonts")  # noqa: PTH118
os.environ.update(HF_ENDPOINT="http://127.0.0.1:9", OPENBLAS_NUM_THREADS="1")
if hasattr(time, "tzset"):
    # Many tests ask for today's sightings, so the zone is one in which midnight is hours away.
    os.environ["TZ"] = "UTC0" if 3 <= time.gmtime().tm_hour < 21 else "WEST6"
    time.tzset()

import keyring
import pytest
from hypothesis import settings

from facelens.compute.folders import settings_folder
from facelens.evaluation.orl import unpack_orl
from facelens.features.models import Models
from facelens.vision.photos import read_photo
from facelens.vision.prominence import main_face
from facelens.workflows.workspace import Workspace
from facelens_ui.cli.app import run
from tests.support.data import SHARED, dlib_weights
from tests.support.keys import MemoryKeyring

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_unconfigure():
    shutil.rmtree(_HOME, ignore_errors=True)


@pytest.fixture(autouse=True)
def fresh_settings():
    shutil.rmtree(settings_folder(), ignore_errors=True)
    return settings_folder()


@pytest.fixture(autouse=True)
def no_leaked_thread():
    """Whatever a test starts must have ended soon after it. Qt's pool has threads that Python only knows as dummies."""
    before = set(threading.enumerate())
    yield
    started = [each for each in threading.enumerate() if each not in before and not each.name.startswith("Dummy")]
    deadline = time.monotonic() + 20
    for thread in started:
        thread.join(max(deadline - time.monotonic(), 0))
    assert not [thread.name for thread in started if thread.is_alive()]


@pytest.fixture
def zone(monkeypatch):
    """zone("Europe/Berlin") sets this computer's time zone for the test."""
    if not hasattr(time, "tzset"):
        pytest.skip("Windows cannot change the zone of one process.")

    def choose(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield choose
    monkeypatch.undo()
    time.tzset()


@pytest.fixture
def keys():
    keyring.set_keyring(memory := MemoryKeyring())
    return memory


@pytest.fixture(scope="session")
def orl(tmp_path_factory):
    """s1/1.pgm to s40/10.pgm, less s8/10 and s9/8."""
    return unpack_orl(tmp_path_factory.mktemp("orl"))


@pytest.fixture(scope="session")
def dlib_models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dlib")
    shutil.copy(dlib_weights(), folder)
    return folder


@pytest.fixture(scope="session")
def models(request):
    """The best weights at hand: YuNet and MobileFaceNet from ../shared, or else dlib's with the built-in detector."""
    return SHARED / "models" if SHARED.is_dir() else request.getfixturevalue("dlib_models")


@pytest.fixture(scope="session")
def loaded(models):
    return Models.load(models)


@pytest.fixture(scope="session")
def orl_face(orl, loaded):
    """orl_face(person, photo), both counted from 1."""
    found = {}

    def face(person, number):
        if (person, number) not in found:
            photo = read_photo(orl / f"s{person}" / f"{number}.pgm")
            found[person, number] = main_face(loaded.detector.find(photo), photo.size)
        return found[person, number]

    return face


@pytest.fixture
def workspace(tmp_path, models):
    """On an empty library."""
    return Workspace(tmp_path / "library", models)


@pytest.fixture
def cli(tmp_path, models, capsys):
    """cli("people", "--json") runs a command on the library of `workspace`: .status, .out, .err and JSON .lines."""

    def command(*arguments):
        capsys.readouterr()
        arguments = ["--library", tmp_path / "library", "--models", models, *arguments]
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        lines = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else None
        return SimpleNamespace(status=status, out=out, err=err, lines=lines)

    return command
