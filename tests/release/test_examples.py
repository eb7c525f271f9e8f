"""The examples reach the figures that the manual gives for them."""

import json
import os
import re
import subprocess

import pytest

from client import ROOT

CONTINUATIONS = (ROOT / "tests/cases/distilgpt2.jsonl").read_text().splitlines()


def example(name, *arguments):
    command = ["cargo", "run", "--quiet", "--release", "--example", name, "--", *arguments]
    ran = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran


def accuracy(ran):
    return float(re.fullmatch(r"test accuracy (0\.\d{3})", ran.stdout.splitlines()[-1])[1])


@pytest.mark.parametrize(("name", "goal"), [("fashion_mnist", 0.86), ("fashion_cnn", 0.88)])
def test_clothes_are_named(name, goal):
    assert accuracy(example(name)) >= goal


def test_reviews_are_told_apart():
    folder = [os.environ["SENTENCE_POLARITY"]] if "SENTENCE_POLARITY" in os.environ else []
    assert accuracy(example("sentiment", *folder)) >= 0.74


@pytest.mark.parametrize("case", [*map(json.loads, CONTINUATIONS)], ids=lambda case: case["prompt"])
def test_gpt2_goes_on_as_pytorchs_does(case):
    ran = example("gpt2", case["prompt"], str(len(case["new_ids"])))
    assert f"tokens {case['new_ids']}" in ran.stderr
    assert ran.stdout == case["text"] + "\n"


def test_only_the_eager_level_allocates():
    rows = [line.split() for line in example("three_levels").stdout.splitlines()[-3:]]
    made = {name: float(allocations) for name, allocations, _ in rows}
    assert made["eager"] >= 1 and made["explicit"] == made["compiled"] == 0


def test_a_search_between_compiled_pieces_finds_the_line():
    printed = example("line_search").stdout
    assert "too long" in printed and printed.endswith("weights [2.000, -1.000, 0.500]\n")
