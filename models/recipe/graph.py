"""A small builder of ONNX graphs with int8 weights, which keep the names they have in the network."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from torch import Tensor

FLOAT, INTEGER = onnx.TensorProto.FLOAT, onnx.TensorProto.INT64
# Processors without VNNI overflow when a matrix product's weights use all eight bits.
MATRIX_RANGE, TABLE_RANGE = 63, 127


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, kind: int, *shape: int | str) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str, *shape: int | str) -> None:
        self.nodes.append(helper.make_node("Identity", [value], [name]))
        self.outputs.append(helper.make_tensor_value_info(name, FLOAT, shape))

    def constant(self, name: str, value: Tensor) -> str:
        self.constants.append(numpy_helper.from_array(value.detach().contiguous().numpy(), name))
        return name

    def integers(self, *values: int) -> str:
        self.constants.append(numpy_helper.from_array(np.array(values, np.int64), f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def op(self, kind: str, *inputs: str, **attributes: object) -> str:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def ops(self, kind: str, count: int, *inputs: str, **attributes: object) -> list[str]:
        results = [f"{kind}{len(self.nodes)}.{number}" for number in range(count)]
        self.nodes.append(helper.make_node(kind, inputs, results, **attributes))  # type: ignore[arg-type]
        return results

    def quantised(self, name: str, weights: Tensor, axis: int, limit: int) -> tuple[str, str]:
        """The weights, and their scales along the other axis."""
        scales = (weights.abs().amax(axis, keepdim=True) / limit).clamp(min=1e-12)
        whole = self.constant(name, (weights / scales).round().char())
        return whole, self.constant(f"{name}.scale", scales if axis else scales[0])

    def linear(self, states: str, name: str, weights: Tensor) -> str:
        stored = self.quantised(name, weights, 0, MATRIX_RANGE)
        return self.op("DynamicQuantizeMatMul", states, *stored, domain="com.microsoft")

    def look_up(self, rows: str, name: str, table: Tensor) -> str:
        whole, scales = self.quantised(name, table, 1, TABLE_RANGE)
        return self.op(
            "Mul", self.op("Cast", self.op("Gather", whole, rows), to=FLOAT), self.op("Gather", scales, rows)
        )

    def save(self, path: Path) -> None:
        graph = helper.make_graph(self.nodes, path.stem, self.inputs, self.outputs, self.constants)
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=11), path)
