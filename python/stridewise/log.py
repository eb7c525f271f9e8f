"""Totals for the whole run, and the steps that follow each op or copy that is new at its line.

Both are bounded by the program's text, and not by how long it runs. In a loop that does nothing
new, an op that neither copies nor writes is only counted, which is much quicker.
"""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from typing import Any

import torch

from . import places
from .sharing import Sharing
from .steps import Clock, Copy, Placed, Step, Storage, size_of

VERSION = 1
# How many steps are kept after something new, and how many in all.
CONTEXT = 4096
MOST_STEPS = 16 * CONTEXT


@dataclass
class Tally:
    """The ops of one name at one line, or else their copies that are alike."""

    step: Step
    # Which of that step's copies.
    copy: int | None
    count: int = 0
    bytes: int = 0
    nanoseconds: int = 0
    # How many copied the very values that had been copied before.
    repeats: int = 0

    def add(self, size: int, nanoseconds: int) -> None:
        self.count += 1
        self.bytes += size
        self.nanoseconds += nanoseconds


class Log:
    def __init__(self) -> None:
        self.tallies: dict[object, Tally] = {}
        self.kept: list[Step] = []
        self.keep_until = 0
        self.first_step = Clock.now + 1
        self.sharing = Sharing()
        self.failure: tuple[Step, str] | None = None

    def count(self, key: object, size: int, nanoseconds: int) -> bool:
        """Counts an op, unless its whole step is wanted."""
        tally = self.tallies.get(key)
        if tally is None or Clock.now <= self.keep_until:
            return False
        tally.add(size, nanoseconds)
        return True

    def add(self, step: Step, nanoseconds: int) -> None:
        key = step.site, step.op, step.node
        self.tally(key, step, None).add(
            size_of(step.outputs[0]) if step.outputs else 0, nanoseconds
        )
        for number in range(len(step.copies)):
            self.add_copy((key, traits(step, step.copies[number])), step, number)
        for storage, *_ in step.written:
            storage.writes += 1
        if step.number <= self.keep_until:
            self.kept.append(step)
        self.sharing.notice(step)

    def tally(self, key: object, step: Step, copy: int | None) -> Tally:
        if key not in self.tallies:
            self.tallies[key] = Tally(step, copy)
            self.keep_until = step.number + min(CONTEXT, MOST_STEPS - len(self.kept) - 1)
        return self.tallies[key]

    def add_copy(self, key: object, step: Step, number: int) -> None:
        source, target, _, nanoseconds = step.copies[number]
        tally = self.tally(key, step, number)
        tally.add(size_of(target), nanoseconds)
        storage, real = source[0], source[0].real()
        what = id(tally), storage.writes, source[1:]
        # NumPy may write to a storage unseen. Those that it shares cannot be resized.
        tally.repeats += storage.copied == what and real is not None and real.resizable()
        storage.copied = what

    def add_failure(self, step: Step, error: Exception) -> None:
        # A gap would look as if steps had been dropped.
        if step.number <= self.keep_until:
            self.kept.append(step)
        self.failure = step, str(error)

    def to_json(self, error: BaseException | None) -> str:
        """Ends the log. `error` is what stopped the program, if anything did."""
        message = None if error is None else str(error)[:2000]
        failed = self.failure[0] if self.failure and self.failure[1] == str(error) else None
        findings: list[Any] = [*self.tallies.values(), *self.sharing.writes, *self.sharing.keepers]
        steps = {it.number: it for it in [*self.kept, *(it.step for it in findings)]}
        steps |= {failed.number: failed} if failed else {}
        sites: dict[places.Site, int] = {}
        storages: dict[int, Storage] = {}

        def tensor(placed: Placed) -> dict[str, Any]:
            storage, dtype, shape, strides, start = placed
            storages[storage.number] = storage
            layout = {"shape": shape, "strides": strides, "start": start}
            name, width = str(dtype).removeprefix("torch."), dtype.itemsize
            return {"storage": storage.number, "dtype": name, "width": width, "layout": layout}

        def described(step: Step) -> dict[str, Any]:
            lists = {it: getattr(step, it) for it in ("inputs", "outputs", "written")}
            return {
                **{name: [tensor(it) for it in tensors] for name, tensors in lists.items()},
                "number": step.number,
                "op": step.op,
                "site": sites.setdefault(step.site, len(sites)),
                "node": step.node,
                "settings": {name: integers(it) for name, it in step.settings.items()},
                "copies": [
                    {"source": tensor(old), "target": tensor(new), "is_clone": is_clone}
                    for old, new, is_clone, _ in step.copies
                ],
            }

        record = {
            "version": VERSION,
            "folder": os.getcwd(),
            "span": [self.first_step, Clock.now],
            "steps": [described(steps[number]) for number in sorted(steps)],
            "tallies": [{**vars(it), "step": it.step.number} for it in self.tallies.values()],
            "error": message and {"message": message, "step": failed and failed.number},
        }
        for name in ("writes", "keepers"):
            record[name] = [
                {"step": step.number, "variables": [[name, tensor(it)] for name, it in variables]}
                for step, variables in getattr(self.sharing, name)
            ]
        record["sites"] = [[places.describe(line) for line in site] for site in sites]
        record["storages"] = {
            number: {"bytes": it.bytes, "device": str(it.device), "freed": it.freed}
            for number, it in storages.items()
        }
        # JSON has no way to say a byte of a file's name that is no character.
        return json.dumps(record, ensure_ascii=False).encode(errors="replace").decode()


def traits(step: Step, copy: Copy) -> object:
    """All that decides a copy's kind, so that one tally holds one kind."""
    (old, old_dtype, old_shape, old_strides, _), (new, new_dtype, shape, strides, _) = copy[:2]
    axes = zip(shape, old_strides, strides)
    keeps_order = old_shape == shape and all(length == 1 or a == b for length, a, b in axes)
    is_read = [it[0] is old for it in step.inputs[:3]]
    is_result = any(it[0] is new for it in step.outputs)
    ends = old.device, new.device, old_dtype, new_dtype
    return ends, keeps_order, copy.is_clone, is_result, *is_read


def integers(setting: Any) -> list[int]:
    if isinstance(setting, torch.memory_format):
        # Whether it asks for an order of its own.
        return [int(setting != torch.preserve_format)]
    items = setting if isinstance(setting, (list, tuple)) else [setting]
    return [int(it) for it in items if isinstance(it, int)]
