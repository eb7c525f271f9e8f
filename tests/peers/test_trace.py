"""`stridewise trace` and `watch()` on real PyTorch, against its profiler and a plain run."""

import base64
import json
import os
import re
import subprocess
import sys
import textwrap
import zlib
from collections import Counter
from pathlib import Path

import numpy
import pytest
from jupyter_client.manager import start_new_kernel

ROOT = Path(__file__).parents[2]
START = "import torch, torch.nn.functional as F\n"


def trace(source, *options):
    command = [os.environ["STRIDEWISE_COMMAND"], "trace", "--python", sys.executable, *options, "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True)


def report(source):
    ran = trace(source, "--json")
    assert ran.stdout, ran.stderr
    return json.loads(ran.stdout)


def python(source):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    command = [sys.executable, "-"]
    ran = subprocess.run(command, input=source, capture_output=True, text=True, env=environment)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def layout_copies(answer):
    return [it for it in answer["copies"] if it["kind"] == "layout"]


@pytest.mark.parametrize("line", (ROOT / "tests/cases/copies.jsonl").read_text().splitlines())
def test_the_cases(line):
    case, total = json.loads(line), Counter()
    for copy in layout_copies(report(case["script"])):
        total[str(copy["line"])] += copy["bytes"]
        assert copy["equation"] and copy["made_by"]
    assert total == case["copies"]


SMALL = "hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=4"
IMAGES = "dict(pixel_values=torch.randn(2, 3, 32, 32), labels=torch.tensor([0, 1]))"
MODELS = {
    "llama": (
        f"T.LlamaForCausalLM(T.LlamaConfig(vocab_size=99, num_key_value_heads=2, {SMALL}))",
        "dict(input_ids=torch.randint(99, (2, 9)), labels=torch.randint(99, (2, 9)))",
    ),
    "vit": (
        f"T.ViTForImageClassification(T.ViTConfig(image_size=32, patch_size=8, {SMALL}))",
        IMAGES,
    ),
    "swin": (
        "T.SwinForImageClassification(T.SwinConfig(image_size=32, patch_size=2, embed_dim=16, "
        "depths=[2, 2], num_heads=[2, 4], window_size=4))",
        IMAGES,
    ),
    "whisper": (
        "T.WhisperForConditionalGeneration(T.WhisperConfig(vocab_size=99, d_model=32, "
        "encoder_layers=2, decoder_layers=2, encoder_attention_heads=4, decoder_attention_heads=4, "
        "encoder_ffn_dim=64, decoder_ffn_dim=64, num_mel_bins=8, max_source_positions=16, "
        "pad_token_id=0, bos_token_id=1, eos_token_id=2, decoder_start_token_id=1))",
        "dict(input_features=torch.randn(2, 8, 32), labels=torch.randint(3, 99, (2, 5)))",
    ),
}
# The oracle reads the profiler's tree of events, and nothing of ours. A layout copy is a `copy_`
# between other strides, which a `clone` makes for some other op, or which stores a leaf's gradient.
PROFILER = """
from torch._C._profiler import _EventType
def layout_bytes(event, above):
    if event.name == "aten::copy_" and event.tag == _EventType.TorchOp:
        new, old = event.extra_fields.inputs[:2]
        moved = any(n > 1 and a != b for n, a, b in zip(new.sizes, new.strides, old.strides))
        ops = [it for it in above if it.startswith("aten::")]
        is_within = ops[-1:] == ["aten::clone"] and ops[0] not in RESULT_IS_THE_CLONE
        stores = not ops and any("AccumulateGrad" in it for it in above)
        is_layout = moved and new.dtype == old.dtype and (is_within or stores)
        return is_layout * torch.Size(new.sizes).numel() * new.dtype.itemsize
    return sum(layout_bytes(it, [*above, event.name]) for it in event.children)
RESULT_IS_THE_CLONE = ["aten::clone", "aten::masked_fill", "aten::pad", "aten::constant_pad_nd"]
with torch.profiler.profile(record_shapes=True) as profile:
    step()
print(sum(layout_bytes(it, []) for it in profile.profiler.kineto_results.experimental_event_tree()))
"""


@pytest.mark.parametrize("attention", ["sdpa", "eager"])
@pytest.mark.parametrize("name", MODELS)
def test_a_published_model_is_unchanged_and_its_bytes_are_the_profilers(name, attention):
    model, inputs = MODELS[name]
    source = START + textwrap.dedent(f"""\
        import hashlib, transformers as T
        torch.manual_seed(0)
        model, inputs = {model}, {inputs}
        model.set_attn_implementation('{attention}')
        def step():
            loss = model(**inputs).loss
            loss.backward()
            return [loss, *(it.grad for it in model.parameters() if it.grad is not None)]
        """)
    digest = "print(hashlib.sha256(str([it.tolist() for it in step()]).encode()).hexdigest())"
    ran = trace(source + digest, "--json")
    assert python(source + digest) in ran.stderr
    copies = [it for it in layout_copies(json.loads(ran.stdout)) if it["line"] > 5]
    assert sum(it["bytes"] for it in copies) == int(python(source + PROFILER)) > 0
    assert all(it["within"]["file"].startswith("transformers") and it["equation"] for it in copies)


def test_the_backward_pass_is_charged_to_the_forward_line():
    (copy,) = layout_copies(
        report(f"""{START}w = torch.ones(24, requires_grad=True)
y = w.view(4, 6)
z = y.T * torch.ones(6, 4)
z.backward(torch.ones(6, 4))""")
    )
    assert (copy["line"], copy["bytes"], copy["backward"]) == (3, 96, "ViewBackward0")
    assert copy["made_by"]["line"] == 4


def test_each_kind():
    lines = {
        "x.half()": ("cast", 24),
        "x.to('meta')": ("transfer", 48),
        "torch.cat([x, x])": ("join", 96),
        "x[[0, 2]]": ("pick", 32),
        "x.T.clone()": ("clone", 48),
        "x[0] = x[1]": ("assign", 16),
        "x[None, None].expand(1, 2, 3, 4).to(memory_format=torch.channels_last)": ("layout", 96),
    }
    answer = report(START + "x = torch.ones(3, 4)\n" + "\n".join(lines))
    assert {it["text"]: (it["kind"], it["bytes"]) for it in answer["copies"]} == lines


# A program, a part of the cure that it must get, and the program with that cure applied.
CURED = [
    ("y = (x.mT.contiguous() * 2).sum(0)", "drop this", "y = (x.mT * 2).sum(0)"),
    (
        "y = x.permute(3, 0, 1, 2).softmax(-1) + 1",
        "x.permute(1, 2, 3, 0).softmax(2).permute(3, 0, 1, 2)",
        "y = x.permute(3, 0, 1, 2).permute(1, 2, 3, 0).softmax(2).permute(3, 0, 1, 2) + 1",
    ),
    (
        "a, b = x.transpose(0, 1), x.mT.transpose(0, 1); y = a @ b",
        "(a.permute(1, 0, 2, 3) @ b.permute(1, 0, 2, 3)).permute(1, 0, 2, 3)",
        "y = (x @ x.mT).permute(1, 0, 2, 3)",
    ),
    (
        "k = x[:, :, None].expand(2, 3, 2, 4, 8).reshape(2, 6, 4, 8)\n"
        "y = F.scaled_dot_product_attention(torch.ones(2, 6, 4, 8), k, k)",
        "enable_gqa=True",
        "y = F.scaled_dot_product_attention(torch.ones(2, 6, 4, 8), x, x, enable_gqa=True)",
    ),
    (
        "z = torch.ones(4, 6)\ny = z.T.flatten() + z.sum()",
        "torch.ones((6, 4), ...).permute(1, 0)",
        "z = torch.ones((6, 4)).permute(1, 0)\ny = z.T.flatten() + z.sum()",
    ),
    (
        "y = (x[0, 0] @ x[0, 1].T).T.flatten()",
        "(b.mT @ a.mT).mT",
        "y = (x[0, 1] @ x[0, 0].T).flatten()",
    ),
]
X = "x = torch.arange(192.).sin().view(2, 3, 4, 8)\n"


@pytest.mark.parametrize(("before", "cure", "after"), CURED)
def test_a_cure_removes_the_copy_and_keeps_the_result(before, cure, after):
    assert cure in layout_copies(report(START + X + before))[0]["cure"]
    check = (
        f"{START}{X}{after}\ncured = y\nimport sys; sys.modules['stridewise.hooks'].switch(False)\n"
    )
    ran = trace(f"{check}{before}\nassert torch.allclose(y, cured, atol=1e-6)", "--json")
    assert ran.returncode == 0 and not layout_copies(json.loads(ran.stdout)), ran.stderr


@pytest.mark.parametrize(
    "later",
    [
        "(y * 2).view(-1)",
        "z = y + 1\nz = z.contiguous()",
        "y.add_(1)",
        "x.zero_(); y.sum()",
        "y.sum(); y.data_ptr()",
        "y.softmax(-1)",
        "pass",
    ],
)
def test_a_copy_that_is_needed_gets_no_cure(later):
    (copy,) = layout_copies(report(f"{START}{X}y = x.mT.contiguous()\n{later}"))
    assert copy["cure"] is None


def test_writes_and_views_that_surprise():
    source = f"""{START}x = torch.zeros(4, 4)
top, bottom = x[:2], x[2:]
top += 1
x.add_(1); lone = torch.ones(2); lone[0] = 5
def main():
    whole = torch.zeros(1000, 1000)
    rows = whole[1]
    kept = [torch.ones(1000, 1000)[0]]
    print(rows.sum(), kept[0].sum())
    return whole.sum()
main()
torch.ones(1, 4, 3, 3).to(memory_format=torch.channels_last).softmax(1)
w = torch.ones(3, requires_grad=True)
h = w.exp()
h[0] = 2
h.sum().backward()"""
    findings = {(it["line"], it["kind"]): it["message"] for it in report(source)["findings"]}
    expected = {
        (4, "shared_write"): "also changes x,",
        (5, "shared_write"): "also changes top, bottom",
        (9, "kept_alive"): "3.81 MiB",
        (13, "channels_last_lost"): "softmax",
        (16, "error"): "wrote to h",
    }
    assert findings.keys() == expected.keys()
    assert all(words in findings[key] for key, words in expected.items())


def test_the_scripts_output_status_and_arguments_are_its_own(tmp_path):
    script, command = tmp_path / "my é.py", os.environ["STRIDEWISE_COMMAND"]
    (tmp_path / "beside.py").write_text("")
    script.write_text(
        "import os, sys, beside\nos.environ['OMP_NUM_THREADS'] = '1'\nimport torch\n"
        "print(sys.argv[1:], __name__, input(), torch.get_num_threads())\n"
        "torch.ones(4, 4).T.flatten()\nsys.exit(int(sys.argv[1]))"
    )

    def run(*words, options=()):
        line = [command, "trace", "--python", sys.executable, *options, script, *words]
        return subprocess.run(line, input="typed", capture_output=True, text=True)

    ran = run("7", "--lr", "-h", "--json")
    assert (
        ran.stdout.startswith("['7', '--lr', '-h', '--json'] __main__ typed 1\n")
        and ran.returncode == 7
    )
    assert "my é.py:5" in ran.stdout
    assert [run("0", options=["--budget", it]).returncode for it in ("63", "64", "1KiB")] == [
        1,
        0,
        0,
    ]


def test_a_failed_view_is_explained():
    ran = trace(f"{START}x = torch.ones(2, 3)\ny = x.T\ny.view(6)")
    assert (
        ran.returncode == 1
        and "RuntimeError: view size" in ran.stderr
        and "hooks" not in ran.stderr
    )
    assert "but 1 ≠ 2 × 3" in ran.stdout and "T in line 3: y = x.T" in ran.stdout


def test_no_value_leaves_the_process():
    source = f"""{START}import stridewise
secret = 31337 + 42
with stridewise.watch() as w:
    x = torch.full((2, 3), secret).T.contiguous() + secret
    x.fill_(secret), torch.tensor([secret]), torch.randint(secret, (2,))
    torch.arange(secret, secret + 2)
    print(w._log.to_json(None))
print(w.copies[0]["bytes"], stridewise.show(x).svg)
print("31379" in stridewise.show(x, values=True).svg)"""
    printed = python(source)
    assert "31379" not in printed and "\n48 <svg" in printed and printed.endswith("True\n")


def test_the_rest_of_pytorch_works_as_before():
    source = (Path(__file__).parent / "variety.txt").read_text()
    ran = trace(source)
    assert ran.returncode == 0 and ran.stdout.startswith(python(source)), ran.stderr


def test_memory_stays_flat():
    source = f"""{START}import psutil
model = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.ReLU(), torch.nn.Linear(8, 8))
optimizer, data = torch.optim.SGD(model.parameters(), 0.01), torch.randn(10_050, 8)
for step in range(10_000):
    model(data[step : step + 2 + step % 40].T.reshape(-1, 8)).sum().backward()
    optimizer.step(), optimizer.zero_grad()
    if step % 1000 == 999:
        print(psutil.Process().memory_info().rss)"""
    ran = trace(source, "--json")
    sizes = [int(it) for it in ran.stderr.split()]
    print(f"MB after each 1,000 steps: {[round(it / 1e6, 1) for it in sizes]}")
    assert sizes[-1] - sizes[0] < 4e6 and layout_copies(json.loads(ran.stdout))[0]["count"] > 9000


def test_smollm2_takes_at_most_twice_as_long():
    """Within one process, so that loading is no part of it. The best of five, taken in turns."""
    source = f"""{START}import time, stridewise, transformers
name = "HuggingFaceTB/SmolLM2-135M-Instruct"
model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
ids = torch.arange(128)[None]
def decode(): model.generate(ids[:, :16], max_new_tokens=32, min_new_tokens=32, do_sample=False)
def train(): model(ids, labels=ids).loss.backward()
def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
for work in (decode, train):
    plain, watched = [], []
    for _ in range(5):
        plain.append(seconds(work))
        with stridewise.watch():
            watched.append(seconds(work))
    print(min(watched) / min(plain))"""
    ratios = [float(it) for it in python(source).split()]
    print(f"decoding and a training step: {ratios}")
    assert max(ratios) <= 2


def test_show_reads_each_librarys_layout():
    source = f"""{START}import jax, numpy, stridewise
a = numpy.arange(24, dtype="i2").reshape(4, 6)
views = torch.from_numpy(a)[1:, ::2].T, a[1:, ::2].T, a[::-1, 2]
for array in (*views, jax.numpy.asarray(a), torch.ones(()), a > 3):
    print(stridewise.show(array).answer["link"])
    assert "<svg" in stridewise.show(array, values=True).svg"""
    layouts = []
    for link in python(source).split():
        figure = json.loads(zlib.decompress(base64.urlsafe_b64decode(link[3:] + "===")))["figure"]
        command = [os.environ["STRIDEWISE_COMMAND"], "layout", "-", "--json"]
        text = figure["layout"]["layouts"][0]["text"]
        layouts.append(json.loads(subprocess.check_output(command, input=text.encode()))["offsets"])
    # Each element of `a` is its own offset.
    a = numpy.arange(24).reshape(4, 6)
    expected = [a[1:, ::2].T, a[1:, ::2].T, a[::-1, 2], a, a[0, 0], a]
    assert layouts == [it.ravel().tolist() for it in expected]


def test_the_cell_magic_reports_and_keeps_the_cells_variables(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    manager, client = start_new_kernel(kernel_name="python3")

    def run(cell):
        outputs = []
        reply = client.execute_interactive(
            cell, output_hook=lambda it: outputs.append(it["content"])
        )
        return reply["content"]["status"], str(outputs)

    try:
        run("import torch, stridewise")
        status, shown = run("%%stridewise\nx = torch.ones(2, 3).T\ny = x.reshape(-1)")
        assert status == "ok" and "y = x.reshape(-1)" in shown and "24 bytes, 1 time" in shown
        assert "widget-view" in shown and "image/svg+xml" in shown and "ipykernel" not in shown
        status, shown = run("%%stridewise\nx.view(y.shape)")
        assert status == "error" and "needs a copy" in shown
    finally:
        manager.shutdown_kernel(now=True)


def test_the_manuals_worked_case():
    """Its cure is proposed, removes the copy, and leaves the logits as they were."""
    source = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/trace.md").read_text())[-1]
    switch = "import os, time\nos.environ['TRANSFORMERS_SDPA_FORCE_GQA'] = '{}'\n"
    before, after = (layout_copies(report(switch.format(it) + source)) for it in (0, 1))
    assert "enable_gqa=True" in before[0]["cure"]
    assert all(it["within"] != before[0]["within"] for it in after)
    timed = """
seconds, logits = {"0": [], "1": []}, {}
for turn in range(30):
    os.environ["TRANSFORMERS_SDPA_FORCE_GQA"] = cured = "01"[turn % 2]
    cache.crop(-8)
    start = time.perf_counter()
    logits[cured] = model(ids[:, -8:], past_key_values=cache).logits
    seconds[cured].append(time.perf_counter() - start)
assert torch.allclose(logits["0"], logits["1"], atol=1e-4)
print(*(sorted(it)[7] for it in seconds.values()))"""
    plain, cured = map(float, python(switch.format(0) + source + timed).split())
    print(f"the median call takes {plain * 1e3:.0f} ms, and {cured * 1e3:.0f} ms with the cure")
    assert cured < plain
