"""What `stridewise trace` starts: runs a script as Python would, and then writes the record.

Its arguments are the file for the record, and then the script and the script's own.
"""

from __future__ import annotations

import atexit
import builtins
import contextlib
import importlib.machinery
import importlib.util
import linecache
import os
import sys
import types
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .places import HERE

if TYPE_CHECKING:
    from .log import Log


class Tracer:
    """Begins when the script imports PyTorch, which reads variables that the script may set."""

    def __init__(self, record: Path) -> None:
        self.record, self.process = record, os.getpid()
        self.log: Log | None = None
        self.error: BaseException | None = None
        self.recording = contextlib.ExitStack()

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name) if name == "torch" else None
        if spec is not None:
            loader: Any = spec.loader
            load = loader.exec_module

            def load_and_begin(module: types.ModuleType) -> None:
                load(module)
                self.begin()

            loader.exec_module = load_and_begin
        return spec

    def begin(self) -> None:
        from . import hooks, log

        self.log = log.Log()
        self.recording.enter_context(hooks.recording(self.log))
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=lambda: hooks.switch(False))

    def finish(self) -> None:
        self.recording.close()
        if os.getpid() == self.process:
            if self.log:
                self.log.sharing.finish()
            self.record.write_text(self.log.to_json(self.error) if self.log else "", "utf-8")


def without_our_frames(traceback: types.TracebackType | None) -> types.TracebackType | None:
    kept = None
    entries = []
    while traceback is not None:
        entries.append(traceback)
        traceback = traceback.tb_next
    for entry in reversed(entries):
        if os.path.dirname(entry.tb_frame.f_code.co_filename) != HERE:
            kept = types.TracebackType(kept, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return kept


def main() -> None:
    record, script = Path(sys.argv[1]), sys.argv[2]
    del sys.argv[:2]
    module = types.ModuleType("__main__")
    if script == "-":
        file, source, sys.path[0] = "<stdin>", sys.stdin.buffer.read(), ""
        with contextlib.suppress(SyntaxError, UnicodeError):
            lines = importlib.util.decode_source(source).splitlines(keepends=True)
            linecache.cache[file] = (len(source), None, lines, file)
    else:
        file, source = os.path.abspath(script), Path(script).read_bytes()
        sys.path[0] = os.path.dirname(os.path.realpath(script))
    if importlib.util.find_spec("torch") is None:
        record.write_text("no torch")
        sys.exit(1)
    vars(module).update(__file__=file, __builtins__=builtins)
    sys.modules["__main__"] = module

    tracer = Tracer(record)
    sys.meta_path.insert(0, tracer)
    # By then, the script's threads have ended.
    atexit.register(tracer.finish)
    try:
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    except (Exception, KeyboardInterrupt) as error:
        tracer.error = error.with_traceback(without_our_frames(error.__traceback__))
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(130 if isinstance(error, KeyboardInterrupt) else 1)
