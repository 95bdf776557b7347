"""Writing an ONNX graph as a sequence of calls."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

RUNTIME_DOMAIN = "com.microsoft"  # ONNX Runtime's own fused operators
OPSETS = {"": 17, RUNTIME_DOMAIN: 1}
IR_VERSION = 9


class Graph:
    """Values are passed by name. Anything else becomes a constant."""

    def __init__(self) -> None:
        self._inputs: list[ValueInfoProto] = []
        self._constants: list[TensorProto] = []
        self._nodes: list[NodeProto] = []

    def input(self, name: str, dtype: DTypeLike) -> str:
        self._inputs.append(_described(name, dtype))
        return name

    def op(self, kind: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        return self.op_with_outputs(1, kind, *inputs, **attributes)[0]

    def op_with_outputs(
        self, count: int, kind: str, *inputs: str | ArrayLike, **attributes: Any
    ) -> list[str]:
        outputs = [f"value_{len(self._nodes)}_{index}" for index in range(count)]
        self._nodes.append(helper.make_node(kind, list(map(self._named, inputs)), outputs, **attributes))
        return outputs

    def cast(self, value: str, dtype: DTypeLike) -> str:
        return self.op("Cast", value, to=_tensor_type(dtype))

    def serialize(self, output: str, dtype: DTypeLike) -> bytes:
        graph = helper.make_graph(
            self._nodes, "adam", self._inputs, [_described(output, dtype)], self._constants
        )
        opsets = [helper.make_opsetid(*opset) for opset in OPSETS.items()]
        return bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION).SerializeToString()
        )

    def _named(self, value: str | ArrayLike) -> str:
        if isinstance(value, str):
            return value
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"constant_{len(self._constants)}"))
        return self._constants[-1].name


def _described(name: str, dtype: DTypeLike) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, _tensor_type(dtype), None)


def _tensor_type(dtype: DTypeLike) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))
