"""`stridewise eval` against real Python: printing, NumPy's rules, and PyTorch's docstrings."""

import contextlib
import io
import json
import math
import os
import re
import subprocess
import warnings
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch

warnings.simplefilter("ignore")
PRINTED = Path(__file__).parents[1] / "cases/printed.txt"


def in_python(source):
    """What it prints, and its variables."""
    variables = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional, "np": np, "math": math}
    variables["__name__"] = "__main__"
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(source, variables)
    return printed.getvalue(), variables


def in_eval(source):
    command = [os.environ["STRIDEWISE_COMMAND"], "eval", "-", "--json"]
    ran = subprocess.run(command, input=source, capture_output=True, text=True)
    assert ran.returncode in (0, 1), ran.stderr
    return json.loads(ran.stdout) if ran.returncode == 0 else {"error": ran.stderr}


def test_the_stored_printing_is_pythons():
    """RECORD=1 renews the file."""
    cases = re.findall(r"(?ms)^(=== [^\n]*\n)(.*?)^--- prints\n", PRINTED.read_text())
    fresh = "".join(f"{name}{code}--- prints\n{in_python(code)[0]}" for name, code in cases)
    if os.environ.get("RECORD"):
        PRINTED.write_text(fresh)
    assert PRINTED.read_text() == fresh


NUMPY_STEPS = """
    {}.T | {}.swapaxes(0, -1) | np.moveaxis({}, 0, -1) | {}.transpose() | np.expand_dims({}, AXIS)
    {}[::-1] | {}[..., ::-2] | {}[1:, None] | {}[-1] | {}[:, 0] | np.flip({}) | np.rot90({}, COUNT)
    {}.diagonal() | {}.squeeze() | np.broadcast_to({}, (2, *{}.shape)) | np.atleast_3d({})
    np.lib.stride_tricks.sliding_window_view({}, 2, axis=AXIS) | np.array_split({}, 2, AXIS)[1]
    {}.reshape(-1, order='LETTER') | {}.reshape((2, -1), order='LETTER') | {}.ravel('LETTER')
    {}.flatten('LETTER') | {}.copy() | {}.copy('LETTER') | np.copy({})
    np.array({}, order='LETTER') | np.ascontiguousarray({}) | np.asfortranarray({})
    np.asarray({}, order='LETTER') | {}.astype(TYPE) | {}.astype(TYPE, copy=False)
    np.zeros_like({}) | np.full_like({}, 3, TYPE) | {} * 2 | {} / 2 | 2.5 - {} | {} // 2 | {} % 3
    {} ** 2 | -{} | {} > 3 | {} + {}[0] | {} * {}.copy() | {} + np.ones({}.shape, TYPE, 'F')
    np.sqrt(abs({})) | np.maximum({}, 2) | {}.clip(1, 4) | np.where({} > 2, {}, 0)
    {} @ np.ones(({}.shape[-1], 2), TYPE) | np.tril({}) | np.sort({}, AXIS) | {}.sum(AXIS)
    {}.sum(axis=AXIS, keepdims=True) | {}.mean(AXIS) | {}.max(AXIS) | {}.argmax(AXIS)
    {}.cumsum(AXIS) | {}.any(AXIS) | {}[[1, 0]] | {}[:, [0, 1, 0]] | {}[0, :, [1, 0]]
    {}[..., [0, 1]] | {}[{} > 2] | {}[[0, 1], [1, 0]] | {}.take([1, 0], AXIS) | {}.repeat(2, AXIS)
    np.tile({}, 2) | np.concatenate([{}, {}], AXIS) | np.stack([{}, {}], AXIS) | np.hstack([{}, {}])
    np.array([{}, {}]) | np.roll({}, 1, AXIS) | np.pad({}, 1) | np.einsum('ij...->ji...', {})
"""


def numpy_program(seed):
    random = Random(seed)
    choices = {
        "AXIS": ["0", "-1", "1"],
        "COUNT": "123",
        "LETTER": "CFAK",
        "TYPE": ["np.float32", "float", "np.int32", "'int64'", "np.uint8"],
    }

    def filled(text):
        return re.sub("|".join(choices), lambda it: random.choice(choices[it[0]]), text)

    shape = [random.choice([1, 2, 2, 3, 4]) for _ in range(random.randint(2, 4))]
    start = (
        f"np.arange({math.prod(shape)}, dtype=TYPE).reshape({shape}, order='{random.choice('CF')}')"
    )
    lines, names = [f"x = {filled(start)}"], ["x"]
    for _ in range(12):
        step = filled(random.choice(re.split(r"\||\n", NUMPY_STEPS.strip()))).strip()
        line = f"v{len(names)} = {step.replace('{}', names[-1])}"
        with contextlib.suppress(ValueError, IndexError, TypeError, OverflowError):
            new = in_python("\n".join([*lines, line]))[1][f"v{len(names)}"]
            # A negative float has no one value as a uint8.
            is_sound = (
                "uint8" not in step or not (in_python("\n".join(lines))[1][names[-1]] < 0).any()
            )
            if (
                new.ndim
                and 0 < new.size < 500
                and len(lines) < 5
                and is_sound
                and abs(new * 1.0).max() < 2**24
            ):
                lines, names = [*lines, line], [*names, f"v{len(names)}"]
    return "\n".join(lines), names


@pytest.mark.parametrize("seed", range(1500))
def test_arrays_follow_numpys_rules(seed):
    source, names = numpy_program(seed)
    expected, answer = in_python(source)[1], in_eval(source)
    assert "error" not in answer, f"{source}\n{answer}"
    for name in names:
        ours, array, about = answer["tensors"][name], expected[name], f"{name} in\n{source}"
        assert (ours["shape"], ours["dtype"]) == (list(array.shape), array.dtype.name), about
        tolerance = 2e-3 if "float16" in [expected[it].dtype.name for it in names] else 1e-5
        assert np.allclose(ours["values"], array.ravel(), tolerance, tolerance), about
        for length, stride, own in zip(array.shape, array.strides, ours["strides"], strict=True):
            assert length == 1 or stride == own * array.itemsize, about
        shares = ours["storage"] == answer["tensors"]["x"]["storage"]
        assert shares == np.may_share_memory(array, expected["x"]), about


@pytest.mark.parametrize("seed", range(300))
def test_printing_is_the_real_librarys(seed):
    random = Random(seed)
    shape = [random.choice([1, 2, 3, 7, 12, 30]) for _ in range(random.randint(0, 3))]
    scale = random.choice([1, 1, 0.25, -37, 1 / 64, 2**-16, 2**20])
    dtype = random.choice(["float32", "float64", "int64", "int32", "bool"])
    values = f"(np.arange({math.prod(shape)}) * 7 % 23 - 3).reshape({shape}) * {scale}"
    source = f"a = np.array({values}).astype('{dtype}')\n"
    source += "print(a, repr(a), torch.from_numpy(a), sep='\\n')"
    assert in_eval(source)["lines"][-1]["printed"] == in_python(source)[0]


# The ops in PyTorch's page on tensor views, in its section on indexing, slicing and joining, and
# those that otherwise change or tell a shape.
VIEW_AND_SHAPE_OPS = """
    adjoint as_strided detach diagonal expand expand_as movedim narrow permute select squeeze
    transpose t T H mT mH real imag view_as_real view_as_complex unflatten unfold unsqueeze view
    view_as unbind split hsplit vsplit dsplit tensor_split split_with_sizes swapaxes swapdims chunk
    reshape reshape_as flatten ravel contiguous argwhere cat concat concatenate conj column_stack
    dstack gather hstack index_add index_add_ index_copy_ index_fill_ index_reduce_ index_select
    masked_select masked_scatter_ moveaxis narrow_copy nonzero row_stack scatter_ scatter_add_
    scatter_reduce_ diagonal_scatter select_scatter slice_scatter stack take take_along_dim tile
    unravel_index vstack where atleast_1d atleast_2d atleast_3d broadcast_tensors broadcast_to
    broadcast_shapes flip fliplr flipud rot90 roll repeat repeat_interleave meshgrid diag diag_embed
    diagflat block_diag resize_ stride storage_offset size numel is_contiguous dim_order
    empty_strided empty_permuted tril triu
"""


def test_nine_in_ten_docstrings_run():
    """Each is pasted whole, with its prompts and outputs, and must run to its end."""
    failures, count = {}, 0
    for name in VIEW_AND_SHAPE_OPS.split():
        for owner in (torch, torch.Tensor):
            text = getattr(getattr(owner, name, None), "__doc__", None) or ""
            if ">>>" in text:
                count += 1
                pasted = text[text.index(">>>") :]
                if error := in_eval(pasted).get("error"):
                    failures[f"{owner.__name__}.{name}"] = error
                else:
                    check_values(pasted)
    print(f"{count - len(failures)} of {count} run", *failures.items(), sep="\n")
    assert count > 80 and len(failures) <= count / 10


def check_values(pasted):
    """Unless it is random, each tensor that an example shows is PyTorch's."""
    if re.search("rand|empty|complex", pasted):
        return
    lines = [it.strip()[4:] for it in pasted.splitlines() if it.strip().startswith((">>>", "... "))]
    statements = []
    for line in lines:
        is_open = statements and statements[-1].count("(") > statements[-1].count(")")
        statements.append(f"{statements.pop()}\n{line}" if is_open else line)
    is_shown = re.compile(r"(?!import|#|[\w, \[\]]+ = )").match
    source = "\n".join(f"print({it}\n)" if is_shown(it) else it for it in statements)
    assert "".join(it["printed"] for it in in_eval(source)["lines"]) == in_python(source)[0], source
