"""`numpy.random`. The numbers are our generator's, and not NumPy's."""

import numpy as np
import torch


def _drawn(draw, size, dtype=float):
    return np._new(draw(() if size is None else size), dtype=dtype)[()]


def seed(number):
    torch.manual_seed(number)


def random(size=None, dtype=float):
    return _drawn(torch.rand, size, dtype)


def standard_normal(size=None, dtype=float):
    return _drawn(torch.randn, size, dtype)


def rand(*size):
    return random(size)


def randn(*size):
    return standard_normal(size)


def uniform(low=0.0, high=1.0, size=None):
    return low + (high - low) * random(size)


def normal(loc=0.0, scale=1.0, size=None):
    return loc + scale * standard_normal(size)


def randint(low, high=None, size=None, dtype=int):
    bounds = (0, low) if high is None else (low, high)
    return _drawn(lambda size: torch.randint(*bounds, torch.empty(size).shape), size, dtype)


def permutation(n):
    return _drawn(torch.randperm, n, int)


class default_rng:
    def __init__(self, number=0):
        seed(number)
        self.random, self.standard_normal, self.integers = random, standard_normal, randint
        self.uniform, self.normal, self.permutation = uniform, normal, permutation
