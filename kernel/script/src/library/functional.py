"""What `torch.nn.functional` has beside its functions in Rust."""

import torch
import torch.nn.functional as F


def cosine_similarity(a, b, dim=1, eps=1e-8):
    a, b = torch.broadcast_tensors(a, b)
    return (F.normalize(a, dim=dim, eps=eps) * F.normalize(b, dim=dim, eps=eps)).sum(dim)


def elu(x, alpha=1.0):
    return torch.where(x > 0, x, alpha * (x.clamp(max=0).exp() - 1))


def glu(x, dim=-1):
    value, gate = x.chunk(2, dim)
    return value * gate.sigmoid()


def group_norm(x, num_groups, weight=None, bias=None, eps=1e-5):
    groups = x.reshape(x.size(0), num_groups, -1)
    y = F.layer_norm(groups, groups.shape[2:], eps=eps).view(x.shape)
    along = [-1] + [1] * (x.ndim - 2)
    y = y if weight is None else y * weight.view(along)
    y = y if bias is None else y + bias.view(along)
    is_image = x.ndim == 4 and not x.is_contiguous() and x.stride(1) == 1
    return y.contiguous(memory_format=torch.channels_last) if is_image else y


def l1_loss(x, target, reduction="mean"):
    each = (x - target).abs()
    return each if reduction == "none" else getattr(each, reduction)()


def mish(x):
    return x * F.softplus(x).tanh()


def relu6(x):
    return x.clamp(0, 6)
