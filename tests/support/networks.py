"""A network that is small enough for a software GPU."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def write_small_embedder(folder):
    """With random weights, and each kind of layer that SFace has."""
    rng = np.random.default_rng(0)
    shapes = {"full": (8, 3, 3, 3), "slopes": (8, 1, 1), "depthwise": (8, 1, 3, 3), "dense": (32, 8 * 7 * 7)}
    weights = [numpy_helper.from_array(rng.standard_normal(shape, np.float32), name) for name, shape in shapes.items()]
    nodes = [
        helper.make_node("Conv", ["pixels", "full"], ["a"], strides=[4, 4]),
        helper.make_node("PRelu", ["a", "slopes"], ["b"]),
        helper.make_node("Conv", ["b", "depthwise"], ["c"], strides=[4, 4], group=8),
        helper.make_node("Flatten", ["c"], ["d"]),
        helper.make_node("Gemm", ["d", "dense"], ["vector"], transB=1),
    ]
    pixels = helper.make_tensor_value_info("pixels", TensorProto.FLOAT, [1, 3, 112, 112])
    vector = helper.make_tensor_value_info("vector", TensorProto.FLOAT, [1, 32])
    graph = helper.make_graph(nodes, "small", [pixels], [vector], weights)
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=6), folder / "small.onnx"
    )
    (folder / "small.toml").write_text('channels = "rgb"\nmean = 127.5\nstd = 128\npair_threshold = 0.3\n')
    return folder
