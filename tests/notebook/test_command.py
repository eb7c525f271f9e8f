"""What `stridewise lab` does to the learner's files, and when it cannot start."""

import socket
import subprocess

import pytest

from client import command
from servers import serving


def test_lab_adds_missing_lessons_and_overwrites_none(tmp_path):
    (tmp_path / "01-tour.ipynb").write_text("my work")
    with serving([command(), "lab", "--course", tmp_path]):
        assert (tmp_path / "01-tour.ipynb").read_text() == "my work"
        assert ":check permute" in (tmp_path / "03-strides-and-views.ipynb").read_text()


@pytest.mark.parametrize("subcommand", ["lab", "viz"])
def test_a_busy_port_is_named(subcommand):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = str(listener.getsockname()[1])
        ran = subprocess.run(
            [command(), subcommand, "--port", port], capture_output=True, text=True
        )
    assert ran.returncode == 1
    assert f"cannot listen on port {port}; choose another with --port" in ran.stderr
