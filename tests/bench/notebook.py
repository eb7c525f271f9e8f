"""How long a learner waits: for a new kernel's first result, an ordinary cell, and an epoch.

The argument is the `fashion_mnist` example.
"""

import re
import subprocess
import sys
from statistics import median
from time import perf_counter

from client import ROOT, Kernel

STARTS = 5
FIRST_CELL = "let x = Tensor::arange(12).view([3, 4]); x.t()"
CELLS = {
    "an expression": "(&x * {n}).sum()",
    "a new variable": "let y{n} = x.t().reshape([-1]) + {n};",
    "a figure": "(&x + {n}).animate().permute([1, 0]).show();",
    "a training loop": """
        let model = Sequential::new().then(Linear::new(2, 8)).then(Relu).then(Linear::new(8, 2));
        let mut optimizer = Adam::new(model.parameters(), 0.05);
        for (inputs, labels) in Pattern::Xor.sample(100, {n}).batches(10) {
            optimizer.zero_grad();
            cross_entropy(&model.forward(&inputs), &labels).backward();
            optimizer.step();
        }""",
}


def compare_epochs(example: str) -> None:
    """The body of the example's `main` runs as a cell, in turns with the program itself."""
    source = (ROOT / "kernel/stridewise/examples/fashion_mnist.rs").read_text()
    body = re.findall(r"fn main.*?\n(.*)Ok\(\(\)\)", source, re.DOTALL)[0]
    printed = {"the program": "", "a notebook": ""}
    with Kernel() as kernel:
        kernel.run(source.split("fn main")[0].split("\n", 1)[1])
        for _ in range(STARTS):
            printed["the program"] += subprocess.check_output([example], text=True)
            printed["a notebook"] += kernel.run(f"{{ {body} }}").printed
    for name, text in printed.items():
        seconds = median(map(float, re.findall(r"in (\S+) s", text)))
        print(f"{'an epoch in ' + name:24}{seconds:7.3f} s")


def time_cells() -> None:
    seconds: dict[str, list[float]] = {name: [] for name in ["start to first result", *CELLS]}
    for _ in range(STARTS):
        start = perf_counter()
        with Kernel() as kernel:
            kernel.run(FIRST_CELL)
            seconds["start to first result"].append(perf_counter() - start)
            for number in range(3):
                for name, code in CELLS.items():
                    start = perf_counter()
                    kernel.run(code.replace("{n}", str(number)))
                    seconds[name].append(perf_counter() - start)
    for name, times in seconds.items():
        print(f"{name:24}{median(times):6.2f} s  ({min(times):.2f} to {max(times):.2f})")


if __name__ == "__main__":
    time_cells()
    compare_epochs(sys.argv[1])
