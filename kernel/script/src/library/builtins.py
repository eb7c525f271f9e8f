"""Python's functions and methods that only loop over others."""

import numpy
import torch


def abs(x):
    if isinstance(x, torch.Tensor):
        return x.abs()
    return numpy.abs(x) if hasattr(x, "strides") else -x if x < 0 else x


def all(items):
    return not any(not it for it in items)


def any(items):
    return len([it for it in items if it]) > 0


def callable(x):
    return type(x).__name__ in ("function", "type") or hasattr(x, "__call__")  # noqa: B004


def divmod(a, b):
    return a // b, a % b


def enumerate(items, start=0):
    items = list(items)
    return ((start + at, items[at]) for at in range(len(items)))


def filter(keeps, items):
    return (it for it in items if (keeps or bool)(it))


def map(function, *lists):
    return (function(*items) for items in zip(*lists))


def _best(items, key, is_better):
    best, *rest = items[0] if len(items) == 1 else items
    for it in rest:
        if is_better(key(it), key(best)) if key else is_better(it, best):
            best = it
    return best


def max(*items, key=None):
    return _best(items, key, lambda a, b: a > b)


def min(*items, key=None):
    return _best(items, key, lambda a, b: a < b)


def pow(a, b):
    return a**b


def reversed(items):
    return iter(list(items)[::-1])


def sorted(items, key=None, reverse=False):
    done = []
    for item in items:
        rank, low, high = key(item) if key else item, 0, len(done)
        while low < high:
            middle = (low + high) // 2
            if done[middle][0] < rank if reverse else rank < done[middle][0]:
                high = middle
            else:
                low = middle + 1
        done.insert(low, (rank, item))
    return [item for _, item in done]


def sum(items, start=0):
    for it in items:
        start = start + it
    return start


def vars(x):
    return x.__dict__


def zip(*lists, strict=False):
    lists = [list(it) for it in lists]
    lengths = [len(it) for it in lists] or [0]
    if strict and min(lengths) < max(lengths):
        raise ValueError("zip's lists differ in length")
    return (tuple([it[at] for it in lists]) for at in range(min(lengths)))


class _List:
    def copy(self):
        return self[:]

    def count(self, item):
        return len([it for it in self if it == item])

    def extend(self, items):
        self[len(self) :] = items

    def index(self, item):
        for at, it in enumerate(self):
            if it == item:
                return at
        raise ValueError(f"{item!r} is not in it")

    def numel(self):
        return torch.empty(self).numel()

    def remove(self, item):
        self.pop(self.index(item))

    def reverse(self):
        self[:] = self[::-1]

    def sort(self, key=None, reverse=False):
        self[:] = sorted(self, key, reverse)


class _Dict:
    def copy(self):
        return dict(self)

    def get(self, key, default=None):
        return self[key] if key in self else default  # noqa: SIM401

    def keys(self):
        return list(self)

    def setdefault(self, key, default=None):
        self[key] = self.get(key, default)
        return self[key]

    def update(self, other=(), **more):
        for key, value in dict(other, **more).items():
            self[key] = value

    def values(self):
        return [value for _, value in self.items()]


class _Text:
    def endswith(self, end):
        return self[len(self) - len(end) :] == end

    def format(self, *values, **named):
        (text, *fields), numbers = self.split("{"), iter(range(len(values)))
        for field in fields:
            if "}" not in field:
                raise NotImplementedError("`{{` in format is not supported: use an f-string")
            field, rest = field.split("}")
            name, style = [*field.split(":"), ""][:2]
            value = named[name] if name in named else values[int(name or next(numbers))]
            text += format(value, style) + rest
        return text

    def replace(self, old, new):
        return new.join(self.split(old))

    def startswith(self, start):
        return self[: len(start)] == start
