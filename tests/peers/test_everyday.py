"""Small types and everyday ops in `stridewise eval`, against PyTorch and einops themselves."""

import json
import os
import subprocess
from itertools import product

import einops
import pytest
import torch

DTYPES = [
    "bool",
    "uint8",
    "int8",
    "int16",
    "int32",
    "int64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
]
MIXED = """
x + w; x - w; x * w; x / w; torch.maximum(x, w); x > w; x == w; torch.cat([x, w]); x.to(w.dtype)
torch.where(x > 3, x, w); x + w[1]; x * w[1]; x[1] * w[2]; x.clone().add_(w); x.clone().copy_(w)
"""
ALONE = """
x + 0.1; x * 0.1; 0.1 * x; 0.1 - x; x / 0.3; 0.3 / x; x * 3; x + 100; x > 2.7; x == 0.1; x % 3
x // 3; x ** 2; -x; x.abs(); x.exp(); x.sigmoid(); x.rsqrt(); x.sum(); x.prod(); x.mean(); x.var()
x.max(); x.argmin(); x.cumsum(0); x.softmax(0); x.logsumexp(0); x @ x; x.sort().values; x.flip(0)
x.topk(2).values; x.roll(1); x.clamp(1, 5); x.view(torch.uint8); x.view(torch.int32); F.silu(x)
x.masked_fill(x > 3, 7); x[x > 1]; x.nonzero(); x.outer(x); F.pad(x, (1, 1)); x[1] * 0.1; x.any()
x.sum(dtype=torch.int16); torch.full((2,), 200, dtype=x.dtype); torch.tensor([-1], dtype=x.dtype)
F.rms_norm(x, (4,)); F.layer_norm(x, (4,)); F.gelu(x); x.relu(); x.round(); x.sign(); x.norm()
"""
IMAGES = """
x.sort(1).values; x.argsort(2, descending=True); x.topk(2, 2, largest=False).indices; x.roll(5)
x.roll(-7, 3); x.repeat_interleave(3); x.repeat_interleave(torch.tensor([2, 0]), dim=0); x.ravel()
x.tensor_split([1, 3], 2)[1]; (x > 0).nonzero(as_tuple=True)[2]; x.cumsum(2); x.logsumexp((1, 2))
F.interpolate(x, size=(3, 9)); F.interpolate(x, scale_factor=1.5); F.interpolate(x[0], size=4)
F.interpolate(x, scale_factor=(0.6, 2.3), mode='bilinear'); F.interpolate(x[0], 9, mode='linear')
F.interpolate(x, size=7, mode='bilinear', align_corners=True); F.adaptive_avg_pool2d(x, (3, 4))
F.adaptive_max_pool2d(x, 3); F.adaptive_avg_pool2d(x[0], 2); F.pixel_shuffle(x, 2); F.normalize(x)
F.pixel_unshuffle(x, 2); F.unfold(x, (2, 3), padding=1, stride=2); F.normalize(x, p=1, dim=-1)
F.conv2d(x, x[:, :2, :2, :3], groups=2); F.conv2d(x, x[0, :, None, :2, :2], groups=4, padding=1)
F.batch_norm(x, x[0, :, 0, 0].detach(), x[1, :, 0, 0].detach().exp(), x[0, :, 1, 1])
F.batch_norm(x, None, None, x[0, :, 0, 0], x[1, :, 0, 0], True); F.rms_norm(x, x.shape[2:], x[0, 0])
F.scaled_dot_product_attention(x, x[:, :2], x[:, 2:], enable_gqa=True, is_causal=True)
F.scaled_dot_product_attention(x, x, x, attn_mask=x[0, 0, :, :1] > 0, scale=0.3)
torch.einsum('abij,cbik->cjak', x, x); torch.einsum('a...j->...', x); torch.einsum('abij->jb', x)
einops.rearrange(x, 'a (b c) h w -> a (h w) b c', c=2); einops.rearrange(x, 'a c ... -> (c a) ...')
einops.repeat(x, 'a c h w -> a (c n) h w', n=2); einops.reduce(x, 'a c (h 2) w -> a h', 'mean')
"""
LAYOUTS = ["", ".transpose(2, 3)", ".contiguous(memory_format=torch.channels_last)"]


def each(text):
    return [part.strip() for line in text.strip().splitlines() for part in line.split(";")]


def vector(name, dtype, values):
    return f"{name} = torch.tensor({values}).to(torch.{dtype})"


def compare(lines, tolerance):
    variables = {"torch": torch, "F": torch.nn.functional, "einops": einops}
    source = "\n".join(["import einops", *lines])
    command = [os.environ["STRIDEWISE_COMMAND"], "eval", "-", "--json"]
    ran = subprocess.run(command, input=source, capture_output=True, text=True)
    try:
        exec(source, variables)
    except (RuntimeError, OverflowError):
        # PyTorch lacks some kernels that we have. We must only not crash.
        assert ran.returncode in (0, 1), ran.stderr
        return None
    if "bool has no view" in ran.stderr:
        return None
    assert ran.returncode == 0, ran.stderr
    answers, expected = json.loads(ran.stdout)["tensors"], variables["y"]
    ours = answers["y"]
    assert (f"torch.{ours['dtype']}", ours["shape"]) == (str(expected.dtype), [*expected.shape])
    if expected.is_floating_point():
        tolerance *= max(torch.finfo(expected.dtype).eps, 1e-7)
    assert_close(ours["values"], expected, tolerance if expected.is_floating_point() else 0)
    return answers, variables


def assert_close(values, expected, tolerance):
    ours = torch.tensor([float(value) for value in values], dtype=torch.float64)
    theirs = expected.detach().flatten().double()
    torch.testing.assert_close(ours, theirs, rtol=tolerance, atol=tolerance / 8, equal_nan=True)


@pytest.mark.parametrize(("left", "right", "op"), [*product(DTYPES, DTYPES, each(MIXED))])
def test_two_dtypes_meet_and_round_as_in_pytorch(left, right, op):
    x, w = vector("x", left, [0.1, 2.7, 101.3, 7.77]), vector("w", right, [93.1, 3.3, 1.01, 7.77])
    compare([x, w, f"y = {op}"], 0)


@pytest.mark.parametrize(("dtype", "op"), [*product(DTYPES, each(ALONE))])
def test_an_op_keeps_or_widens_a_dtype_as_in_pytorch(dtype, op):
    is_exact = not any(character.isalpha() for character in op.replace("x", ""))
    # PyTorch multiplies by the reciprocal, and so rounds twice. We follow that only for halves.
    is_exact &= op != "0.3 / x" or dtype.endswith("float16")
    compare([vector("x", dtype, [0.1, 2.7, 101.3, 7.77]), f"y = {op}"], 0 if is_exact else 2)


@pytest.mark.parametrize(("layout", "op"), [*product(LAYOUTS, each(IMAGES))])
def test_an_everyday_op_has_pytorchs_values_strides_and_gradient(layout, op):
    lines = [
        "leaf = (torch.arange(192.) * 0.7).sin().reshape(2, 4, 4, 6).requires_grad_()",
        f"x = leaf{layout}",
        f"y = {op}",
        "((y * torch.arange(y.numel()).cos().view(y.shape)).sum() + leaf.sum()).backward()",
    ]
    answers, variables = compare(lines, 400)
    assert_close(answers["leaf"]["grad"], variables["leaf"].grad, 2e-4)
    y, ours = variables["y"], answers["y"]
    moving = [axis for axis, length in enumerate(y.shape) if length > 1]
    assert [ours["strides"][axis] for axis in moving] == [y.stride(axis) for axis in moving]
    is_view = y.untyped_storage().data_ptr() == variables["x"].untyped_storage().data_ptr()
    assert (ours["storage"] == answers["x"]["storage"]) == is_view
