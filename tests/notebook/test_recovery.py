"""Whatever a cell does, the kernel goes on. However the kernel ends, it leaves nothing behind."""

import os
import signal
import time
from contextlib import suppress

import psutil
import pytest

from client import Kernel

RECURSION = "fn deep(n: u64) -> u64 { std::hint::black_box(deep(n + 1)) + 1 } deep(0)"


@pytest.mark.parametrize(
    "code, cause",
    [
        (RECURSION, "stack overflowed"),
        ("std::process::abort();", "it aborted"),
        ("std::process::exit(3);", "it exited"),
    ],
)
def test_a_crash_names_its_cause_and_what_was_lost(kernel, code, cause):
    kernel.run("let precious = Tensor::ones([2]); fn survivor() -> i32 { 7 }")
    cell = kernel.attempt(code)
    assert cell.reply["ename"] == "Crash"
    assert cause in cell.report and "Not defined now: precious" in cell.report
    assert kernel.run("(Tensor::ones([2]) * survivor()).sum().item()").result == "14.0"


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def spin(kernel):
    """Starts an endless loop, and gives the kernel's processes."""
    kernel.client.execute('println!("spinning"); loop { std::hint::spin_loop(); }')
    while kernel.client.get_iopub_msg(timeout=120)["msg_type"] != "stream":
        pass
    root = psutil.Process(kernel.manager.provisioner.pid)
    return [root, *root.children(recursive=True)]


def wait_until_clear(processes, folder):
    deadline = time.monotonic() + 20
    while not all(map(is_gone, processes)) or list(folder.glob("stridewise-*")):
        assert time.monotonic() < deadline, (processes, list(folder.iterdir()))
        time.sleep(0.1)


@pytest.mark.parametrize("ending", ["shutdown", "SIGTERM", "SIGKILL"])
def test_a_kernel_that_ends_in_an_endless_loop_leaves_nothing(ending, tmp_path):
    with Kernel(TMPDIR=str(tmp_path)) as kernel:
        processes = spin(kernel)
        assert len(processes) > 1 and list(tmp_path.glob("stridewise-*"))
        if ending == "shutdown":
            kernel.client.shutdown()
        else:
            processes[0].send_signal(getattr(signal, ending))
        wait_until_clear(processes, tmp_path)


def test_the_next_kernel_clears_up_after_one_that_died_with_all_its_processes(tmp_path):
    with Kernel(TMPDIR=str(tmp_path)) as kernel:
        processes = spin(kernel)
        for sign in (signal.SIGSTOP, signal.SIGKILL):
            os.killpg(processes[0].pid, sign)
    (abandoned,) = tmp_path.glob("stridewise-*")
    with Kernel(TMPDIR=str(tmp_path)):
        assert not abandoned.exists()


def test_a_temporary_folder_may_have_a_space_in_its_name(tmp_path):
    (tmp_path / "my temp é").mkdir()
    with Kernel(TMPDIR=str(tmp_path / "my temp é")) as kernel:
        assert kernel.run("Tensor::ones([3]).sum().item()").result == "3.0"
