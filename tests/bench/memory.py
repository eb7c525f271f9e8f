"""Peak resident memory of a whole training program, ours beside PyTorch's. It needs Unix.

The arguments are our worker and the two Fashion-MNIST examples. A child's peak starts from its
parent's, so the parent imports nothing large.
"""

import gzip
import os
import subprocess
import sys
from pathlib import Path
from typing import Any


def peak_mebibytes(*command: str) -> float:
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def train_pytorch(example: str, folder: Path) -> None:
    """One epoch of the example's work, with batches taken by index and no spare copy."""
    import torch
    from torch import nn

    def values(name: str, header_bytes: int) -> Any:
        path = next(folder.glob(f"{name}?idx*"))
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        return torch.frombuffer(bytearray(content), dtype=torch.uint8, offset=header_bytes)

    def block(channels: int, filters: int) -> Any:
        return nn.Sequential(nn.Conv2d(channels, filters, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2))

    images, test_images = (
        values(f"{part}-images", 16).view(-1, 1, 28, 28).float().div_(255)
        for part in ("train", "t10k")
    )
    labels = values("train-labels", 8).long()
    if "cnn" in example:
        model = nn.Sequential(block(1, 8), block(8, 16), nn.Flatten(), nn.Linear(784, 10))
    else:
        model = nn.Sequential(nn.Flatten(), nn.Linear(784, 128), nn.ReLU(), nn.Linear(128, 10))
    optimizer = torch.optim.Adam(model.parameters(), 0.001, fused=True)
    for batch in torch.randperm(len(labels)).split(64):
        loss = nn.functional.cross_entropy(model(images[batch]), labels[batch])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    with torch.no_grad():
        for part in test_images.split(500):
            model(part)


def main() -> None:
    if sys.argv[1] == "--pytorch":
        return train_pytorch(sys.argv[2], Path(sys.argv[3]))
    folder = subprocess.check_output([sys.argv[1], "locate-data"], text=True).strip()
    print(f"import torch alone: {peak_mebibytes(sys.executable, '-c', 'import torch'):.0f} MiB")
    for example in sys.argv[2:]:
        name, ours = Path(example).stem, peak_mebibytes(example)
        theirs = peak_mebibytes(sys.executable, __file__, "--pytorch", name, folder)
        print(f"{name}: {ours:.0f} MiB, and {theirs:.0f} MiB in PyTorch: {ours / theirs:.2f} of it")


if __name__ == "__main__":
    main()
