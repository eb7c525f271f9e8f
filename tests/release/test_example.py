"""The example trains as well as the tour does."""

import re
import subprocess

from client import ROOT


def test_the_example_reaches_86_percent():
    example = ["cargo", "run", "--release", "--example", "fashion_mnist"]
    printed = subprocess.check_output(example, cwd=ROOT, text=True)
    assert float(re.fullmatch(r"test accuracy (0\.\d{3})", printed.splitlines()[-1])[1]) >= 0.86
