"""Tokens a second from the `gpt2` example, whose path is the argument, beside PyTorch's."""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import torch
from safetensors.torch import load_file
from torch.nn import functional

from client import ROOT

COUNT = 100
ROUNDS = 5
HEADS = 12

Run = tuple[list[int], float]


def with_stridewise(example: str, prompt: str) -> Run:
    ran = subprocess.run([example, prompt, str(COUNT)], capture_output=True, check=True, text=True)
    tokens, rate = re.findall(r"tokens (\[.*\])\n(\S+) tokens a second", ran.stderr)[0]
    return json.loads(tokens), float(rate)


def with_pytorch(weights: dict[str, Any], prompt: list[int]) -> Run:
    """Fused functions and a key-value cache, with no module in between."""

    def linear(x: Any, name: str) -> Any:
        return torch.addmm(weights[f"{name}.bias"], x, weights[f"{name}.weight"])

    def norm(x: Any, name: str) -> Any:
        scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return functional.layer_norm(x, scale.shape, scale, shift)

    depth = sum(name.endswith("ln_1.weight") for name in weights)
    cache = torch.empty(depth, 2, 1, HEADS, len(prompt) + COUNT, 64)
    start, tokens, seen = perf_counter(), [*prompt], 0
    for _ in range(COUNT):
        now = len(tokens)
        x = weights["wte.weight"][tokens[seen:]] + weights["wpe.weight"][seen:now]
        for number, kept in enumerate(cache):
            block = f"h.{number}"
            parts = linear(norm(x, f"{block}.ln_1"), f"{block}.attn.c_attn")
            parts = parts.view(1, -1, 3, HEADS, 64).permute(2, 0, 3, 1, 4)
            kept[..., seen:now, :] = parts[1:]
            found = functional.scaled_dot_product_attention(
                parts[0], *kept[..., :now, :], is_causal=seen == 0
            )
            x = x + linear(found[0].transpose(0, 1).flatten(1), f"{block}.attn.c_proj")
            wide = linear(norm(x, f"{block}.ln_2"), f"{block}.mlp.c_fc")
            x = x + linear(functional.gelu(wide, approximate="tanh"), f"{block}.mlp.c_proj")
        tokens.append(int((weights["wte.weight"] @ norm(x[-1], "ln_f")).argmax()))
        seen = now
    return tokens[len(prompt) :], COUNT / (perf_counter() - start)


def main() -> None:
    case = json.loads((ROOT / "tests/cases/distilgpt2.jsonl").read_text().splitlines()[1])
    expected, _ = with_stridewise(sys.argv[1], case["prompt"])
    path = next(Path(os.environ["STRIDEWISE_CACHE"]).glob("*/distilgpt2/model.safetensors"))
    weights = {k.removeprefix("transformer."): v.clone() for k, v in load_file(path).items()}
    rates = defaultdict(list)
    for _ in range(ROUNDS):
        runs = {"Stridewise": with_stridewise(sys.argv[1], case["prompt"])}
        for threads in sorted({1, os.cpu_count() or 1}):
            torch.set_num_threads(threads)
            with torch.inference_mode():
                runs[f"PyTorch, threads={threads}"] = with_pytorch(weights, case["prompt_ids"])
        for name, (tokens, rate) in runs.items():
            if tokens != expected:
                sys.exit(f"{name} gave other tokens")
            rates[name].append(rate)
    for name, own in rates.items():
        print(f"{name:24}{median(own):7.1f} tokens a second")
    ours = median(rates.pop("Stridewise"))
    print(f"The ratio is {ours / max(map(median, rates.values())):.2f}, and the goal is 1.2.")


if __name__ == "__main__":
    main()
