"""Listens in on PyTorch's dispatcher, at two of its keys that are otherwise idle.

The outer key lies above autograd, so it sees `reshape` and `softmax` as their caller wrote them.
It is switched off within an op. The inner key stays on, and sees each `copy_` that a kernel makes,
as the profiler does. A `TorchDispatchMode` would miss those, and would change which kernels run.
"""

from __future__ import annotations

import bisect
import contextlib
import functools
import sys
import threading
from collections.abc import Callable, Iterator
from time import perf_counter_ns
from typing import Any

import torch

from .log import Log
from .places import NOWHERE, Site, site_of
from .steps import Clock, Copy, Step, numbers, place, place_all

Kernel = Callable[..., Any]

OUTER_NAME, INNER_NAME = "TESTING_ONLY_GenericMode", "DeferredInit"
OUTER, INNER = map(torch._C._dispatch_key_parse, (OUTER_NAME, INNER_NAME))
include = torch._C._dispatch_tls_set_dispatch_key_included
exclude = torch._C._dispatch_tls_set_dispatch_key_excluded
running_node = torch._C._current_autograd_node
nodes_made = torch._C._autograd._get_sequence_nr

SETTING_TYPES = {"int", "bool", "List[int]"}
MOST_FORWARD_LINES = 1 << 16

logs: list[Log] = []


class ForwardLines:
    """Where each of the latest autograd nodes was made. A thread numbers its nodes in order."""

    def __init__(self) -> None:
        self.ends, self.sites = [nodes_made()], [NOWHERE]

    def note(self, site: Site) -> None:
        if (made := nodes_made()) != self.ends[-1]:
            if len(self.ends) == MOST_FORWARD_LINES:
                del self.ends[: MOST_FORWARD_LINES // 2], self.sites[: MOST_FORWARD_LINES // 2]
                self.sites[0] = NOWHERE
            self.ends.append(made)
            self.sites.append(site)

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


@functools.cache
def parameters_of(name: str) -> tuple[Kernel, str, list[tuple[int, str]], list[tuple[int, str]]]:
    """An op, its short name, the parameters that are settings, and those that it writes to."""
    short, _, overload = name.removeprefix("aten::").partition(".")
    op = getattr(getattr(torch.ops.aten, short), overload or "default")
    settings, written = [], []
    for at, it in enumerate(op._schema.arguments):
        kind = str(it.type).removeprefix("Optional[")
        # Of `randint`, these would be values.
        if {kind, kind[:-1]} & SETTING_TYPES and it.name not in ("low", "high", "from", "to"):
            settings.append((at, it.name))
        if it.alias_info and it.alias_info.is_write and torch.Tag.inplace_view not in op.tags:
            written.append((at, it.name))
    return op._op, short, settings, written


def locate(node: Any) -> Site:
    site = site_of(sys._getframe(2), node is not None)
    if node is not None and site[0] is None:
        # The node that stores a leaf's gradient has no number, and runs right after its source.
        found = thread.forward.find(node._sequence_nr())
        if found is not NOWHERE:
            thread.last_backward_site = found
        site = thread.last_backward_site
    return site


def outer_kernel(name: str, *args: Any, **kwargs: Any) -> Any:
    op, short, setting_names, written_names = parameters_of(name)
    exclude(OUTER, True)
    try:
        with torch._C.DisableTorchFunction():
            inputs = place_all((*args, *kwargs.values()) if kwargs else args)
            node, given = running_node(), len(args)
            settings = {it: args[at] if at < given else kwargs.get(it) for at, it in setting_names}
            targets = [args[at] if at < given else kwargs.get(it) for at, it in written_names]
            written = place_all(targets) if targets else []
        Clock.now = number = next(numbers)
        site = locate(node)
        step = Step(number, short, site, node and node.name(), inputs, [], written, settings, [])
        thread.copies, start = step.copies, perf_counter_ns()
        try:
            result = op(*args, **kwargs)
        except Exception as error:
            for log in logs:
                log.add_failure(step, error)
            raise
        nanoseconds, thread.copies = perf_counter_ns() - start, None
        thread.forward.note(site)
        with torch._C.DisableTorchFunction():
            step.outputs.extend(place_all((result,)))
            for log in logs:
                log.add(step, nanoseconds)
        return result
    finally:
        thread.copies = None
        exclude(OUTER, False)


def clone_kernel(keys: torch.DispatchKeySet, source: torch.Tensor, **kwargs: Any) -> Any:
    thread.is_cloning = True
    try:
        below = torch._C._dispatch_keyset_full_after(INNER)
        return torch.ops.aten.clone.default.redispatch(keys & below, source, **kwargs)
    finally:
        thread.is_cloning = False


def copy_kernel(target: torch.Tensor, source: torch.Tensor, non_blocking: bool = False) -> Any:
    exclude(INNER, True)
    try:
        start = perf_counter_ns()
        result = torch.ops.aten.copy_.default._op(target, source, non_blocking)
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


@functools.cache
def register() -> list[torch.library.Library]:
    """It costs nothing until a thread includes the keys, so it is never undone."""
    others, aten = torch.library.Library("_", "IMPL"), torch.library.Library("aten", "IMPL")
    for key in (OUTER_NAME, INNER_NAME):
        others.fallback(torch.library.fallthrough_kernel, key)
    for name in torch._C._dispatch_get_all_op_names():
        if name.startswith("aten::"):
            kernel = functools.partial(outer_kernel, name)
            aten.impl(name.removeprefix("aten::"), kernel, OUTER_NAME)
    aten.impl("copy_", copy_kernel, INNER_NAME)
    aten.impl("clone", clone_kernel, INNER_NAME, with_keyset=True)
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
    if not logs:
        Thread.forward = ForwardLines()
        threading.setprofile(begin_thread)
        switch(True)
    logs.append(log)
    try:
        yield
    finally:
        logs.remove(log)
        if not logs:
            threading.setprofile(None)
            switch(False)
