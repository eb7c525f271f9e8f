"""Has the `stridewise` command explain and draw, and hands the result to a notebook."""

from __future__ import annotations

import functools
import importlib.metadata
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any


@functools.cache
def command() -> str:
    """The wheel's own, whether or not its environment is on the PATH."""
    if chosen := os.environ.get("STRIDEWISE_COMMAND"):
        return chosen
    for package in importlib.metadata.distributions(name="stridewise"):
        for file in package.files or []:
            if file.name in ("stridewise", "stridewise.exe"):
                return str(file.locate())
    if found := shutil.which("stridewise"):
        return found
    raise FileNotFoundError("the stridewise command is missing: pip install stridewise")


def ask(what: str, text: str = "") -> str:
    ran = subprocess.run([command(), "for-python", what], input=text.encode(), capture_output=True)
    if ran.returncode:
        raise ValueError(ran.stderr.decode(errors="replace").removeprefix("error: ").strip())
    return ran.stdout.decode()


@functools.cache
def widget_class() -> Any:
    import anywidget
    import traitlets

    class FigureWidget(anywidget.AnyWidget):
        _esm = ask("script") + Path(__file__).with_name("widget.js").read_text("utf-8")
        answer = traitlets.Dict().tag(sync=True)

        def __init__(self, answer: dict[str, Any]) -> None:
            super().__init__(answer=answer)
            # The visualizer is megabytes, so a page asks for it once, and no notebook stores it.
            self.on_msg(lambda *_: self.send({}, [ask("page").encode()]))

    return FigureWidget


class Figure:
    """Live in a notebook, an SVG where scripts do not run, and words at a prompt."""

    def __init__(self, kind: str, description: str) -> None:
        self.answer: dict[str, Any] = json.loads(ask(kind, description))

    @property
    def svg(self) -> str:
        """A still picture."""
        return str(self.answer["svg"])

    def __repr__(self) -> str:
        return str(self.answer["text"])

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        bundle: dict[str, Any] = {"text/plain": repr(self)}
        if self.answer["link"]:
            widget = widget_class()({it: self.answer[it] for it in ("link", "svg", "summary")})
            view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
            bundle |= {"image/svg+xml": self.svg, "application/vnd.jupyter.widget-view+json": view}
        return bundle
