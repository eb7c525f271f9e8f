"""Looks among the user's variables for those that share a storage."""

from __future__ import annotations

import collections
import gc
import sys
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch

from .places import USER, Site, authors
from .steps import Placed, Step, Storage, place, size_of

# A write is looked into on its first few runs only.
LOOKS = 4
# A view is small if its storage is this many times its size, and at least so many bytes.
SMALL, LARGE_BYTES = 8, 1 << 18
MOST_SUSPECTS = 64


class Finding(NamedTuple):
    step: Step
    # Each has a name, or "" if only a list or an object holds it.
    variables: list[tuple[str, Placed]]


def variables() -> Iterator[tuple[str, torch.Tensor]]:
    """The tensors that the user's running functions can name, from the innermost outwards."""
    frame: Any = sys._getframe()
    while frame is not None:
        if authors[frame.f_code.co_filename] is USER:
            for name, value in [*frame.f_locals.items(), *frame.f_globals.items()]:
                if issubclass(type(value), torch.Tensor) and not name.startswith("_"):
                    yield name, value
        frame = frame.f_back


def on(storage: Storage, named: Iterator[tuple[str, torch.Tensor]]) -> list[tuple[str, Placed]]:
    """Each tensor on `storage`, once."""
    found: dict[int, tuple[str, Placed]] = {}
    for name, tensor in named:
        if (placed := place(tensor)) and placed[0] is storage:
            found.setdefault(id(tensor), (name, placed))
    return list(found.values())


def held_by_python(storages: list[Storage]) -> list[tuple[str, torch.Tensor]]:
    """The tensors on `storages`, but for those that only a view or a gradient still refers to."""
    every = (it for it in gc.get_objects() if issubclass(type(it), torch.Tensor))
    tensors = [it for it in every if (placed := place(it)) and placed[0] in storages]
    holders = [it for it in gc.get_referrers(*tensors) if it is not tensors]
    held = [*variables()]
    for holder in holders:
        pairs = [*holder.items()] if type(holder) is dict else enumerate(gc.get_referents(holder))
        held += [
            (name if type(name) is str else "", it)
            for name, it in pairs
            if issubclass(type(it), torch.Tensor)
        ]
    return held


class Sharing:
    def __init__(self) -> None:
        self.writes: list[Finding] = []
        self.keepers: list[Finding] = []
        self.looks: collections.Counter[Site] = collections.Counter()
        # For each line that took a small view of a large storage: its step, and the lines since.
        self.suspects: dict[Site, tuple[Step, int]] = {}
        self.last_site: Site | None = None
        self.started, self.seconds_searched = time.monotonic(), 0.0

    def notice(self, step: Step) -> None:
        is_own = step.site[1] is None
        if step.node is not None or not (is_own or self.suspects):
            return
        if self.suspects and step.site[0] != (self.last_site and self.last_site[0]):
            self.follow_suspects()
        self.last_site = step.site
        if step.written:
            if is_own and self.looks[step.site] < LOOKS:
                self.looks[step.site] += 1
                if sharers := on(step.written[0][0], variables()):
                    self.writes.append(Finding(step, sharers))
        elif is_own and step.outputs and is_small(step.outputs[0]):
            known = self.suspects.get(step.site)
            is_open = known[0].outputs[0][0].freed if known else len(self.suspects) < MOST_SUSPECTS
            if is_open and all(it.step.site != step.site for it in self.keepers):
                self.suspects[step.site] = step, known[1] if known else 0

    def follow_suspects(self) -> None:
        """Searches 1, 2, 4, 8 ... lines after each view, within a twentieth of the time."""
        self.suspects = {site: (step, age + 1) for site, (step, age) in self.suspects.items()}
        if self.seconds_searched < 0.3 + (time.monotonic() - self.started) / 20:
            self.search([step for step, age in self.suspects.values() if age & (age - 1) == 0])

    def finish(self) -> None:
        with torch._C.DisableTorchFunction():
            self.search([step for step, _ in self.suspects.values()])

    def search(self, suspects: list[Step]) -> None:
        def is_open(storage: Storage) -> bool:
            return storage.freed is None and is_little_of(storage, on(storage, variables()))

        suspects = [step for step in suspects if is_open(step.outputs[0][0])]
        if not suspects:
            return
        start, held = time.monotonic(), held_by_python([it.outputs[0][0] for it in suspects])
        for step in suspects:
            storage = step.outputs[0][0]
            if (holders := on(storage, iter(held))) and is_little_of(storage, holders):
                del self.suspects[step.site]
                if all(it.step.outputs[0][0] is not storage for it in self.keepers):
                    self.keepers.append(Finding(step, holders))
        self.seconds_searched += time.monotonic() - start


def is_small(placed: Placed) -> bool:
    return placed[0].bytes >= LARGE_BYTES and size_of(placed) * SMALL <= placed[0].bytes


def is_little_of(storage: Storage, holders: list[tuple[str, Placed]]) -> bool:
    return sum(size_of(it) for _, it in holders) * SMALL <= storage.bytes
