"""Every lesson runs from top to bottom on reduced data, and its results are what its prose says."""

import gzip
import json
import math
import random
import re
import struct
from pathlib import Path

import nbformat
import pytest

from client import ROOT, places
from course import LESSONS, new, run_lesson

# Worked out by hand. Spaces are not counted.
RESULTS = {
    "01": ["fix: using `a` by value moves it", "[2.0, -4.0, 6.0]"],
    "02": ["offset 9 holds 19", "9 and 5", "[1, 4, 2]", "[1, 1, 1]", "height 2.5 becomes 2.5"],
    "03": ["view([12]) needs a copy", "copy its first two columns", "view every second column"],
    "04": ["x[::2] strides [12, 1] canonical", "contiguous: false", "strides [12, 3, 6, 1]"],
    "05": ["(7.0, 45.0)", "[3, 1] with [4] gives [3, 4]", "[(120, [1])]", "[1, 1, 1, 1, 1]"],
    "06": ["(36.0, 12.0, 36.0)", "[3, 1, 2, 0], node 0 gets 1", "1.414"],
    "07": [
        "[10.0, 23.0, -1.0]\n[10.0, 23.0, -1.0]",
        "[1.0, 2.0, 3.0, 2.0, 1.0]",
        "[0.5000, 0.0000, 0.5000]",
    ],
    "08": ["inf as written, 0.1269 from the library", "1.up.weight [32, 16]"],
    "09": ["15 lines: 256 misses", "16 lines: 64 misses", "(0.0, 1.0)"],
    "10": ["tile 8: 1024 misses", "tile 64: 4608 misses"],
    "11": ["thread 1 reads row[0]", "our shader gives 136, and the library's 136"],
    "12": ["stride 1: 4 transactions", "writes out: 32 transactions"],
    "13": [
        "24 slots, and [2, 3] is at 17",
        "128000 slots",
        "[0, 10, 1, 11, 2, 12]",
        "offsets: true",
    ],
    "14": ["eager: 3 allocations", "explicit: 0 allocations", "compiled: 0 allocations"],
    "15": ["[0.0, 5.0, 0.0, 0.0, -4.0, 0.0]", "[1, 8, 5]", "6084 numbers for 784", "9098 weights"],
    "16": ["[0.090, 0.245, 0.665]", "view([3, 4]) needs a copy", "The best way to learn is"],
}


def write_first_pictures(folder):
    for path in Path(places()["data"]).glob("*-ubyte.gz"):
        whole = gzip.decompress(path.read_bytes())
        header, size = (16, 784) if "images" in path.name else (8, 1)
        count = struct.pack(">I", 2000)
        (folder / path.stem).write_bytes(whole[:4] + count + whole[8 : header + 2000 * size])


def write_tiny_gpt2(folder, width=24):
    shapes = {"wte.weight": [257, width], "wpe.weight": [64, width]}
    layers = {"ln_f": [width]}
    for block in range(6):
        for name, shape in {
            "ln_1": [width],
            "ln_2": [width],
            "attn.c_attn": [width, 3 * width],
            "attn.c_proj": [width, width],
            "mlp.c_fc": [width, 4 * width],
            "mlp.c_proj": [4 * width, width],
        }.items():
            layers[f"h.{block}.{name}"] = shape
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    header, numbers, draws = {}, [], random.Random(0)
    for name, shape in shapes.items():
        start = 4 * len(numbers)
        numbers += [draws.gauss(0, 0.1) for _ in range(math.prod(shape))]
        span = [start, 4 * len(numbers)]
        header[f"transformer.{name}"] = {"dtype": "F32", "shape": shape, "data_offsets": span}
    text = json.dumps(header).encode()
    folder.mkdir()
    (folder / "merges.txt").write_text("#version: 0.2\nĠ t\n", encoding="utf-8")
    content = struct.pack("<Q", len(text)) + text + struct.pack(f"<{len(numbers)}f", *numbers)
    (folder / "model.safetensors").write_bytes(content)


@pytest.fixture(scope="module")
def reduced_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_first_pictures(folder)
    write_tiny_gpt2(folder / "distilgpt2")
    (folder / "rt-polarity.neg").write_text("a dull film\nwhat a tedious mess\n" * 50)
    (folder / "rt-polarity.pos").write_text("a funny film\nwarm and wonderful\n" * 50)
    return str(folder)


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_runs_past_its_blank_exercises(name, reduced_data, tmp_path):
    transcript, _ = run_lesson(new(tmp_path) / name, STRIDEWISE_DATA=reduced_data)
    assert transcript.count(": to do.") >= 4
    for result in RESULTS[name[:2]]:
        assert result.replace(" ", "") in transcript.replace(" ", ""), transcript


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_is_a_clean_notebook_whose_pointers_lead_somewhere(name):
    lesson = nbformat.read(ROOT / "lessons" / name, 4)
    nbformat.validate(lesson)
    assert lesson.metadata.kernelspec.name == "stridewise"
    assert not any(cell.get("outputs") for cell in lesson.cells)
    assert re.match(rf"# {int(name[:2])}\. .*\n\n\*\*.*\?\*\*", lesson.cells[0].source)
    prose = "\n".join(cell.source for cell in lesson.cells)
    assert prose.count("**Predict") >= 5
    files = re.findall(r"`([\w/]+\.(?:rs|wgsl))`", prose)
    assert files and all((ROOT / file).is_file() for file in files)
    following = LESSONS[LESSONS.index(name) + 1 :][:1]
    assert re.findall(r"\((\S+\.ipynb)\)", prose) == following
