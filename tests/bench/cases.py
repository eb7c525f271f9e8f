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
    # What must agree between libraries, from the inputs and a flat result.
    digest: Callable[[Arrays, Any], Any] = lambda _, result: result


def kernel(name: str, *shapes: Shape) -> Case:
    def make() -> Arrays:
        random = numpy.random.default_rng(0)
        return {n: random.standard_normal(s, "float32") for n, s in zip("ab", shapes, strict=False)}

    op, (a, *others) = name.removesuffix("_broadcast"), shapes
    if op in ("matmul", "batched_matmul", "half_matmul"):
        return Case(name, op, make, flops=2 * prod(a) * others[0][1])
    if op == "conv2d":
        return Case(name, op, make, flops=2 * prod(a) // a[1] * prod(others[0]))
    if op.endswith("attention"):
        return Case(name, op, make, flops=4 * prod(a) * a[-2] // (1 if op == "attention" else 2))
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


def dropout(shape: Shape) -> Case:
    """Each library has its own mask, so only the share that it keeps and its scale can agree."""

    def digest(inputs: Arrays, result: Any) -> Any:
        factors = (result / inputs["a"].ravel())[result != 0]
        return numpy.array([len(factors) / len(result), factors.min(), factors.max()])

    return replace(kernel("dropout", shape), digest=digest)


def attention(name: str, tokens: int) -> Case:
    return kernel(name, (1, 12, tokens, 64), (2, 1, 12, tokens, 64))


def gpt(depth: int, width: int, heads: int, batch: Shape, steps: int) -> Case:
    """It learns a text of 65 letters, each of which is mostly the one before, plus 1."""
    letters = 65
    matrices = {"logits": (letters, width)}
    for number in range(depth):
        sides = {"project": (3, 1), "combine": (1, 1), "up": (4, 1), "down": (1, 4)}
        matrices |= {f"{name}{number}": (m * width, n * width) for name, (m, n) in sides.items()}
    norms = ["last", *(f"{name}{n}" for name in ("first", "second") for n in range(depth))]

    def make() -> Arrays:
        random = numpy.random.default_rng(0)
        jumps = random.choice([1, 2], (30, batch[0], batch[1] + 1), p=[0.9, 0.1])
        arrays: Arrays = {"text": jumps.cumsum(-1) % letters, "heads": numpy.array([heads])}
        tables = {"tokens": (letters, width), "positions": (batch[1], width)}
        for name, shape in (matrices | tables).items():
            arrays[f"{name}.weight"] = random.normal(0, 0.02, shape)
        arrays |= {f"{name}.bias": numpy.zeros(shape[0]) for name, shape in matrices.items()}
        for name in norms:
            arrays |= {f"{name}.weight": numpy.ones(width), f"{name}.bias": numpy.zeros(width)}
        return {key: array.astype("float32") for key, array in arrays.items()}

    each_token = sum(map(prod, matrices.values())) + depth * batch[1] * width
    return Case(
        f"gpt_{steps}_steps", "gpt", make, flops=6 * steps * prod(batch) * each_token, steps=steps
    )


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
    ratios = {"add_transposed": 4, "transpose_copy": 1.5, "nchw_to_nhwc": 1.5, "conv2d": 1}
    ratios |= {"xor_500_steps": 10, "mlp_epoch": 2, "cnn_epoch": 2}
    return [replace(case, goal=ratios.get(case.name, 1)) for case in cases]


def of_transformers() -> list[Case]:
    a = (2048, 2048)
    cases = [kernel("layer_norm", a, a[1:]), kernel("gelu_tanh", a), dropout(a), kernel("sum", a)]
    return [
        *(replace(case, goal=1) for case in cases),
        *(replace(attention(name, 1024), goal=1.2) for name in ("attention", "causal_attention")),
        replace(gpt(4, 128, 4, (12, 64), 10), goal=1.5),
    ]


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
    cases = [kernel("sum", a), *on_matrices(*a), kernel("layer_norm", a, a[1:])]
    cases += [kernel(name, half, half) for name in ("matmul", "half_matmul")]
    cases += [attention("causal_attention", side // 2)]
    cases += [gpt(6, 384, 6, (64, 256), 10) if side == 8192 else gpt(1, 64, 2, (4, 32), 10)]
    cases += [case for case in goals(folder) if case.name == "mlp_epoch"]
    ratios = dict.fromkeys(["add", "sum", "softmax", "layer_norm", "transpose_copy"], 0.85)
    ratios |= {"matmul": 0.7, "half_matmul": 0.35, "causal_attention": 0.6, "gpt_10_steps": 0.6}
    return [replace(case, goal=(ratios | {"mlp_epoch": 1}).get(case.name)) for case in cases]
