"""NumPy and PyTorch write a file, the `convert` example rewrites it, and they read that back."""

import os
import subprocess
from pathlib import Path

import numpy
import pytest
import torch
from safetensors.torch import load_file, save_file

CONVERT = Path(os.environ["STRIDEWISE_COMMAND"]).parent / "examples" / "convert"
VALUES = numpy.arange(24).reshape(2, 3, 4) * 1.375 - 7


def convert(source, suffix):
    target = source.with_name(f"ours{suffix}")
    subprocess.run([CONVERT, source, target], check=True, capture_output=True)
    return target


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("part", [numpy.s_[:], numpy.s_[0], numpy.s_[0, 0, 0], numpy.s_[:, :0]])
@pytest.mark.parametrize(
    ("stored", "loaded"),
    [("<f2", "f4"), ("<f4", "f4"), (">f4", "f4"), ("<f8", "f8"), ("?", "?")]
    + [(integer, "i8") for integer in ["i1", "u1", "<i2", ">i4", "<u4", "<i8"]],
)
def test_npy(tmp_path, stored, loaded, part, order):
    array = numpy.array((abs(VALUES) if "u" in stored else VALUES)[part], stored, order=order)
    numpy.save(tmp_path / "theirs.npy", array)
    back = numpy.load(convert(tmp_path / "theirs.npy", ".npy"))
    numpy.testing.assert_array_equal(back, array.astype(loaded), strict=True)
    assert back.flags.f_contiguous == array.flags.f_contiguous
    tensor = load_file(convert(tmp_path / "theirs.npy", ".safetensors"))["array"]
    numpy.testing.assert_array_equal(tensor.numpy(), back, strict=True)


@pytest.mark.parametrize("save", [numpy.savez, numpy.savez_compressed])
def test_npz(tmp_path, save):
    theirs = {"rows": VALUES, "columns": VALUES.T, "größe": numpy.array(3), "none": VALUES[:0] > 0}
    save(tmp_path / "theirs.npz", **theirs)
    back = numpy.load(convert(tmp_path / "theirs.npz", ".npz"))
    assert list(back) == list(theirs)
    for name, array in theirs.items():
        numpy.testing.assert_array_equal(back[name], array, strict=True)


def test_safetensors(tmp_path):
    widened = {
        torch.float16: torch.float32,
        torch.bfloat16: torch.float32,
        torch.int32: torch.int64,
        torch.int8: torch.int64,
    }
    types = [*widened, torch.float32, torch.float64, torch.int64, torch.bool]
    theirs = {str(dtype): torch.tensor(VALUES).to(dtype) for dtype in types}
    theirs |= {"scalar": torch.tensor(torch.inf), "empty": torch.zeros(0, 3)}
    save_file(theirs, tmp_path / "theirs.safetensors", metadata={"format": "pt"})
    back = load_file(convert(tmp_path / "theirs.safetensors", ".safetensors"))
    expected = {name: own.to(widened.get(own.dtype, own.dtype)) for name, own in theirs.items()}
    torch.testing.assert_close(back, expected, rtol=0, atol=0)


@pytest.mark.parametrize("options", [{}, {"header": "a,b,c"}, {"newline": "\r\n"}])
def test_csv(tmp_path, options):
    table = numpy.array([[1 / 3, -2e-300, numpy.nan], [numpy.inf, 1e22, -0.0]])
    numpy.savetxt(tmp_path / "theirs.csv", table, delimiter=",", **options)
    back = numpy.loadtxt(convert(tmp_path / "theirs.csv", ".csv"), delimiter=",")
    numpy.testing.assert_array_equal(back, table, strict=True)
