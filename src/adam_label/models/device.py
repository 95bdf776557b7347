"""Where the models run. torch is imported only if a GPU is asked for."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from adam_label.errors import AdamError, UsageError

CPU = "cpu"
DEVICE_NAME = re.compile(r"cpu|mps|cuda(:(0|[1-9][0-9]?))?")


def checked_device(asked: str) -> str:
    """The device asked for, once it is seen to work."""
    if not DEVICE_NAME.fullmatch(asked):
        raise UsageError(f"{asked!r} is not a device. Choose cpu, cuda, cuda:N or mps.")
    if asked != CPU and (fault := _fault(asked)):
        raise UsageError(f"{asked}: this device is not available ({fault}). Choose another, such as cpu.")
    return asked


@contextmanager
def explaining_full_memory() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # torch has a class for this, but not every back end raises it.
        if not re.match(r"(CUDA|MPS).* out of memory", str(error)):
            raise
        raise AdamError(
            "The GPU is out of memory. Free some and run the same command again, or use --device cpu."
        ) from error


def _fault(device: str) -> str | None:
    """Why torch can't compute there. Only trying shows a card that is too old for this build of torch."""
    import torch

    kind = device.partition(":")[0]
    if not getattr(torch.backends, kind).is_built():
        return f"torch {torch.__version__} was built without {kind.upper()}"
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(1, device=device).item()
    except RuntimeError as error:
        return re.split(r"\n|\. ", str(error).strip())[0]
    return None
