"""The worker for numpy, torch or cuda, as its argument says. `worker.rs` is the same loop."""

import json
import sys
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import numpy
from safetensors.numpy import load_file

BATCH = 64
RATE = 0.1
GPT_RATE = 0.001

Arrays = dict[str, Any]
Ops = dict[str, Callable[..., Any]]
Work = Callable[[], Any]


def with_operands(ops: Ops, op: str, inputs: Arrays) -> Work | None:
    return partial(ops[op], *(inputs[name] for name in sorted(inputs))) if op in ops else None


def with_numpy(op: str, arrays: Arrays, steps: int) -> Work | None:
    def softmax(a: Any) -> Any:
        weights = a - a.max(1, keepdims=True)
        numpy.exp(weights, out=weights)
        weights /= weights.sum(1, keepdims=True)
        return weights

    ops: Ops = {
        "add": numpy.add,
        "add_transposed": lambda a, b: a + b.T,
        "exp": numpy.exp,
        "sum_rows": lambda a: a.sum(1),
        "sum_columns": lambda a: a.sum(0),
        "softmax": softmax,
        "transpose_copy": lambda a: a.T.copy(),
        "nchw_to_nhwc": lambda a: a.transpose(0, 2, 3, 1).copy(),
        "matmul": numpy.matmul,
        "batched_matmul": lambda a, b: a @ b.transpose(0, 2, 1),
    }
    return with_operands(ops, op, {name: array.copy() for name, array in arrays.items()})


def with_torch(op: str, arrays: Arrays, steps: int) -> Work | None:
    import torch
    from torch.nn import functional

    torch.backends.cudnn.allow_tf32 = False
    torch.set_float32_matmul_precision("highest")
    device = "cuda" if sys.argv[1] == "cuda" else "cpu"
    inputs = {name: torch.tensor(array, device=device) for name, array in arrays.items()}
    ops: Ops = {
        "add": torch.add,
        "add_transposed": lambda a, b: a + b.T,
        "exp": torch.exp,
        "sum": torch.sum,
        "sum_rows": lambda a: a.sum(1),
        "sum_columns": lambda a: a.sum(0),
        "softmax": lambda a: a.softmax(1),
        "transpose_copy": lambda a: a.T.contiguous(),
        "nchw_to_nhwc": lambda a: a.permute(0, 2, 3, 1).contiguous(),
        "matmul": torch.matmul,
        "batched_matmul": lambda a, b: a @ b.mT,
        "conv2d": lambda a, b: torch.conv2d(a, b, padding=1),
        "dropout": lambda a: functional.dropout(a, 0.1),
        "gelu_tanh": lambda a: functional.gelu(a, approximate="tanh"),
        "layer_norm": lambda a, b: functional.layer_norm(a, b.shape, b, b),
        "attention": lambda a, b: functional.scaled_dot_product_attention(a, b[0], b[1]),
        "causal_attention": lambda a, b: functional.scaled_dot_product_attention(
            a, b[0], b[1], is_causal=True
        ),
    }
    if op == "half_matmul":
        return partial(torch.matmul, inputs["a"].half(), inputs["b"].half())
    trainers = {"train": train, "gpt": train_gpt}
    return (
        partial(trainers[op], inputs, steps) if op in trainers else with_operands(ops, op, inputs)
    )


def train(inputs: Arrays, steps: int) -> Any:
    import torch
    from torch.nn import functional

    count = sum(name.startswith("w") for name in inputs)
    layers = [
        [inputs[f"{kind}{n}"].clone().requires_grad_() for kind in "wb"] for n in range(count)
    ]
    optimizer = torch.optim.SGD([each for pair in layers for each in pair], RATE, fused=True)
    images, labels = inputs["images"], inputs["labels"].long()
    batches = inputs["order"].long().split(BATCH) if "order" in inputs else None
    for step in range(steps):
        x, answers = images, labels
        if batches:
            x, answers = (each.index_select(0, batches[step]) for each in (images, labels))
        for number, (weight, bias) in enumerate(layers):
            if weight.ndim == 4:
                x = torch.max_pool2d(torch.conv2d(x, weight, bias, padding=1).relu(), 2)
            else:
                x = functional.linear(x.flatten(1) if x.ndim > 2 else x, weight, bias)
                x = x.relu() if number + 1 < count else x
        loss = functional.cross_entropy(x, answers)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return layers[-1][0].detach()


def train_gpt(inputs: Arrays, steps: int) -> Any:
    """Fused functions and a fused optimizer, with no module in between."""
    import torch
    from torch.nn import functional

    weights = {name: it.clone().requires_grad_() for name, it in inputs.items() if "." in name}
    optimizer = torch.optim.AdamW(weights.values(), GPT_RATE, fused=True)

    def linear(x: Any, name: str) -> Any:
        return functional.linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def norm(x: Any, name: str) -> Any:
        scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return functional.layer_norm(x, scale.shape, scale, shift)

    heads, losses = int(inputs["heads"]), []
    for batch in inputs["text"].long()[:steps]:
        x = (
            functional.embedding(batch[:, :-1], weights["tokens.weight"])
            + weights["positions.weight"]
        )
        for number in range(sum(name.startswith("up") for name in weights) // 2):
            parts = linear(norm(x, f"first{number}"), f"project{number}").chunk(3, -1)
            q, k, v = (part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in parts)
            found = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
            x = x + linear(found.transpose(1, 2).flatten(2), f"combine{number}")
            wide = linear(norm(x, f"second{number}"), f"up{number}")
            x = x + linear(functional.gelu(wide), f"down{number}")
        logits = linear(norm(x, "last"), "logits")
        loss = functional.cross_entropy(logits.flatten(0, 1), batch[:, 1:].flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.detach())
    return torch.stack(losses)


def wait() -> None:
    if sys.argv[1] == "cuda":
        sys.modules["torch"].cuda.synchronize()


def answer(request: dict[str, Any]) -> list[float] | None:
    prepare = with_numpy if sys.argv[1] == "numpy" else with_torch
    work = prepare(request["op"], load_file(request["inputs"]), request["steps"])
    if work is None:
        return None
    if request["output"]:
        result = work()
        numpy.asarray(result.cpu() if sys.argv[1] == "cuda" else result, "float32").tofile(
            request["output"]
        )
    wait()
    begun, repeats = perf_counter(), 1
    times: list[float] = []
    while len(times) < request["samples"] or perf_counter() - begun < request["seconds"]:
        start = perf_counter()
        for _ in range(repeats):
            work()
        wait()
        seconds = perf_counter() - start
        if seconds < request["shortest"]:
            repeats *= 2
        else:
            times.append(seconds * 1e3 / repeats)
    return times


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
