"""Times our GPU backend, beside PyTorch on CUDA if it is there. Clocks wait for the device."""

import argparse
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from cases import Case, data_folder, on_gpu
from kernels import OURS, TRIAL_STEPS, Times, Worker, brief, measure, named

# Waiting for a GPU takes a while itself, so a sample queues work for at least this long.
SHORTEST_SAMPLE_SECONDS = 0.02
# Ours again, with the run-time checks that wgpu puts in a shader.
CHECKED = "checked"


def report(cases: list[Case], results: dict[str, Times]) -> None:
    print(
        "| Work | Stridewise | PyTorch | Ratio | Goal | Our rate | With checks |\n"
        + "|---" * 7
        + "|"
    )
    for case in cases:
        ours, theirs = results[case.name][OURS], results[case.name].get("torch")
        peer = [brief(theirs), f"{theirs / ours:.2f}"] if theirs else ["not measured", ""]
        rate = (
            f"{brief((case.bytes or case.flops) / ours / 1e6)} {'GB' if case.bytes else 'GFLOP'}/s"
        )
        cells = [brief(ours), *peer, str(case.goal or ""), rate, brief(results[case.name][CHECKED])]
        print(f"| `{case.name}` | {' | '.join(cells)} |")
    print("\nTimes are in ms.")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("ours")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_intermixed_args()

    import torch

    adapter = json.loads(subprocess.check_output([options.ours, "describe-gpu"]))
    is_real, has_cuda = not adapter["software"], torch.cuda.is_available()
    peer = torch.cuda.get_device_name() if has_cuda else "no CUDA device"
    print(f"Ours runs on {adapter['name']}. PyTorch has {peer}.\n", file=sys.stderr)
    cases = named(on_gpu(data_folder(options.ours), 8192 if is_real else 512), options.names)

    python = [sys.executable, str(Path(__file__).with_name("python_peers.py"))]
    workers = {OURS: [options.ours, "gpu"], "torch": [*python, "cuda" if has_cuda else "torch"]}
    libraries = {name: [Worker(it, {}, SHORTEST_SAMPLE_SECONDS)] for name, it in workers.items()}
    libraries[CHECKED] = [
        Worker(workers[OURS], {"STRIDEWISE_GPU_CHECKS": "1"}, SHORTEST_SAMPLE_SECONDS)
    ]
    results: dict[str, Times] = {}
    with TemporaryDirectory() as folder:
        for case in cases:
            # Without the hardware, this only checks that the results are PyTorch's.
            steps = case.steps if is_real and has_cuda else min(case.steps, TRIAL_STEPS)
            times = measure(replace(case, steps=steps), libraries, Path(folder))
            if is_real and not has_cuda:
                times = measure(
                    case, {name: libraries[name] for name in (OURS, CHECKED)}, Path(folder)
                )
            results[case.name] = times
    for (worker,) in libraries.values():
        worker.stop()

    if options.json:
        print(json.dumps(results if is_real else {}, indent=2))
    elif is_real:
        report(cases, results)
    else:
        print("Not measured: the adapter is software, and its times say nothing about a GPU.")
        print(f"On small inputs, all {len(cases)} results agree with PyTorch's.")
        costs = {name: times[CHECKED] / times[OURS] for name, times in results.items()}
        print("On this adapter, wgpu's checks multiply our times by:")
        print(", ".join(f"{name} {cost:.2f}" for name, cost in costs.items()))
        print("These are the stepper's costs for each ladder, at a side of 64.\n", flush=True)
        subprocess.run([options.ours, "ladder-costs"], check=True)


if __name__ == "__main__":
    main()
