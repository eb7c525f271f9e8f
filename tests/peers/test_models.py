"""The examples `llama` and `resnet` on their real weights, against transformers, gguf and timm."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import gguf
import numpy
import pytest
import timm
import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from safetensors.torch import load_file
from skimage import data
from transformers import AutoModelForCausalLM, AutoTokenizer

ROOT = Path(__file__).parents[2]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = """\
A library keeps its books on shelves, and a catalogue says where each one stands. When the \
librarian wants to list the books by author and not by title, she does not move a single \
volume. She writes a second catalogue. Readers who follow it walk a different path through the \
same rooms, and some of them complain that the walk is longer than it used to be. One summer \
the library closes for a week, and the staff carry every book to a new place, so that the new \
catalogue can be followed from the first shelf to the last without turning back. It is hard \
work, and nobody would do it for a single reader. But the town has many readers, and by the \
end of the year the time that they have saved is far greater than the time that the move took. \
Computers face the same choice many times every second."""


@cache
def built(name):
    command = ["cargo", "build", "--release", "--message-format=json", "--example", name]
    lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    return next(filter(None, (json.loads(line).get("executable") for line in reversed(lines))))


def example(name, *arguments):
    return subprocess.check_output([built(name), *map(str, arguments)], text=True)


def test_the_logits_are_pytorchs(tmp_path):
    example("llama", TEXT, "--weights=f32", "--logits", tmp_path / "logits.npy")
    tokens = AutoTokenizer.from_pretrained(MODEL)(TEXT, return_tensors="pt").input_ids
    with torch.no_grad():
        theirs = AutoModelForCausalLM.from_pretrained(MODEL).float()(tokens).logits[0]
    gap = abs(numpy.load(tmp_path / "logits.npy") - theirs.numpy()).max()
    print(f"logits differ by at most {gap:.1e}")
    assert gap < 1e-3


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's count of memory")
@pytest.mark.parametrize("weights", ["bf16", "q8", "q4"])
def test_an_answer_takes_under_450_mb(weights):
    # A child's count starts from its parent's, so the parent must be a small process.
    weigh = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    question = ["What is the capital of France?", "--temperature=0", f"--weights={weights}"]
    command = [sys.executable, "-c", weigh, built("llama"), *question]
    printed = subprocess.check_output(command, text=True)
    megabytes = int(printed.split()[-1]) * 1024 / 1e6
    print(f"{weights} peaks at {megabytes:.0f} MB")
    assert "Paris" in printed and megabytes < 450


def test_eight_bits_change_the_perplexity_by_under_2_percent():
    perplexities = {
        weights: float(example("llama", TEXT, "--perplexity", f"--weights={weights}").split()[1])
        for weights in ["f32", "bf16", "q8", "q4"]
    }
    print(perplexities)
    assert abs(perplexities["q8"] / perplexities["f32"] - 1) < 0.02


@pytest.mark.parametrize("bits", [8, 4])
def test_the_blocks_are_ggufs(bits, tmp_path):
    example("llama", "Hello", "--count=0", f"--weights=q{bits}", "--save", tmp_path / "blocks")
    ours = load_file(tmp_path / "blocks")
    for name, weight in load_file(hf_hub_download(MODEL, "model.safetensors")).items():
        if weight.ndim == 2:
            kind = gguf.GGMLQuantizationType["Q8_0" if "embed" in name else f"Q{bits}_0"]
            theirs = gguf.quants.quantize(weight.float().numpy(), kind)
            assert ours[name.removeprefix("model.")].numpy().tobytes() == theirs.tobytes(), name


@pytest.mark.parametrize("name", ["chelsea", "coffee", "rocket", "astronaut", "camera"])
def test_the_top_five_are_timms(name, tmp_path):
    picture = Image.fromarray(getattr(data, name)())
    picture.save(tmp_path / "picture.png")
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    chances, classes = model(prepare(picture.convert("RGB"))[None])[0].softmax(0).topk(5)
    rows = [line.split() for line in example("resnet", tmp_path / "picture.png").splitlines()]
    assert [int(row[1]) for row in rows] == classes.tolist()
    assert [float(row[0][:-1]) / 100 for row in rows] == pytest.approx(chances.tolist(), abs=0.02)
