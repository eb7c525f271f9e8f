"""`itertools`."""


def chain(*lists):
    return (it for items in lists for it in items)


def permutations(items):
    done, items = [()], list(items)
    for _ in items:
        done = [(*start, at) for start in done for at in range(len(items)) if at not in start]
    return (tuple(items[at] for at in order) for order in done)


def product(*lists, repeat=1):
    done = [()]
    for items in [list(it) for it in lists] * repeat:
        done = [(*start, it) for start in done for it in items]
    return iter(done)
