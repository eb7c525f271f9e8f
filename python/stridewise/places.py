"""Which line is running: the user's own, and within that call the line of a library's."""

from __future__ import annotations

import enum
import linecache
import os
import sys
import sysconfig
from types import FrameType
from typing import Any, Optional

Line = tuple[str, int]
Site = tuple[Optional[Line], Optional[Line]]
NOWHERE: Site = (None, None)

# Like PyTorch, these are tensor ops to their callers, so their lines explain nothing.
OP_PACKAGES = {"einops", "opt_einsum"}
HERE = os.path.dirname(__file__)
STANDARD_LIBRARY = sysconfig.get_path("stdlib")


class Author(enum.Enum):
    USER = enum.auto()
    LIBRARY = enum.auto()
    PLUMBING = enum.auto()
    AUTOGRAD = enum.auto()


USER, LIBRARY, PLUMBING, AUTOGRAD = Author


def author_of(file: str) -> Author:
    parts = file.replace("\\", "/").split("/")
    if parts[-3:] == ["torch", "autograd", "graph.py"]:
        return AUTOGRAD
    if os.path.dirname(file) == HERE or file.startswith(("<frozen", "<eval_with_key>")):
        return PLUMBING
    if file.startswith(sys.modules["torch"].__path__[0] + os.sep):
        return PLUMBING
    for folder, package in zip(parts, parts[1:]):
        if folder in ("site-packages", "dist-packages"):
            return PLUMBING if package in OP_PACKAGES else LIBRARY
    return PLUMBING if file.startswith(STANDARD_LIBRARY + os.sep) else USER


class Authors(dict[str, Author]):
    """Each op looks up dozens of frames, and this is quicker than any cached call."""

    def __missing__(self, file: str) -> Author:
        return self.setdefault(file, author_of(file))


authors = Authors()


def site_of(frame: FrameType | None, is_backward: bool) -> Site:
    """In the backward pass, only code that autograd has called counts, such as a hook."""
    within = None
    while frame is not None:
        file = frame.f_code.co_filename
        author = authors[file]
        if author is USER:
            return (file, frame.f_lineno), within
        if author is LIBRARY and within is None:
            within = (file, frame.f_lineno)
        elif author is AUTOGRAD and is_backward:
            break
        frame = frame.f_back
    return None, within


def describe(line: Line | None) -> dict[str, Any] | None:
    if line is None:
        return None
    file, number = line
    text = linecache.getline(file, number or 0).strip()
    # A notebook keeps each cell under the name of a temporary file.
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    cell = shell and shell.compile.format_code_name(file)
    return {"file": " ".join(cell) if cell else file, "line": number or 0, "text": text}
