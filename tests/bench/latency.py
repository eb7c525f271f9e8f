"""How long a learner waits: for a new kernel's first result, and for an ordinary cell."""

from statistics import median
from time import perf_counter

from client import Kernel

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


def main() -> None:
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
    main()
