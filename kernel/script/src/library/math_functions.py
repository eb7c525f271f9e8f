"""What `math` has beside its functions in Rust."""

import math


def floor(x):
    return int(x // 1)


def ceil(x):
    return -floor(-x)


def gcd(a, b):
    return gcd(b, a % b) if b else abs(a)


def isclose(a, b, rel_tol=1e-9, abs_tol=0.0):
    return a == b or abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol) < math.inf


def log10(x):
    return round(math.log(x) / math.log(10), 15)


def pow(a, b):
    return float(a) ** b


def prod(items, start=1):
    for it in items:
        start = start * it
    return start
