"""A models folder whose embedder has the layers of InsightFace's R50 and random weights, for timing only.

python -m tests.benchmarks.r50_replica FOLDER
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tests.support.data import SHARED

# The channels and the number of residual blocks in each stage of IResNet-50.
STAGES = ((64, 3), (128, 4), (256, 14), (512, 3))
DESCRIPTION = 'channels = "rgb"\nmean = 127.5\nstd = 127.5\npair_threshold = 0.3\n'


class Layers:
    def __init__(self):
        self.nodes = []
        self.weights = []
        self._rng = np.random.default_rng(0)

    def add(self, kind, sources, *weights, **attributes):
        name = f"layer_{len(self.nodes)}"
        tensors = [numpy_helper.from_array(np.float32(each), f"{name}_{slot}") for slot, each in enumerate(weights)]
        self.weights += tensors
        self.nodes.append(helper.make_node(kind, [*sources, *(each.name for each in tensors)], [name], **attributes))
        return name

    def random(self, *shape, gain=1.0):
        return self._rng.standard_normal(shape, np.float32) * gain / np.prod(shape[1:]) ** 0.5

    def convolve(self, source, before, after, size, stride=1, gain=1.0):
        shape = {"kernel_shape": [size] * 2, "pads": [size // 2] * 4, "strides": [stride] * 2}
        return self.add("Conv", [source], self.random(after, before, size, size, gain=gain), np.zeros(after), **shape)

    def normalise(self, source, channels):
        ones, zeros = np.ones(channels), np.zeros(channels)
        return self.add("BatchNormalization", [source], ones, zeros, zeros, ones)

    def activate(self, source, channels):
        return self.add("PRelu", [source], self._rng.uniform(-0.1, 0.5, (channels, 1, 1)))

    def residual_block(self, source, before, after, stride):
        inner = self.activate(self.convolve(self.normalise(source, before), before, after, 3), after)
        inner = self.convolve(inner, after, after, 3, stride, gain=0.4)
        return self.add("Add", [inner, source if stride == 1 else self.convolve(source, before, after, 1, stride)])


def r50_graph():
    layers = Layers()
    width = 64
    last = layers.activate(layers.convolve("pixels", 3, width, 3), width)
    for channels, blocks in STAGES:
        for block in range(blocks):
            last = layers.residual_block(last, width, channels, stride=1 if block else 2)
            width = channels
    last = layers.add("Flatten", [layers.normalise(last, width)])
    last = layers.normalise(layers.add("Gemm", [last], layers.random(512, width * 7 * 7), np.zeros(512), transB=1), 512)
    pixels = helper.make_tensor_value_info("pixels", onnx.TensorProto.FLOAT, ["batch", 3, 112, 112])
    vector = helper.make_tensor_value_info(last, onnx.TensorProto.FLOAT, [1, 512])
    graph = helper.make_graph(layers.nodes, "r50_replica", [pixels], [vector], layers.weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=6)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    (detector,) = SHARED.glob("models/*yunet*.onnx")
    shutil.copyfile(detector, folder / detector.name)
    onnx.save(r50_graph(), folder / "r50_replica.onnx")
    (folder / "r50_replica.toml").write_text(DESCRIPTION)
