"""Times each case in every library, in turns, after checking that they agree."""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from time import sleep
from typing import Any

import numpy
from safetensors.numpy import save_file

from cases import Case, data_folder, goals, of_transformers, other_sizes

OURS = "stridewise"
PEERS = ["torch", "numpy", "candle", "ndarray"]
ROUNDS = 5
# Long enough for the last library's threads to stop spinning.
REST_SECONDS = 0.15
# Training is checked, and its best settings are found, over this many steps.
TRIAL_STEPS = 30
# A library that is this much slower than another peer on a long case is timed only once.
HOPELESS = 3

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "MKL", "OPENBLAS", "RAYON", "MATMUL")}
# Without these, glibc hands each large result back to the system, and the next pays for new pages.
KEEP_MEMORY = {
    "GLIBC_TUNABLES": "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=4000000000"
    ":glibc.malloc.hugetlb=1"
}
PEER_SETTINGS = [{}, KEEP_MEMORY, KEEP_MEMORY | ONE_THREAD]

Times = dict[str, float]


@dataclass
class Worker:
    command: list[str]
    settings: dict[str, str]
    # A sample repeats its work for so many seconds, so that the clock's own cost is lost in it.
    shortest: float = 1e-4
    process: subprocess.Popen[str] | None = None

    def ask(self, **request: Any) -> list[float] | None:
        self.process = self.process or subprocess.Popen(
            self.command,
            env=os.environ | self.settings,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.process.stdin and self.process.stdout
        request = {"output": "", "shortest": self.shortest} | request
        print(json.dumps(request), file=self.process.stdin, flush=True)
        times: list[float] | None = json.loads(self.process.stdout.readline())
        sleep(REST_SECONDS if times else 0)
        return times

    def stop(self) -> None:
        if self.process:
            self.process.communicate()
        self.process = None


def measure(case: Case, libraries: dict[str, list[Worker]], folder: Path) -> Times:
    inputs, output = folder / "inputs", folder / "output"
    save_file(arrays := case.make(), inputs)
    request = {"op": case.op, "inputs": str(inputs)}

    best: dict[str, tuple[float, Worker]] = {}
    expected = None
    for library, workers in libraries.items():
        for worker in workers:
            trial = {"steps": TRIAL_STEPS, "output": str(output), "samples": 3, "seconds": 0.05}
            if not (times := worker.ask(**request, **trial)):
                break
            result = case.digest(arrays, numpy.fromfile(output, "float32"))
            expected = result if expected is None else expected
            if not agrees(result, expected):
                # PyTorch goes first among the peers, so past it there are two against one.
                if "torch" not in best:
                    sys.exit(f"{case.name} in {library} differs from ours")
                print(f"{case.name} in {library} differs from PyTorch: not timed", file=sys.stderr)
                break
            if library not in best or median(times) < best[library][0]:
                best[library] = (median(times), worker)

    to_beat = min((time for library, (time, _) in best.items() if library != OURS), default=0)
    samples: dict[str, list[float]] = defaultdict(list)
    for turn in range(ROUNDS):
        for library, (time, worker) in best.items():
            if turn == 0 or library == OURS or time < HOPELESS * to_beat:
                timing = {"steps": case.steps, "samples": 1 if case.steps else 5, "seconds": 0.15}
                samples[library].append(median(worker.ask(**request, **timing) or []))
    return {library: median(times) for library, times in samples.items()}


def agrees(result: Any, expected: Any) -> bool:
    scale = numpy.abs(expected) + numpy.abs(expected).mean()
    return bool(result.shape == expected.shape and (abs(result - expected) <= 2e-3 * scale).all())


def limit(ours: Worker, op: str, folder: Path) -> float:
    """Bytes or operations in a second, at the best of several tries."""
    inputs, output = folder / "inputs", folder / "output"
    save_file({"a": numpy.zeros(1, "float32")}, inputs)
    times = ours.ask(op=op, inputs=str(inputs), output=str(output), samples=5, seconds=1)
    return float(numpy.fromfile(output, "float32")[0]) / min(times or []) * 1e3


def report(cases: list[Case], results: dict[str, Times], bandwidth: float, peak: float) -> None:
    print(
        "| Work | Stridewise | PyTorch | NumPy | candle | ndarray | Ratio | Goal | Of the limit |"
    )
    print("|---" * 9 + "|")
    ratios = []
    for case in cases:
        times = results[case.name]
        cells = [brief(times[name]) if name in times else "" for name in [OURS, *PEERS]]
        ratios.append(min(times.get(peer, numpy.inf) for peer in PEERS) / times[OURS])
        share = (case.bytes / bandwidth + case.flops / peak) / times[OURS] * 1e3
        cells += [f"{ratios[-1]:.2f}", str(case.goal or ""), f"{share:.0%}"]
        print(f"| `{case.name}` | {' | '.join(cells)} |")
    print(f"\nTimes are in ms. The geometric mean of the ratios is {geometric_mean(ratios):.2f}.\n")


def brief(milliseconds: float) -> str:
    return f"{float(f'{milliseconds:.3g}'):g}"


def named(cases: list[Case], names: list[str]) -> list[Case]:
    known = dict.fromkeys(part for case in cases for part in case.name.split("/"))
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"there is no benchmark {unknown[0]}; choose from {', '.join(known)}")
    return [case for case in cases if not names or {*case.name.split("/")} & {*names}]


def main() -> None:
    parser = argparse.ArgumentParser()
    for path in ("ours", "peers"):
        parser.add_argument(path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--other-sizes", action="store_true")
    options = parser.parse_intermixed_args()

    tables = (
        [other_sizes()]
        if options.other_sizes
        else [goals(data_folder(options.ours)), of_transformers()]
    )
    cases = named([case for table in tables for case in table], options.names)

    python = [sys.executable, str(Path(__file__).with_name("python_peers.py"))]
    libraries = {OURS: [Worker([options.ours], {})]}
    for peer in PEERS:
        program = python if peer in ("torch", "numpy") else [options.peers]
        libraries[peer] = [Worker([*program, peer], settings) for settings in PEER_SETTINGS]

    with TemporaryDirectory() as name:
        folder, results = Path(name), {}
        limits = [
            limit(libraries[OURS][0], op, folder) for op in ("copy_limit", "arithmetic_limit")
        ]
        for case in cases:
            results[case.name] = measure(case, libraries, folder)
            print(case.name, {k: brief(v) for k, v in results[case.name].items()}, file=sys.stderr)
            # Thirteen processes that each keep their memory would not fit in it.
            if (folder / "inputs").stat().st_size > 1 << 27 or case is cases[-1]:
                for worker in (worker for workers in libraries.values() for worker in workers):
                    worker.stop()
    if options.json:
        print(json.dumps(results, indent=2))
        return
    print(
        f"Limits: {limits[0] / 1e9:.0f} GB/s copying 16 MiB, and {limits[1] / 1e9:.0f} GFLOP/s.\n"
    )
    for table in tables:
        if timed := [case for case in table if case.name in results]:
            report(timed, results, *limits)


if __name__ == "__main__":
    main()
