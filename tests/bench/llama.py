"""SmolLM2 in Q8_0: tokens a second from the `llama` example, beside llama.cpp's.

The arguments are the example and `llama-completion`. Both get the same blocks and the same prompt.
"""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import gguf
from safetensors.torch import load_file

COUNT = 128
ROUNDS = 5
# Counting leaves no doubt about the next token, so rounding cannot make the two answers part.
PROMPT = " ".join(f"{number}," for number in range(100, 202))
GOALS = {"prefill": 0.8, "decoding": 1.0}

Run = tuple[str, dict[str, float]]


def write_gguf(folder: Path, path: Path) -> None:
    config = json.loads((folder / "config.json").read_text())
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))["model"]
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(tokenizer["vocab"], key=tokenizer["vocab"].get))
    merges = [it if isinstance(it, str) else " ".join(it) for it in tokenizer["merges"]]
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in load_file(folder / "model.safetensors").items():
        weight: Any = stored.float().numpy()
        if count := heads.get(name.split(".")[-2]):
            # There the two elements that turn together are neighbours.
            weight = weight.reshape(count, 2, -1, weight.shape[1]).swapaxes(1, 2)
            weight = weight.reshape(stored.shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if weight.ndim == 2 else "F32"]
        theirs = f"{names.get_name(name.removesuffix('.weight'))}.weight"
        writer.add_tensor(theirs, gguf.quants.quantize(weight, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def timed(command: list[str], pattern: str) -> Run:
    ran = subprocess.run(command, capture_output=True, check=True, text=True, input="")
    rates = map(float, re.findall(pattern, ran.stderr))
    return ran.stdout.strip(), dict(zip(GOALS, rates, strict=True))


def main() -> None:
    example, peer = sys.argv[1:]
    ours = [example, PROMPT, "--raw", "--weights=q8", "--temperature=0", f"--count={COUNT}"]
    expected, _ = timed(ours, r"([\d.]+) tokens a second")
    folder = next(Path(os.environ["STRIDEWISE_CACHE"]).glob("*/smollm2-135m-instruct"))
    rates: dict[tuple[str, str], list[float]] = defaultdict(list)
    with TemporaryDirectory() as name:
        write_gguf(folder, Path(name) / "q8.gguf")
        theirs = [peer, "-m", f"{name}/q8.gguf", "-p", PROMPT, "-n", str(COUNT), "-c", "1024"]
        theirs += f"--temp 0 -no-cnv --no-display-prompt -t {os.cpu_count()}".split()
        # Its flash attention, and batches that are too small for BLAS, may each be the quicker.
        settings = [f"-fa {flash} -ub {batch}" for flash in ("on", "off") for batch in (512, 31)]
        for turn in range(ROUNDS):
            # After one round, only each phase's best setting goes on.
            if turn == 1:
                firsts = ({it: rates[phase, it][0] for it in settings} for phase in GOALS)
                settings = sorted({max(first, key=first.__getitem__) for first in firsts})
            runs = {"Stridewise": timed(ours, r"([\d.]+) tokens a second")}
            for setting in settings:
                runs[setting] = timed(theirs + setting.split(), r"eval time.* ([\d.]+) tokens per")
            for who, (text, own) in runs.items():
                if text != expected:
                    sys.exit(f"{who} gave another text:\n{text}\n{expected}")
                for phase, rate in own.items():
                    rates[phase, who].append(rate)
    print("| Tokens a second | Stridewise | llama.cpp | Ratio | Goal |\n" + "|---" * 5 + "|")
    for phase, goal in GOALS.items():
        our_rate = median(rates[phase, "Stridewise"])
        best = max(median(rates[phase, setting]) for setting in settings)
        print(f"| {phase} | {our_rate:.1f} | {best:.1f} | {our_rate / best:.2f} | {goal} |")


if __name__ == "__main__":
    main()
