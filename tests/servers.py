"""Starts `stridewise lab` or `stridewise viz`, and waits for the address that it prints."""

import re
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(arguments, patience=300, **options):
    """Yields the server's first address, which for JupyterLab has its token."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "log"), "w") as log:
        server = subprocess.Popen(
            [*arguments, "--no-browser", "--port", str(port)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            **options,
        )
        try:
            deadline = time.monotonic() + patience
            pattern = rf"(http://127\.0\.0\.1:{port}/\S*)\s"
            while not (address := re.search(pattern, Path(log.name).read_text())):
                assert server.poll() is None and time.monotonic() < deadline, "no address came"
                time.sleep(0.1)
            yield address[1]
        finally:
            stop(server)
            print(Path(log.name).read_text())


def stop(server):
    if server.poll() is None:
        children = psutil.Process(server.pid).children(recursive=True)
        server.terminate()
        server.wait(30)
        for child in psutil.wait_procs(children, timeout=5)[1]:
            child.kill()
