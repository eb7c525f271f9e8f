"""Listens in on PyTorch's dispatcher, at two of its keys that are otherwise idle.

The outer key lies above autograd, so it sees `reshape` and `softmax` as their caller wrote them.
It is switched off within an op. The inner key stays on, and sees each `copy_` that a kernel makes,
as the profiler does. A `TorchDispatchMode` would miss those, and would change which kernels run.
"""

from __future__ import annotations

import array
import bisect
import contextlib
import functools
import sys
import threading
from collections.abc import Callable, Iterator
from time import perf_counter_ns
from typing import Any, Optional

import torch

from .log import Log
from .places import NOWHERE, Site, site_of
from .steps import Clock, Copy, Step, numbers, place, place_all

Kernel = Callable[..., Any]
# What ops are tallied by: the line, the name, and in the backward pass the node.
Key = tuple[Site, str, Optional[str]]

OUTER_NAME, INNER_NAME = "TESTING_ONLY_GenericMode", "DeferredInit"
OUTER, INNER = map(torch._C._dispatch_key_parse, (OUTER_NAME, INNER_NAME))
BELOW_OUTER, BELOW_INNER = map(torch._C._dispatch_keyset_full_after, (OUTER, INNER))
include = torch._C._dispatch_tls_set_dispatch_key_included
exclude = torch._C._dispatch_tls_set_dispatch_key_excluded
is_included = torch._C._dispatch_tls_is_dispatch_key_included
is_excluded = torch._C._dispatch_tls_is_dispatch_key_excluded
running_node = torch._C._current_autograd_node
nodes_made = torch._C._autograd._get_sequence_nr

NUMBERS = {bool, int, float, complex}
SETTING_TYPES = {"int", "List[int]"}
# Integers that are values, or that a tensor's own dtype and layout say already.
NO_SETTINGS = {"low", "high", "from", "to", "dtype", "layout"}
# They change no layout. Their results may become subclasses, which one that Python has seen cannot.
UNWATCHED = {"aten::detach", "aten::detach_", "aten::alias"}
# These depend on strides, but may never reach the dispatcher. A cure must know of them.
SILENT_METHODS = ["contiguous", "is_contiguous", "data_ptr", "numpy"]
MOST_FORWARD_LINES = 1 << 16

logs: list[Log] = []


class ForwardLines:
    """Where each of the latest autograd nodes was made. A thread numbers its nodes in order."""

    def __init__(self) -> None:
        self.ends, self.sites = array.array("Q", [nodes_made()]), [NOWHERE]
        self.known: dict[Site, Site] = {}

    def note(self, site: Site) -> None:
        if (made := nodes_made()) != self.ends[-1]:
            if len(self.ends) == MOST_FORWARD_LINES:
                del self.ends[: MOST_FORWARD_LINES // 2], self.sites[: MOST_FORWARD_LINES // 2]
                self.sites[0] = NOWHERE
            self.ends.append(made)
            self.sites.append(self.known.setdefault(site, site))

    def find(self, node: int) -> Site:
        at = bisect.bisect_right(self.ends, node)
        return self.sites[at] if at < len(self.sites) else NOWHERE


class Thread(threading.local):
    # An autograd thread of a GPU has made no nodes, and uses the lines of the thread that watches.
    forward: ForwardLines
    copies: list[Copy] | None = None
    is_cloning = False
    last_backward_site = NOWHERE


thread = Thread()


class Op:
    """What is needed of an op's schema, which is read at its first call."""

    def __init__(self, name: str) -> None:
        self.name, _, overload = name.removeprefix("aten::").partition(".")
        op = getattr(getattr(torch.ops.aten, self.name), overload or "default")
        self.call, self.redispatch = op._op, op._handle.redispatch_boxed
        # Each parameter is its position and its name.
        self.settings: list[tuple[int, str]] = []
        self.written: list[tuple[int, str]] = []
        for at, it in enumerate(op._schema.arguments):
            kind = str(it.type).removeprefix("Optional[")
            if {kind, kind[:-1]} & SETTING_TYPES and it.name not in NO_SETTINGS:
                self.settings.append((at, it.name))
            if it.alias_info and it.alias_info.is_write and torch.Tag.inplace_view not in op.tags:
                self.written.append((at, it.name))
        self.tensors = [
            at for at, it in enumerate(op._schema.arguments) if str(it.type) == "Tensor"
        ]

    def run(self, keys: torch.DispatchKeySet, args: Any, kwargs: Any) -> Any:
        # The 2 of `x * 2` arrives as a number, which only a fresh call wraps as a tensor again.
        for at in self.tensors:
            if at < len(args) and type(args[at]) in NUMBERS:
                return self.call(*args, **kwargs)
        return self.redispatch(keys, *args, **kwargs)

    def step(
        self, number: int, key: Key, args: Any, kwargs: Any, result: Any, copies: list[Copy]
    ) -> Step:
        def given(at: int, name: str) -> Any:
            return args[at] if at < len(args) else kwargs.get(name)

        site, name, node = key
        inputs, outputs = place_all((*args, *kwargs.values())), place_all((result,))
        written = place_all([given(*it) for it in self.written])
        settings = {name: given(at, name) for at, name in self.settings}
        return Step(number, name, site, node, inputs, outputs, written, settings, copies)


op_called = functools.cache(Op)


def locate(node: Any) -> Site:
    site = site_of(sys._getframe(2), node is not None)
    if node is not None and site[0] is None:
        # The node that stores a leaf's gradient has no number, and runs right after its source.
        found = thread.forward.find(node._sequence_nr())
        if found is not NOWHERE:
            thread.last_backward_site = found
        site = thread.last_backward_site
    return site


def outer_kernel(name: str, keys: torch.DispatchKeySet, /, *args: Any, **kwargs: Any) -> Any:
    op, node = op_called(name), running_node()
    key = locate(node), op.name, node and node.name()
    Clock.now = number = next(numbers)
    copies: list[Copy] = []
    thread.copies, start = copies, perf_counter_ns()
    exclude(OUTER, True)
    try:
        try:
            result = op.run(keys & BELOW_OUTER, args, kwargs)
        except Exception as error:
            for log in logs:
                log.add_failure(op.step(number, key, args, kwargs, None, []), error)
            raise
        nanoseconds, thread.copies = perf_counter_ns() - start, None
        thread.forward.note(key[0])
        with torch._C.DisableTorchFunction():
            for log in logs:
                if copies or op.written or not log.count(key, bytes_of(result), nanoseconds):
                    log.add(op.step(number, key, args, kwargs, result, copies), nanoseconds)
        return result
    finally:
        thread.copies = None
        exclude(OUTER, False)


def bytes_of(result: Any) -> int:
    is_known = type(result) is torch.Tensor and not result._has_symbolic_sizes_strides
    return int(result.numel() * result.itemsize) if is_known else 0


def clone_kernel(keys: torch.DispatchKeySet, source: torch.Tensor, **kwargs: Any) -> Any:
    thread.is_cloning = True
    try:
        return op_called("aten::clone").run(keys & BELOW_INNER, (source,), kwargs)
    finally:
        thread.is_cloning = False


def copy_kernel(keys: torch.DispatchKeySet, *args: Any, **kwargs: Any) -> Any:
    target, source, *_ = args
    exclude(INNER, True)
    try:
        start = perf_counter_ns()
        result = op_called("aten::copy_").run(keys & BELOW_INNER, args, kwargs)
        nanoseconds = perf_counter_ns() - start
        # A plain number is cast to the dtype of the tensor beside it, which is no news.
        if thread.copies is not None and isinstance(source, torch.Tensor):
            with torch._C.DisableTorchFunction():
                old, new = place(source), place(target)
            if old and new and new[2].numel() > 1:
                thread.copies.append(Copy(old, new, thread.is_cloning, nanoseconds))
        return result
    finally:
        exclude(INNER, False)


def noting(name: str) -> Kernel:
    """The tensor method `name`, which is a step even if it calls no op."""
    method = getattr(torch.Tensor, name)

    @functools.wraps(method)
    def noted(tensor: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_compiling():
            return method(tensor, *args, **kwargs)
        before, result = Clock.now, method(tensor, *args, **kwargs)
        if Clock.now == before and is_included(OUTER) and not is_excluded(OUTER):
            with torch._C.DisableTorchFunction():
                node, inputs = running_node(), place_all((tensor,))
                outputs = inputs if result is tensor else []
                Clock.now = number = next(numbers)
                step = Step(
                    number, name, locate(node), node and node.name(), inputs, outputs, [], {}, []
                )
                for log in logs:
                    log.add(step, 0)
        return result

    return noted


@functools.wraps(torch._C.TensorBase.__new__)
def construct(*args: Any, **kwargs: Any) -> Any:
    # What `Tensor.__new__` makes may become a subclass too.
    with torch._C._ExcludeDispatchKeyGuard(torch.DispatchKeySet(OUTER).add(INNER)):
        return torch._C.TensorBase.__new__(*args, **kwargs)


def hide_from_compiler(function: Kernel) -> None:
    """Between its graphs, `torch.compile` would compile these too. Before PyTorch 2.7, it does."""
    frames = torch._C._dynamo.eval_frame
    if hasattr(frames, "set_code_exec_strategy"):
        skip = frames._FrameAction.SKIP
        frames.set_code_exec_strategy(function.__code__, frames._FrameExecStrategy(skip, skip))


@functools.cache
def register() -> list[torch.library.Library]:
    """It costs nothing until a thread includes the keys, so it is never undone."""
    others, aten = torch.library.Library("_", "IMPL"), torch.library.Library("aten", "IMPL")
    for key in (OUTER_NAME, INNER_NAME):
        others.fallback(torch.library.fallthrough_kernel, key)
    for name in torch._C._dispatch_get_all_op_names():
        if name.startswith("aten::") and name not in UNWATCHED:
            kernel = functools.partial(outer_kernel, name)
            aten.impl(name.removeprefix("aten::"), kernel, OUTER_NAME, with_keyset=True)
    aten.impl("copy_", copy_kernel, INNER_NAME, with_keyset=True)
    aten.impl("clone", clone_kernel, INNER_NAME, with_keyset=True)
    for function in (outer_kernel, clone_kernel, copy_kernel, construct, noting("numpy")):
        hide_from_compiler(function)
    return [others, aten]


def switch(is_on: bool) -> None:
    include(OUTER, is_on)
    include(INNER, is_on)


def begin_thread(*_: object) -> None:
    sys.setprofile(None)
    thread.forward = ForwardLines()
    switch(True)


@contextlib.contextmanager
def recording(log: Log) -> Iterator[None]:
    """Adds to `log` each op of this thread, and of the threads that start meanwhile."""
    register()
    with contextlib.ExitStack() as undo:
        if not logs:
            methods = {name: noting(name) for name in SILENT_METHODS}
            for name, method in {**methods, "__new__": staticmethod(construct)}.items():
                setattr(torch.Tensor, name, method)
                undo.callback(delattr, torch.Tensor, name)
            Thread.forward = ForwardLines()
            threading.setprofile(begin_thread)
            undo.callback(threading.setprofile, None)
            switch(True)
            undo.callback(switch, False)
        logs.append(log)
        undo.callback(logs.remove, log)
        yield
