"""Real faces and weights for tests: from test-only packages always, and from ../shared where it exists."""

import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

SHARED = (Path(__file__).resolve().parents[3] / "shared").resolve()

RELEASED = Path(__file__).resolve().parents[1] / "engine" / "released"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")


def dlib_weights():
    package = importlib.util.find_spec("face_recognition_models").submodule_search_locations[0]
    return Path(package, "models", "dlib_face_recognition_resnet_model_v1.dat")


def sface_replica():
    """A models folder that costs what SFace costs, for timing. Its scores mean nothing."""
    folder = Path(tempfile.gettempdir(), "facelens-sface-replica")
    if not folder.is_dir():
        subprocess.run([sys.executable, SHARED / "tools" / "sface_replica.py", folder], check=True)
    return folder
