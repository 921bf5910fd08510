"""dlib's face ResNet, read from its own file format and rebuilt as an ONNX graph."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from facelens.errors import ModelError

MAX_BYTES = 64 * 2**20
# (channels, residual blocks). Every level but the first starts by halving the picture.
_LEVELS = ((32, 3), (64, 4), (128, 3), (256, 3), (256, 1))


class _Reader:
    """Walks the file from one layer's tag to the next."""

    def __init__(self, path: Path) -> None:
        self._damaged = ModelError(f"{path} is cut off, or is not dlib's face recognition network.")
        if path.stat().st_size > MAX_BYTES:
            raise self._damaged
        self._data = path.read_bytes()
        self._at = 0

    def tensor(self, tag: bytes, count: int, skip: int = 0) -> np.ndarray:
        """The `count` floats of the tensor that stands `skip` integers after the next `tag`."""
        found = self._data.find(tag, self._at)
        if found < 0:
            raise self._damaged
        self._at = found + len(tag)
        _version, *shape = [self._integer() for _ in range(skip + 5)][skip:]
        start = self._at
        self._at = self._at + 4 * count
        if math.prod(shape) != count or self._at > len(self._data):
            raise self._damaged
        values = np.frombuffer(self._data, "<f4", count, start)
        if not np.isfinite(values).all():
            raise self._damaged
        return values

    def _integer(self) -> int:
        length = int.from_bytes(self._data[self._at : self._at + 1]) & 0x0F
        self._at += 1 + length
        return int.from_bytes(self._data[self._at - length : self._at], "little")


class _Builder:
    def __init__(self, reader: _Reader) -> None:
        self.reader = reader
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if isinstance(value, np.ndarray):
                self.weights.append(numpy_helper.from_array(value, f"w{len(self.weights)}"))
            names.append(value if isinstance(value, str) else self.weights[-1].name)
        output = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def convolution(self, source: str, before: int, after: int, side: int, stride: int) -> str:
        """A convolution with the affine layer that follows it folded in."""
        values = self.reader.tensor(b"con_4", after * (before * side * side + 1))
        gain, shift = self.reader.tensor(b"affine_", 2 * after).reshape(2, after)
        filters = values[:-after].reshape(after, before, side, side) * gain[:, None, None, None]
        pads = [side // 2 if stride == 1 else 0] * 4
        return self.add("Conv", source, filters, values[-after:] * gain + shift, strides=[stride] * 2, pads=pads)

    def grown(self, source: str, channels: int, pixels: int) -> str:
        """dlib adds tensors of unequal shape as if the smaller ended in zeros."""
        if not channels and not pixels:
            return source
        return self.add("Pad", source, np.array([0, 0, 0, 0, 0, channels, pixels, pixels], np.int64))


def dlib_graph(path: Path) -> bytes:
    """Takes (batch, 3, 150, 150) normalised RGB and gives (batch, 128)."""
    net = _Builder(_Reader(path))
    top = net.add("Relu", net.convolution("input", 3, 32, 7, 2))
    top = net.add("MaxPool", top, kernel_shape=[3, 3], strides=[2, 2])
    width = 32
    side = 35
    for level, (channels, blocks) in enumerate(_LEVELS):
        for block in range(blocks):
            halves = level > 0 and block == 0
            branch = net.add("Relu", net.convolution(top, width, channels, 3, 2 if halves else 1))
            branch = net.convolution(branch, channels, channels, 3, 1)
            if halves:
                top = net.grown(net.add("AveragePool", top, kernel_shape=[2, 2], strides=[2, 2]), channels - width, 0)
                branch = net.grown(branch, 0, side // 2 - (side - 1) // 2)
                width = channels
                side = side // 2
            top = net.add("Relu", net.add("Add", top, branch))
    top = net.add("Flatten", net.add("GlobalAveragePool", top))
    top = net.add("MatMul", top, net.reader.tensor(b"fc_2", 256 * 128, skip=2).reshape(256, 128))
    graph = helper.make_graph(
        net.nodes,
        "dlib_resnet",
        [helper.make_tensor_value_info("input", onnx.TensorProto.FLOAT, ["batch", 3, 150, 150])],
        [helper.make_tensor_value_info(top, onnx.TensorProto.FLOAT, ["batch", 128])],
        net.weights,
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8).SerializeToString()
