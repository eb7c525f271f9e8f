"""The layers of einops."""

import einops
from torch import nn


class Rearrange(nn.Module):
    def __init__(self, pattern, **lengths):
        self.pattern, self.lengths = pattern, lengths

    def forward(self, x):
        return einops.rearrange(x, self.pattern, **self.lengths)


class Reduce(nn.Module):
    def __init__(self, pattern, reduction, **lengths):
        self.pattern, self.reduction, self.lengths = pattern, reduction, lengths

    def forward(self, x):
        return einops.reduce(x, self.pattern, self.reduction, **self.lengths)
