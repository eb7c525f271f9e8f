"""See what PyTorch, NumPy and JAX do with memory: every copy, its line, its cause and its cure.

    with stridewise.watch() as w:
        model(x)
    w                       # the report, and in a notebook a live figure
    stridewise.show(x.T)    # one array's layout

This package only records. The `stridewise` command, which comes with it, explains and draws.
"""

from __future__ import annotations

import contextlib
import sys
from typing import Any

from .arrays import describe
from .display import Figure

__all__ = ["Figure", "Watch", "show", "watch"]


class Watch:
    """The copies that PyTorch makes within a `with` block."""

    def __init__(self) -> None:
        self._recording = contextlib.ExitStack()
        self._figure: Figure | None = None

    def __enter__(self) -> Watch:
        try:
            import torch  # noqa: F401
        except ModuleNotFoundError as error:
            advice = f"watch() needs PyTorch: {sys.executable} -m pip install torch"
            raise ModuleNotFoundError(advice) from error
        from . import hooks, log

        self._log = log.Log()
        self._recording.enter_context(hooks.recording(self._log))
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self._recording.close()
        self._log.sharing.finish()
        self._figure = Figure("record", self._log.to_json(error))
        del self._log

    @property
    def figure(self) -> Figure:
        """The source beside a timeline of storages."""
        if self._figure is None:
            raise RuntimeError("there is no report until the `with` block has ended")
        return self._figure

    @property
    def report(self) -> dict[str, Any]:
        """What `stridewise trace --json` prints."""
        return dict(self.figure.answer["report"])

    @property
    def copies(self) -> list[dict[str, Any]]:
        """Each line's copies, the largest first."""
        return list(self.report["copies"])

    def __repr__(self) -> str:
        return repr(self._figure) if self._figure else "<stridewise.Watch, which has not ended>"

    def _ipython_display_(self) -> None:
        from IPython.display import display

        print(self)
        if self._figure and self._figure.answer["link"]:
            display(self._figure)


def watch() -> Watch:
    """Records PyTorch's ops within a `with` block. No element's value is kept."""
    return Watch()


def show(array: Any, *, values: bool = False) -> Figure:
    """The layout of a PyTorch, NumPy or JAX array. Its values are drawn only if you ask."""
    return Figure("array", describe(array, values))


def load_ipython_extension(shell: Any) -> None:
    """Adds `%%stridewise`, which watches a cell. Importing the package does this."""
    from IPython.display import display

    def stridewise(_line: str, cell: str) -> None:
        """Runs the cell, and reports each copy that PyTorch makes in it."""
        watched = watch().__enter__()
        # The magic's own line keeps the numbers of the others right.
        error = shell.run_cell(f"# %%stridewise\n{cell}").error_in_exec
        watched.__exit__(None, error, None)
        display(watched)
        if error is not None:
            # The traceback has been shown. This stops "Run all", as the cell alone would.
            raise Stopped

    shell.register_magic_function(stridewise, "cell")


class Stopped(Exception):
    def _render_traceback_(self) -> list[str]:
        return []


if (_ipython := sys.modules.get("IPython")) and (_shell := _ipython.get_ipython()):
    load_ipython_extension(_shell)
