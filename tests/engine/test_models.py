import shutil

import cv2
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from facelens.compute.catalogue import manifest, sha256
from facelens.compute.device import CPU
from facelens.compute.graphs import embedder_graph
from facelens.compute.model_files import choose_models, read_description
from facelens.compute.runtime import Network
from facelens.errors import ModelError
from facelens.features.models import Models
from facelens.vision.detection.yunet import YuNet
from facelens.vision.photos import read_photo
from facelens.vision.prominence import main_face
from tests.support.data import SHARED, dlib_weights, needs_shared

SFACE = "face_recognition_sface_2021dec.onnx"
DESCRIPTION = 'channels = "bgr"\nmean = 127.5\nstd = [128, 128, 128]\npair_threshold = 0.3\n'


def write_embedder(path, side=112):
    """Shaped as SFace is published: a fixed batch of one, and its weights listed as inputs."""
    weights = np.random.default_rng(0).normal(size=(2, 3, side // 8, side // 8)).astype(np.float32)
    nodes = [helper.make_node("Conv", ["data", "w"], ["map"], strides=[side // 8] * 2)]
    nodes.append(helper.make_node("Flatten", ["map"], ["vector"]))
    shapes = {"data": [1, 3, side, side], "w": weights.shape, "vector": [1, 128]}
    *inputs, output = (helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in shapes.items())
    graph = helper.make_graph(nodes, "embedder", inputs, [output], [numpy_helper.from_array(weights, "w")])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=6), path)


def test_sface_is_cropped_and_fed_as_opencv_does(tmp_path, orl_face):
    write_embedder(tmp_path / SFACE)
    embedder, reference = Models.load(tmp_path).embedder, cv2.FaceRecognizerSF.create(str(tmp_path / SFACE), "")
    grey = orl_face(1, 1)
    face = type(grey)((grey.image * (1.0, 0.7, 0.4)).astype(np.uint8), grey.detection)
    row = np.array([*face.detection.box, *face.detection.landmarks.ravel(), 1], np.float32)
    crop = reference.alignCrop(np.ascontiguousarray(face.image[..., ::-1]), row)
    assert np.abs(embedder.crop(face)[..., ::-1].astype(int) - crop).mean() < 0.05
    expected = reference.feature(crop)[0]
    assert embedder.embed([face])[0] == pytest.approx(expected / np.linalg.norm(expected), abs=1e-3)
    assert embedder.impostors.score == 0.469


@needs_shared
def test_the_rewritten_yunet_sees_what_opencv_sees():
    pixels = read_photo(SHARED / "data" / "scenes" / "19_Couple_Couple_19_156.jpg").pixels
    weights = choose_models(SHARED / "models").detector.path
    reference = cv2.FaceDetectorYN.create(str(weights), "", pixels.shape[1::-1], 0.7, 0.3)
    _, expected = reference.detect(np.ascontiguousarray(pixels[..., ::-1]))
    found = YuNet(choose_models(SHARED / "models").detector, CPU).detect(pixels, 0.7)
    rows = np.array([[*each.box, *each.landmarks.ravel(), each.confidence] for each in found])
    assert rows == pytest.approx(expected, abs=0.01)


def test_dlibs_weights_recognise_real_faces(dlib_models, orl):
    loaded = Models.load(dlib_models)
    photos = [read_photo(orl / f"s{person}" / f"{n}.pgm") for n in (1, 4) for person in range(1, 13)]
    vectors = loaded.embedder.embed([main_face(loaded.detector.find(photo), photo.size) for photo in photos])
    scores = loaded.embedder.similarity(vectors[12:], vectors[:12])
    assert scores.argmax(axis=1).tolist() == list(range(12))
    assert scores[0, 1] == pytest.approx(1 - np.linalg.norm(vectors[12] - vectors[1]), abs=1e-5)


def test_the_best_embedder_of_a_folder_is_chosen(tmp_path):
    folder = tmp_path / "modèles 模型"
    folder.mkdir()
    assert Models.load(folder).built_in
    shutil.copy(dlib_weights(), folder)
    assert choose_models(folder).embedder.path.name == "dlib_face_recognition_resnet_model_v1.dat"
    write_embedder(folder / SFACE)
    write_embedder(folder / "mine.onnx")
    assert choose_models(folder).embedder.title == "SFace"
    assert "mine.toml" in choose_models(folder).notes[0]
    published = Models.load(folder).embedder
    (folder / "mine.toml").write_text(DESCRIPTION)
    assert Models.load(folder).embedder.title == "mine"
    assert Models.load(folder).embedder.identity != published.identity


def test_a_file_with_aurafaces_name_is_known_by_its_hash_alone(tmp_path, monkeypatch):
    write_embedder(path := tmp_path / "glintr100.onnx")
    aura = manifest()["files"][path.name]
    monkeypatch.setitem(aura, "size", path.stat().st_size)
    other = choose_models(tmp_path)
    assert other.embedder is None and "hash is not AuraFace's" in other.notes[0] and "glintr100.toml" in other.notes[0]

    monkeypatch.setitem(aura, "sha256", sha256(path))
    published = Models.load(tmp_path).embedder
    assert published.title == "AuraFace"

    # Whoever used the other file under AuraFace's name keeps their vectors by describing it.
    path.with_suffix(".toml").write_text('channels = "rgb"\nmean = 127.5\nstd = 127.5\npair_threshold = 0.3\n')
    described = Models.load(tmp_path).embedder
    assert (described.title, described.identity) == ("glintr100", published.identity)


def test_a_description_saved_by_notepad_is_read(tmp_path):
    (tmp_path / "a.toml").write_bytes(DESCRIPTION.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_description(tmp_path / "a.toml").mean == (127.5,) * 3


def test_unusable_models_name_their_file(tmp_path):
    with pytest.raises(ModelError, match="absent"):
        Models.load(tmp_path / "absent")
    write_embedder(tmp_path / "mine.onnx", side=160)
    (tmp_path / "mine.toml").write_text(DESCRIPTION)
    with pytest.raises(ModelError, match=r"mine\.onnx takes"):
        Models.load(tmp_path)
    (tmp_path / "mine.onnx").write_bytes(b"<html>Not found</html>")
    with pytest.raises(ModelError, match=r"mine\.onnx is damaged"):
        Models.load(tmp_path)
    (tmp_path / "mine.toml").write_text(DESCRIPTION.replace("mean", "average"))
    with pytest.raises(ModelError, match=r"mine\.toml needs “mean”"):
        Models.load(tmp_path)


@pytest.mark.parametrize("slopes", [[0.25, -0.5, 0.0], [0.25, 1.0, 3.0]])
def test_prelu_is_rewritten_with_the_same_answers_for_any_batch(tmp_path, slopes):
    rng = np.random.default_rng(0)
    weights = {"w": rng.normal(size=(3, 3, 3, 3)), "slopes": np.reshape(slopes, (3, 1, 1))}
    nodes = [helper.make_node("Conv", ["data", "w"], ["map"]), helper.make_node("PRelu", ["map", "slopes"], ["out"])]
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 3, n, n])] for name, n in (("data", 8), ("out", 6))
    ]
    tensors = [numpy_helper.from_array(values.astype(np.float32), name) for name, values in weights.items()]
    graph = helper.make_graph(nodes, "prelu", *ends, tensors)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=6), tmp_path / "a.onnx")

    published, rewritten = Network((tmp_path / "a.onnx").read_bytes()), embedder_graph(tmp_path / "a.onnx")
    assert "PRelu" not in {node.op_type for node in onnx.load_from_string(rewritten).graph.node}
    batch = rng.normal(size=(3, 3, 8, 8)).astype(np.float32)
    expected = np.concatenate([published(each[None])[0] for each in batch])
    assert Network(rewritten)(batch)[0] == pytest.approx(expected, abs=1e-4)
