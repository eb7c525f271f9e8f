"""What is timed. Every library is given the same numbers."""

import gzip
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path
from typing import Any

import numpy

Arrays = dict[str, Any]
Shape = tuple[int, ...]


@dataclass
class Case:
    name: str
    op: str
    make: Callable[[], Arrays]
    goal: float | None = None
    # The least that it must move or compute, which gives its share of the machine's limit.
    bytes: int = 0
    flops: int = 0
    steps: int = 0


def kernel(name: str, *shapes: Shape) -> Case:
    def make() -> Arrays:
        random = numpy.random.default_rng(0)
        return {n: random.standard_normal(s, "float32") for n, s in zip("ab", shapes, strict=False)}

    op, (a, *others) = name.removesuffix("_broadcast"), shapes
    if op in ("matmul", "batched_matmul"):
        return Case(name, op, make, flops=2 * prod(a) * others[0][1])
    if op == "conv2d":
        return Case(name, op, make, flops=2 * prod(a) // a[1] * prod(others[0]))
    written = 0 if op.startswith("sum") else prod(a)
    return Case(name, op, make, bytes=4 * (sum(map(prod, shapes)) + written))


def on_matrices(rows: int, columns: int) -> Iterator[Case]:
    a = (rows, columns)
    yield kernel("add", a, a)
    yield kernel("add_broadcast", a, (columns,))
    yield kernel("add_transposed", a, (columns, rows))
    for name in ("exp", "sum_rows", "sum_columns", "softmax", "transpose_copy"):
        yield kernel(name, a)


def kernels(matrix: Shape, images: Shape, filters: int, product: Shape, heads: Shape) -> list[Case]:
    return [
        *on_matrices(*matrix),
        kernel("nchw_to_nhwc", images),
        kernel("matmul", product[:2], product[1:]),
        kernel("batched_matmul", heads, heads),
        kernel("conv2d", images, (filters, images[1], 3, 3)),
    ]


def training(
    name: str, data: Callable[[], Arrays], steps: int, weights: list[Shape], flops: int
) -> Case:
    def make() -> Arrays:
        random, arrays = numpy.random.default_rng(0), data()
        for number, shape in enumerate(weights):
            bound = prod(shape[1:]) ** -0.5
            arrays[f"w{number}"] = random.uniform(-bound, bound, shape)
            arrays[f"b{number}"] = random.uniform(-bound, bound, shape[0])
        return {key: array.astype("float32") for key, array in arrays.items()}

    return Case(name, "train", make, flops=flops, steps=steps)


def xor() -> Arrays:
    points = numpy.random.default_rng(1).random((50, 2))
    return {"images": points, "labels": (points[:, 0] < 0.5) != (points[:, 1] < 0.5)}


def data_folder(ours: str) -> Path:
    """Where Fashion-MNIST is. Our worker fetches it if need be."""
    return Path(subprocess.check_output([ours, "locate-data"], text=True).strip())


def clothes(folder: Path, shape: Shape) -> Arrays:
    def values(name: str, header_bytes: int) -> Any:
        path = next(folder.glob(f"train-{name}?idx*"))
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        return numpy.frombuffer(content, "uint8", offset=header_bytes)

    labels = values("labels", 8)
    images = values("images", 16).reshape(-1, *shape) / numpy.float32(255)
    order = numpy.random.default_rng(1).permutation(len(labels))
    return {"images": images, "labels": labels, "order": order}


def goals(folder: Path) -> list[Case]:
    # A layer multiplies three times: forwards, for its weights and for its input, bar the first.
    def flops(examples: int, first: int, later: int) -> int:
        return 2 * examples * (2 * first + 3 * later)

    cases = [
        *kernels((2048, 2048), (32, 64, 56, 56), 64, (1024, 1024, 1024), (64, 128, 64)),
        training("xor_500_steps", xor, 500, [(10, 2), (10, 10), (2, 10)], flops(25_000, 20, 120)),
        training(
            "mlp_epoch",
            lambda: clothes(folder, (784,)),
            938,
            [(128, 784), (10, 128)],
            flops(60_000, 784 * 128, 1280),
        ),
        training(
            "cnn_epoch",
            lambda: clothes(folder, (1, 28, 28)),
            938,
            [(8, 1, 3, 3), (16, 8, 3, 3), (10, 784)],
            flops(60_000, 784 * 72, 196 * 1152 + 7840),
        ),
    ]
    ratios = {"add_transposed": 4, "transpose_copy": 1.5, "nchw_to_nhwc": 1.5, "conv2d": 0.9}
    ratios |= {"xor_500_steps": 10, "mlp_epoch": 2, "cnn_epoch": 2}
    return [replace(case, goal=ratios.get(case.name, 1)) for case in cases]


def other_sizes() -> list[Case]:
    sizes = {
        "odd": kernels((1000, 1001), (7, 33, 57, 59), 37, (1000, 1001, 999), (21, 101, 67)),
        "thin": kernels((200_000, 5), (16, 3, 1000, 5), 6, (100_000, 20, 5), (2000, 30, 3)),
        "tiny": kernels((7, 7), (1, 7, 7, 7), 7, (7, 7, 7), (7, 7, 7)),
        "large": kernels((6500, 6500), (80, 64, 112, 112), 64, (2200, 2200, 2200), (40, 512, 64)),
    }
    return [replace(c, name=f"{c.name}/{size}") for size, cases in sizes.items() for c in cases]


def on_gpu(folder: Path, side: int) -> list[Case]:
    """At a side of 8192, a matrix is far larger than any GPU's cache."""
    a, half = (side, side), (side // 2, side // 2)
    cases = [kernel("sum", a), *on_matrices(*a), kernel("matmul", half, half)]
    cases += [case for case in goals(folder) if case.name == "mlp_epoch"]
    ratios = {"add": 0.8, "sum": 0.8, "transpose_copy": 0.8, "matmul": 0.5, "mlp_epoch": 1}
    return [replace(case, goal=ratios.get(case.name)) for case in cases]
