"""An array's layout, in a notation that `stridewise layout` reads."""

from __future__ import annotations

import json
import math
import sys
from typing import Any

MOST_VALUES = 1 << 16


def describe(array: Any, with_values: bool) -> str:
    torch, numpy, jax = map(sys.modules.get, ("torch", "numpy", "jax"))
    if torch and isinstance(array, torch.Tensor):
        if array.layout != torch.strided or array.is_nested:
            raise TypeError("a sparse or nested tensor has no strides to show")
        text = (
            f"shape={tuple(array.shape)}, stride={array.stride()}, "
            f"storage_offset={array.storage_offset()}, dtype={array.dtype}"
        )
    elif numpy and isinstance(array, numpy.ndarray):
        text = f"shape={array.shape}, strides={array.strides}, itemsize={array.itemsize}, "
        text += f"offset={offset_in_base(array)}"
    elif jax and isinstance(array, jax.Array):
        text = as_xla_shape(array)
    else:
        raise TypeError(f"show() takes a PyTorch, NumPy or JAX array, not {type(array).__name__}")
    if with_values and math.prod(array.shape) > MOST_VALUES:
        raise ValueError(f"values are drawn for at most {MOST_VALUES} elements: show a slice")
    values = [label(it) for it in array.flatten().tolist()] if with_values else None
    return json.dumps({"layout": text, "values": values})


def label(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def offset_in_base(array: Any) -> int:
    """In bytes, from the lowest address of the array that owns the memory."""

    def lowest(it: Any) -> int:
        backwards = (min(0, (length - 1) * stride) for length, stride in zip(it.shape, it.strides))
        return int(it.ctypes.data + sum(backwards)) if it.size else int(it.ctypes.data)

    start, base = lowest(array), array
    while (base := getattr(base, "base", None)) is not None:
        if hasattr(base, "ctypes"):
            start = min(start, lowest(base))
    return int(array.ctypes.data - start)


def as_xla_shape(array: Any) -> str:
    """Of an array on several devices, it is the first one's shard."""
    shard, kind = array.addressable_data(0), array.dtype.name
    for long, short in [("bool", "pred"), ("bfloat", "bf"), ("float", "f"), ("uint", "u")]:
        kind = kind.replace(long, short)
    kind = kind.replace("int", "s").replace("complex", "c").replace("_", "")
    layout = shard.format.layout
    tiles = "".join(f"({','.join(map(str, tile))})" for tile in layout.tiling or ())
    order = ",".join(map(str, reversed(layout.major_to_minor)))
    return f"{kind}[{','.join(map(str, shard.shape))}]{{{order}{tiles and ':T' + tiles}}}"
