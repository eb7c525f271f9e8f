"""An epoch of the `fashion_mnist` example, whose path is the argument, beside PyTorch's."""

import gzip
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy
import torch

from client import places

ROUNDS = 3
EPOCHS = 6

Run = tuple[list[float], float]


def read(folder: Path, part: str) -> tuple[torch.Tensor, torch.Tensor]:
    def values(name: str, header_bytes: int) -> torch.Tensor:
        content = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
        return torch.tensor(numpy.frombuffer(content, numpy.uint8, offset=header_bytes))

    return values("images-idx3", 16).view(-1, 784) / 255, values("labels-idx1", 8).long()


def train_pytorch(folder: Path, threads: int, fused: bool) -> Run:
    """The example's work, with batches taken by index: a DataLoader would be far slower."""
    (images, labels), (test_images, test_labels) = read(folder, "train"), read(folder, "t10k")
    torch.set_num_threads(threads)
    torch.manual_seed(0)
    model = torch.nn.Sequential(
        torch.nn.Linear(784, 128), torch.nn.ReLU(), torch.nn.Linear(128, 10)
    )
    optimizer = torch.optim.Adam(model.parameters(), 0.001, fused=fused)
    seconds = []
    for _ in range(EPOCHS):
        start = perf_counter()
        for batch in torch.randperm(len(labels)).split(64):
            scores = model(images.index_select(0, batch))
            loss = torch.nn.functional.cross_entropy(scores, labels.index_select(0, batch))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            loss.item()
        seconds.append(perf_counter() - start)
    return seconds, (model(test_images).argmax(1) == test_labels).float().mean().item()


def train_stridewise(example: str) -> Run:
    printed = subprocess.run([example], capture_output=True, check=True, text=True).stdout
    seconds = [float(time) for time in re.findall(r"in (\S+) s", printed)]
    return seconds, float(printed.split()[-1])


def main() -> None:
    folder = Path(places()["data"])
    runs: dict[str, list[Run]] = defaultdict(list)
    for _ in range(ROUNDS):
        runs["Stridewise"].append(train_stridewise(sys.argv[1]))
        for threads in sorted({1, os.cpu_count() or 1}):
            for fused in (False, True):
                name = f"PyTorch, threads={threads}, fused={fused}"
                runs[name].append(train_pytorch(folder, threads, fused))

    print(f"One epoch; PyTorch {torch.__version__}")
    medians = {name: median(t for times, _ in own for t in times) for name, own in runs.items()}
    for name, seconds in medians.items():
        ratio, accuracy = seconds / medians["Stridewise"], runs[name][0][1]
        print(f"{name:36}{seconds:6.2f} s  {ratio:5.2f} × ours  test accuracy {accuracy:.3f}")


if __name__ == "__main__":
    main()
