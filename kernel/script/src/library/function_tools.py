"""`functools`."""


def partial(function, *first, **fixed):
    def __call__(*values, **named):
        return function(*first, *values, **{**fixed, **named})

    return __call__


def reduce(function, items, *start):
    total, *rest = [*start, *items]
    for it in rest:
        total = function(total, it)
    return total
