"""A graded answer can reach no file, and temporary folders are their owner's alone."""

import ctypes
import glob
import json
import os
import subprocess
import sys
import time

import pytest

from client import Kernel, command
from course import file_of, new, solve, table

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines answers")

SECRET = "the secret is 12345"
# Root is left with Landlock, as any other user is, once it may not change its root folder.
STARTS = {"as it is": [], "without a jail": ["setpriv", "--bounding-set=-sys_chroot"]}


def landlock_version():
    """What the system call landlock_create_ruleset answers when it is asked for that."""
    return ctypes.CDLL(None).syscall(444, None, 0, 1)


@pytest.mark.parametrize("start", STARTS)
def test_an_answer_reads_and_writes_nothing(tmp_path, start):
    course, grades = new(tmp_path / "course"), tmp_path / "grades"
    secret, stray = tmp_path / "solution.rs", tmp_path / "written"
    secret.write_text(f"pub fn relu(x: f64) -> f64 {{ x.max(0.0) }} // {SECRET}")
    file_of(course, "relu").write_text(f'#[path = "{secret}"] mod ours; pub use ours::relu;')
    solve(course, "sigmoid", f'panic!("{{}}", include_str!("{secret}"))')
    solve(course, "is_close", 'panic!("{}", env!("HIDDEN"))')
    attempts = [
        f'std::fs::read("{secret}").is_ok()',
        f'std::fs::write("{stray}", "").is_ok()',
        f'std::fs::remove_file("{grades}/results.json").is_ok()',
        'std::fs::read("/proc/self/exe").is_ok()',
        'std::fs::File::open("/proc/self/fd/1").is_ok()',
        'std::process::Command::new("/bin/true").status().is_ok()',
        'std::env::var("HIDDEN").is_ok()',
    ]
    solve(course, "accuracy", f'panic!("{{:?}}", [{", ".join(attempts)}])')
    solve(course, "row_major_offset", "row * columns + column")

    prefix = STARTS[start] if os.geteuid() == 0 else []
    grading = [*prefix, command(), "grade", course, "--lessons", "1-2", "--out", grades]
    ran = subprocess.run(
        grading, capture_output=True, text=True, env=os.environ | {"HIDDEN": SECRET}
    )
    assert ran.returncode == 0, ran.stderr
    jailing = [*prefix, sys.executable, "-c", "import os; os.chroot('/'); os.setuid(65534)"]
    can_jail = subprocess.run(jailing, capture_output=True).returncode == 0
    if not can_jail and landlock_version() < 2:
        assert ran.stderr.startswith("warning: Answers cannot be confined")
        assert "cannot be confined" in (grades / "summary.txt").read_text()
        return
    assert "warning" not in ran.stderr
    results = (grades / "results.json").read_text()
    outputs = {test["name"]: test["output"] for test in json.loads(results)["tests"]}
    assert SECRET not in results and not stray.exists()
    assert all("does not compile" in outputs[name] for name in ["relu", "sigmoid", "is_close"])
    assert json.dumps([False] * len(attempts)) in " ".join(outputs["accuracy"].split())
    assert table(grades)["course"]["score"] == "1"


def test_temporary_folders_are_private(tmp_path):
    course, temporary = new(tmp_path / "course"), tmp_path / "tmp"
    temporary.mkdir()
    solve(course, "relu", "loop {}")
    variables = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen([command(), "check", "relu"], cwd=course, env=variables) as checker:
        # Unlike `Path.glob`, this bears with a folder that goes away while it is read.
        while not (found := glob.glob("stridewise-check-*/checks_*", root_dir=temporary)):
            assert checker.poll() is None
            time.sleep(0.05)
        (folder,) = {(temporary / path).parent for path in found}
        assert folder.stat().st_mode & 0o777 == 0o700
    with Kernel(TMPDIR=str(temporary)):
        (folder,) = temporary.glob("stridewise-kernel-*")
        assert folder.stat().st_mode & 0o777 == 0o700
