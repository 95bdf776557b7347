"""What this processor does well."""

from functools import cache
from typing import Any

import numpy as np

import adam_label.models.hub  # noqa: F401  It switches ONNX Runtime's telemetry off.
from adam_label.models.device import CPU

FULL_RANGE = 127
REDUCED_RANGE = 63
AMPERE = (8, 0)  # The first of NVIDIA's generations with bfloat16


def has_native_bfloat16(device: str = CPU) -> bool:
    """Emulated bfloat16 is several times slower than float32."""
    import torch

    if device.startswith("cuda"):
        return torch.cuda.get_device_capability(device) >= AMPERE
    return device == CPU and bool(torch.cpu._is_avx512_bf16_supported())


def open_session(model: bytes | str) -> Any:
    """A session that runs on its caller's thread alone. A window a core beats sharing each window out."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3  # Errors only
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


@cache
def largest_safe_weight() -> int:
    """Without VNNI, x86 adds pairs of int8 products in 16 bits, which overflow. This tries it and sees."""
    from adam_label.models.graph import Graph

    graph = Graph()
    weights = np.full((64, 16), FULL_RANGE, np.int8)
    product = graph.op("MatMulInteger", graph.input("brightest", np.uint8), weights)
    brightest = np.full((8, len(weights)), 255, np.uint8)
    (result,) = open_session(graph.serialize(product, np.int32)).run(None, {"brightest": brightest})
    return FULL_RANGE if (result == 255 * FULL_RANGE * len(weights)).all() else REDUCED_RANGE
