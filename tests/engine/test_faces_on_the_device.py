"""What tests/gpu cannot cover with its few dependencies: real faces, and the methods that need more."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from facelens.features.keypoints.sift import agreement, find_keypoints
from facelens.features.keypoints.sift_ritf import FACE_SIFT
from facelens.methods.recognizer import Recognizer
from facelens.methods.registry import method_class
from facelens.vision.photos import read_photo
from tests.gpu.conftest import gpu, stand_in  # noqa: F401


def test_array_sift_agrees_with_opencv_on_real_faces(orl, gpu):  # noqa: F811
    pictures = np.array([read_photo(orl / f"s{person}" / "1.pgm").pixels[..., 0] for person in range(1, 17)])
    found = find_keypoints(pictures, FACE_SIFT, gpu), find_keypoints(pictures, FACE_SIFT)
    shared, cosines = zip(*map(agreement, *found), strict=True)
    assert np.mean(shared) >= 0.99
    assert np.median(np.concatenate(cosines)) >= 0.998


@pytest.mark.parametrize("name", ["embedding", "sift-ritf", "msift", "pca-scg"])
def test_methods_rank_real_faces_alike_on_both_devices(loaded, orl_face, gpu, name):  # noqa: F811
    people = range(1, 5)
    enrolled = [orl_face(person, number) for person in people for number in (1, 2)]

    def scores(kit):
        method = method_class(name)(kit)
        names = [str(person) for person in people for _ in (1, 2)]
        recognizer = Recognizer.fit(method, method.describe(enrolled), names)
        return recognizer.scores(method.describe([orl_face(person, 3) for person in people]))

    ours, theirs = scores(replace(loaded, device=gpu)), scores(loaded)
    assert ours.argmax(axis=1).tolist() == theirs.argmax(axis=1).tolist()
    np.testing.assert_allclose(ours.max(axis=1), theirs.max(axis=1), rtol=0.05, atol=0.01)


def test_the_gpu_command_imports_none_of_the_other_dependencies():
    absent = "PySide6 hypothesis onnx onnxruntime platformdirs pywt safetensors huggingface_hub pillow_heif rich typer"
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({absent.split()}))\n"
        "import pytest, tests.gpu.__main__ as command\n"
        "sys.argv[1:] = '--no-tests --faces 4 --repeats 1'.split()\n"
        "sys.exit(command.main() or pytest.main('-q -k library --disable-plugin-autoload tests/gpu'.split()))"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Serial CPU" in run.stdout
