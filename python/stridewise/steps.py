"""What is noted of one op: layouts and lines, and never an element's value."""

from __future__ import annotations

import itertools
import weakref
from typing import Any, NamedTuple

import torch

from .places import Site

PLAIN_TENSORS = (torch.Tensor, torch.nn.Parameter)
numbers = itertools.count(1)
storage_numbers = itertools.count(1)


class Storage:
    """Outlives the storage that it stands for. Addresses will not do, since they are reused."""

    __slots__ = ("bytes", "copied", "device", "freed", "key", "number", "real", "writes")

    def __init__(self, real: torch.UntypedStorage) -> None:
        self.number, self.key = next(storage_numbers), id(real)
        self.bytes: int = real.nbytes()
        self.device = real.device
        self.real = weakref.ref(real, self.free)
        self.freed: int | None = None
        self.writes = 0
        # What was last copied out of it, and after how many writes.
        self.copied: object = None

    def free(self, _: object) -> None:
        self.freed = Clock.now
        alive.pop(self.key, None)


class Clock:
    """The number of the latest step."""

    now = 0


alive: dict[int, Storage] = {}

# Its storage, dtype, shape, strides and offset. A plain tuple is several times quicker to make.
Placed = tuple[Storage, torch.dtype, torch.Size, tuple[int, ...], int]


class Copy(NamedTuple):
    """One call of `copy_`, however deep within an op."""

    source: Placed
    target: Placed
    is_clone: bool
    nanoseconds: int


class Step(NamedTuple):
    """One op, as its caller wrote it."""

    number: int
    op: str
    site: Site
    # In the backward pass, the node that is running.
    node: str | None
    inputs: list[Placed]
    outputs: list[Placed]
    written: list[Placed]
    # The arguments that are axes, lengths and the like, by name.
    settings: dict[str, Any]
    copies: list[Copy]


def place(tensor: torch.Tensor) -> Placed | None:
    """None for a tensor that has no strides of its own, such as a sparse or a fake one."""
    if type(tensor) not in PLAIN_TENSORS and not is_plain_subclass(tensor):
        return None
    # To read a symbolic length would fix it, in what `torch.compile` is compiling.
    if tensor._has_symbolic_sizes_strides:
        return None
    try:
        real, shape, strides = tensor.untyped_storage(), tensor.shape, tensor.stride()
    except RuntimeError:
        return None
    storage = alive.get(id(real))
    if storage is None:
        if not isinstance(real.nbytes(), int):
            return None
        storage = alive[id(real)] = Storage(real)
    return storage, tensor.dtype, shape, strides, int(tensor.storage_offset())


def is_plain_subclass(tensor: object) -> bool:
    dispatch = getattr(type(tensor), "__torch_dispatch__", None)
    return dispatch is torch.Tensor.__torch_dispatch__


def place_all(values: Any) -> list[Placed]:
    """The tensors among `values`, and in the lists among them."""
    found = []
    for value in values:
        kind = type(value)
        if kind is list or kind is tuple:
            if value and type(value[0]) is not int:
                found += place_all(value)
        elif issubclass(kind, torch.Tensor) and (placed := place(value)):
            found.append(placed)
    return found


def size_of(placed: Placed) -> int:
    return int(placed[2].numel() * placed[1].itemsize)
