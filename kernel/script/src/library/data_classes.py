"""`dataclass`, as a model's configuration uses it."""


def dataclass(kind=None, **_options):
    if kind is None:
        return dataclass
    fields = list(getattr(kind, "__annotations__", []))

    def __init__(self, *values, **named):
        given = dict(zip(fields, values, strict=False), **named)
        if len(values) > len(fields) or any(name not in fields for name in named):
            raise TypeError(f"{kind.__name__} has only the fields {fields}")
        for name in fields:
            setattr(self, name, given[name] if name in given else getattr(kind, name))
        if hasattr(self, "__post_init__"):
            self.__post_init__()

    def __repr__(self):
        return f"{kind.__name__}({', '.join(f'{it}={getattr(self, it)!r}' for it in fields)})"

    kind.__init__, kind.__repr__ = __init__, __repr__
    return kind
