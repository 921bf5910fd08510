"""Changes to published ONNX graphs that make them faster and leave their answers alone."""

import copy
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

YUNET_STRIDES = (8, 16, 32)
_YUNET_HEADS = ("cls", "obj", "bbox", "kps")
_STEEPEST_FOLDED = 0.999


def _load(path: Path) -> onnx.ModelProto:
    model = onnx.load_model_from_string(path.read_bytes())
    graph = model.graph
    # Weights that are also listed as inputs cannot be folded or repacked, which halves the speed.
    weights = {tensor.name for tensor in graph.initializer}
    inputs = [value for value in graph.input if value.name not in weights]
    del graph.input[:]
    graph.input.extend(inputs)
    model.ir_version = max(model.ir_version, 4)
    return model


def embedder_graph(path: Path, for_gpu: bool = False) -> bytes:
    """For any size of batch where the graph allows it, and on the CPU with faster PReLUs."""
    model = _load(path)
    graph = model.graph
    if not for_gpu:
        _rewrite_prelus(model)
    # A reshape may have the batch of one written into it.
    if all(node.op_type != "Reshape" for node in graph.node):
        del graph.value_info[:]
        for value in (graph.input[0], graph.output[0]):
            value.type.tensor_type.shape.dim[0].dim_param = "batch"
    return model.SerializeToString()


def _rewrite_prelus(model: onnx.ModelProto) -> None:
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    shapes = {
        value.name: value.type.tensor_type.shape.dim
        for value in onnx.shape_inference.infer_shapes(model).graph.value_info
    }
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        shape = shapes.get(node.input[0], []) if node.op_type == "PRelu" and node.input[1] in weights else []
        slopes = numpy_helper.to_array(weights[node.input[1]]) if len(shape) == 4 else np.empty(0)
        per_channel = slopes.dtype == np.float32 and slopes.shape[-3:] == (shape[1].dim_value, 1, 1)
        nodes += _prelu_as_convolutions(graph, node, slopes.ravel()) if per_channel else [copy.deepcopy(node)]
    del graph.node[:]
    graph.node.extend(nodes)


def _prelu_as_convolutions(graph: onnx.GraphProto, node: onnx.NodeProto, slopes: np.ndarray) -> list[onnx.NodeProto]:
    """PReLU(x) = a x + (1 - a) ReLU(x). onnxruntime keeps these in its blocked layout, which PReLU makes it leave."""
    source = node.input[0]
    name = node.output[0]
    nodes: list[onnx.NodeProto] = []

    def step(kind: str, inputs: list[str], factors: np.ndarray | None = None, **attributes: Any) -> str:
        output = f"{name}/rewritten_{len(nodes)}"
        if factors is not None:
            graph.initializer.append(numpy_helper.from_array(factors, f"{output}_factors"))
            inputs.append(f"{output}_factors")
        nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def scaled(value: str, factors: np.ndarray) -> str:
        return step("Conv", [value], factors.reshape(-1, 1, 1, 1), group=len(factors))

    if slopes.max() < _STEEPEST_FOLDED:
        # A positive factor passes through ReLU, and onnxruntime folds it into the convolution before.
        source = step("Mul", [source], (1 - slopes).reshape(-1, 1, 1))
        parts = [scaled(source, slopes / (1 - slopes)), step("Relu", [source])]
    else:
        parts = [scaled(source, slopes), scaled(step("Relu", [source]), 1 - slopes)]
    return [*nodes, helper.make_node("Add", parts, [name])]


def yunet_graph(path: Path) -> bytes:
    """YuNet for RGB bytes of any batch and size, giving (batch, 16, cells) for the grids of all strides in turn.

    The channels are the class and object logits, the box (4) and the landmarks (10). The published graph computes
    them in four narrow branches; as one branch of 16 they fill the CPU's vector registers.
    """
    model = _load(path)
    graph = model.graph
    _take_rgb_bytes(graph)
    del graph.value_info[:]
    del graph.output[:]
    makers = {node.output[0]: node for node in graph.node}
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for stride in YUNET_STRIDES:
        depthwise = [_last_convolution(makers, f"{head}_{stride}") for head in _YUNET_HEADS]
        pointwise = [makers[node.input[0]] for node in depthwise]
        source = pointwise[0].input[0]
        for nodes, target, group, pad in ((pointwise, f"mixed_{stride}", 1, 0), (depthwise, f"head_{stride}", 16, 1)):
            for slot in (1, 2):
                joined = np.concatenate([weights[node.input[slot]] for node in nodes])
                graph.initializer.append(numpy_helper.from_array(joined, f"{target}_{slot}"))
            inputs = [source, f"{target}_1", f"{target}_2"]
            graph.node.append(helper.make_node("Conv", inputs, [target], group=group, pads=[pad] * 4))
            source = target
        graph.node.append(helper.make_node("Reshape", [source, "flat"], [f"cells_{stride}"]))
    graph.initializer.append(numpy_helper.from_array(np.array([0, 16, -1], np.int64), "flat"))
    graph.node.append(helper.make_node("Concat", [f"cells_{stride}" for stride in YUNET_STRIDES], ["cells"], axis=2))
    graph.output.append(helper.make_tensor_value_info("cells", onnx.TensorProto.FLOAT, None))
    _drop_unused_nodes(graph)
    return model.SerializeToString()


def _take_rgb_bytes(graph: onnx.GraphProto) -> None:
    """In place of planes of BGR floats, which are four times as much to prepare and to send to a GPU."""
    planes = graph.input.pop().name
    (first,) = (node for node in graph.node if planes in node.input)
    (kernel,) = (tensor for tensor in graph.initializer if tensor.name == first.input[1])
    kernel.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(kernel)[:, ::-1], kernel.name))
    graph.input.append(helper.make_tensor_value_info("rgb", onnx.TensorProto.UINT8, ["batch", "height", "width", 3]))
    graph.node.insert(0, helper.make_node("Cast", ["rgb"], ["rgb_floats"], to=onnx.TensorProto.FLOAT))
    graph.node.insert(1, helper.make_node("Transpose", ["rgb_floats"], [planes], perm=[0, 3, 1, 2]))


def _last_convolution(makers: dict[str, onnx.NodeProto], output: str) -> onnx.NodeProto:
    node = makers[output]
    while node.op_type != "Conv":
        node = makers[node.input[0]]
    return node


def _drop_unused_nodes(graph: onnx.GraphProto) -> None:
    needed = {value.name for value in graph.output}
    for index in reversed(range(len(graph.node))):
        if needed.intersection(graph.node[index].output):
            needed.update(graph.node[index].input)
        else:
            del graph.node[index]
