"""`stridewise trace` and the Python package, as far as they go without PyTorch.

A stored record stands in for a run. `cargo xtask peer-check` has the tests that record one.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import nbformat
import pytest
from playwright.sync_api import expect

from client import ROOT, command
from course import stridewise
from pages import is_live
from servers import serving
from wheels import Packer

RECORD = ROOT / "kernel/watch/tests/record.json"
on_unix = pytest.mark.skipif(os.name == "nt", reason="knows where Unix keeps its programs")


@pytest.fixture
def trace(tmp_path):
    """Runs `trace` with a Python that only hands in the stored record, and ends with a status."""

    def trace(*options, ends_with=0, status=0):
        python, script = tmp_path / "python", tmp_path / "<img src=x onerror=alert(2)>.py"
        python.write_text(f'#!/bin/sh\necho own output\ncp "{RECORD}" "$4"\nexit {ends_with}\n')
        python.chmod(0o755)
        script.touch()
        return stridewise("trace", "--python", python, *options, script, status=status)

    return trace


@on_unix
def test_output_status_and_budget(trace):
    assert trace().stdout.startswith("own output\n")
    ran = trace("--json", ends_with=3, status=3)
    copied = json.loads(ran.stdout)["bytes"]
    assert ran.stderr == "own output\n"
    trace("--budget", str(copied))
    assert "the budget is" in trace("--budget", str(copied - 1), status=1).stderr
    trace("--budget", "1KiB", ends_with=3, status=3)


def test_a_missing_python_or_pytorch_or_script_is_named(tmp_path):
    script = tmp_path / "train.py"
    script.write_text("open('ran', 'w')")

    def refusal(*words):
        return stridewise("trace", *words, cwd=tmp_path, status=1).stderr

    assert "--python" in refusal("--python", tmp_path / "none", script)
    assert "pip install torch" in refusal("--python", sys.executable, script)
    assert "there is no file" in refusal("trian.py")
    assert "no .html file" in refusal("--html", script, script)
    assert [it.name for it in tmp_path.iterdir()] == ["train.py"]


@on_unix
def test_the_page_stands_alone_and_users_text_stays_text(trace, page, tmp_path):
    requests, dialogs = [], []
    page.on("request", lambda request: requests.append(request.url[:5]))
    page.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
    trace("--html", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("h1")).to_have_text("Copies in <img src=x onerror=alert(2)>.py")
    expect(page.get_by_text("</script><img src=x onerror=alert(1)>").first).to_be_visible()
    figure = page.locator(".stridewise-figure")
    open_a_copy(page, figure, is_live(figure))
    assert not dialogs and set(requests) <= {"file:", "data:"} and page.locator("img").count() == 1


def open_a_copy(page, figure, frame):
    """Finds the row of the reshape by pointing, and clicks it."""
    box, readout = figure.bounding_box(), frame.locator("#readout")
    for y in range(60, int(box["height"]), 15):
        page.mouse.move(box["x"] + 200, box["y"] + y)
        page.wait_for_timeout(100)
        if "reshape copies (layout)" in readout.text_content():
            break
    expect(readout).to_contain_text("32 ≠ 4 × 1")
    page.mouse.down(), page.mouse.up()
    expect(readout).not_to_contain_text("copies (layout)")


@on_unix
def test_a_python_notebook_has_live_figures_from_the_wheel(page, tmp_path):
    contents, prefix = tmp_path / "contents", tmp_path / "env"
    stridewise("viz", "--export", contents / "visualizer")
    for file in [command(), *ROOT.glob("LICENSE-*")]:
        shutil.copy(file, contents)
    Packer("0.1.0", contents, tmp_path).pack_command()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    python = prefix / "bin/python"
    install = [
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "-q",
        "--no-deps",
        *tmp_path.glob("*.whl"),
    ]
    subprocess.run([sys.executable, *install], check=True)
    # Jupyter, anywidget and NumPy are borrowed from these tests.
    (packages,) = prefix.glob("lib/*/site-packages")
    (packages / "tests.pth").write_text(sysconfig.get_path("purelib"))

    # The kernel has no Rust, no cache, and the environment is not on its PATH.
    spec = tmp_path / "jupyter/kernels/own"
    spec.mkdir(parents=True)
    bare = [shutil.which("env"), "-i", f"HOME={tmp_path}", "PATH=/usr/bin:/bin", str(python)]
    argv = [*bare, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (spec / "kernel.json").write_text(json.dumps({"argv": argv, "display_name": "Own"}))
    sources = [
        "import numpy, stridewise\nstridewise.show(numpy.zeros((3, 4), 'f4').T[::-1])",
        f"stridewise.Figure('record', open('{RECORD}').read())",
        "with stridewise.watch(): pass",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    notebook.metadata.kernelspec = {"name": "own", "display_name": "Own"}
    nbformat.write(notebook, tmp_path / "own.ipynb")

    lab = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--allow-root",
        "--ip=127.0.0.1",
        tmp_path / "own.ipynb",
    ]
    folders = {f"JUPYTERLAB_{it}_DIR": str(tmp_path / it) for it in ["SETTINGS", "WORKSPACES"]}
    settings = os.environ | folders | {"JUPYTER_PATH": str(tmp_path / "jupyter")}
    page.set_viewport_size({"width": 1200, "height": 2200})
    with serving(lab, env=settings, cwd=tmp_path) as address:
        page.goto(address.replace("/lab?", "/lab/tree/own.ipynb?"))
        expect(page.get_by_text("Own | Idle")).to_be_visible(timeout=60_000)
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator('[data-command="runmenu:run-all"]').click()
        array, timeline = (page.locator(".stridewise-figure").nth(it) for it in range(2))
        expect(is_live(array).locator("#readout")).to_contain_text("is at", timeout=60_000)
        open_a_copy(page, timeline, is_live(timeline))
        expect(page.get_by_text("watch() needs PyTorch").last).to_be_visible()
        page.screenshot(path=tmp_path / "notebook.png")
        page.get_by_role("menuitem", name="File", exact=True).click()
        page.locator('.lm-Menu [data-command="docmanager:save"]').click()
        expect(page.get_by_text("Saving completed")).to_be_visible(timeout=60_000)
    saved = (tmp_path / "own.ipynb").read_text()
    assert saved.count('"image/svg+xml"') == 2 and len(saved) < 200_000
