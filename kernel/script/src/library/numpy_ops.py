"""NumPy's functions that are only a line or two of others, and an array's further methods.

`_tensor` and `_view` go from an array to a tensor and back, `_new` makes an array in some order,
and `_ufunc` applies an op under NumPy's rules. All four are in `numpy/functions.rs`.
"""

import builtins as py
import itertools

import numpy as np
import torch
from numpy import _new, _tensor, _ufunc, _view, array

newaxis = None


def _convert(dtype, value=0):
    return array(array(value), dtype)[()]


def _tuple(items):
    return tuple(items) if isinstance(items, (tuple, list)) else (items,)


def _axes(a, axis):
    axes = range(a.ndim) if axis is None else _tuple(axis)
    return [range(a.ndim)[it] for it in axes]


def _read_only(view):
    view._is_writeable = False
    return view


def asarray(a, dtype=None, order=None, copy=None):
    return array(a, dtype, copy=copy, order=order)


def ascontiguousarray(a, dtype=None):
    return atleast_1d(asarray(a, dtype, "C"))


def asfortranarray(a, dtype=None):
    return atleast_1d(asarray(a, dtype, "F"))


def copy(a, order="K"):
    return array(a, order=order)


def full(shape, fill_value, dtype=None, order="C"):
    value = _tensor(array(fill_value, dtype))
    return _new(value.expand(_tuple(shape)).clone(), order, dtype)


def zeros(shape, dtype=float, order="C"):
    return full(shape, 0, dtype, order)


def ones(shape, dtype=float, order="C"):
    return full(shape, 1, dtype, order)


def full_like(a, fill_value, dtype=None, order="K"):
    made = array(a, dtype, order=order)
    made[...] = fill_value
    return _new(_tensor(made), "K", made.dtype)


def zeros_like(a, dtype=None, order="K"):
    return full_like(a, 0, dtype, order)


def ones_like(a, dtype=None, order="K"):
    return full_like(a, 1, dtype, order)


empty, empty_like = zeros, zeros_like


def arange(start, stop=None, step=1, dtype=None):
    bounds = [array(it).item() for it in ((0, start) if stop is None else (start, stop))]
    own = np.result_type(*bounds, step)._torch
    if (bounds[1] - bounds[0]) * step < 0:
        bounds[1] = bounds[0]
    return _new(torch.arange(*bounds, step, dtype=own), dtype=dtype)


def linspace(start, stop, num=50, endpoint=True, dtype=None):
    points = torch.linspace(start, stop, num + (not endpoint), dtype=torch.float64)
    return _new(points[:num].clone(), dtype=dtype)


def eye(N, M=None, k=0, dtype=float, order="C"):
    return _new(torch.arange(N)[:, None] + k == torch.arange(M or N), order, dtype)


def identity(n, dtype=float):
    return eye(n, dtype=dtype)


def shape(a):
    return asarray(a).shape


def ndim(a):
    return asarray(a).ndim


def may_share_memory(a, b):
    def span(x):
        reach = [(n - 1) * step for n, step in zip(x.shape, x.strides, strict=True)]
        start = _tensor(x).data_ptr() + py.sum(it for it in reach if it < 0)
        return start, start + py.sum(py.abs(it) for it in reach) + x.itemsize

    (low, high), (other_low, other_high) = span(a), span(b)
    return a.size > 0 and b.size > 0 and low < other_high and other_low < high


def transpose(a, axes=None):
    return asarray(a).T if axes is None else _view(a, _tensor(a).permute(axes))


permute_dims = transpose


def moveaxis(a, source, destination):
    return _view(a, _tensor(a).movedim(source, destination))


def expand_dims(a, axis):
    a = asarray(a)
    rank, shape = a.ndim + len(_tuple(axis)), list(a.shape)
    for it in sorted(range(rank)[it] for it in _tuple(axis)):
        shape.insert(it, 1)
    return a.reshape(shape)


def broadcast_to(a, shape):
    a = asarray(a)
    return _read_only(_view(a, _tensor(a).expand(shape)))


def broadcast_shapes(*shapes):
    return tuple(torch.broadcast_shapes(*[_tuple(it) for it in shapes]))


def broadcast_arrays(*arrays):
    whole = broadcast_shapes(*[shape(it) for it in arrays])
    return tuple(_view(it, _tensor(it).expand(whole)) for it in map(asarray, arrays))


def sliding_window_view(x, window_shape, axis=None, writeable=False):
    windows = _tensor(x)
    for it, length in zip(_axes(x, axis), _tuple(window_shape), strict=True):
        windows = windows.unfold(it, length, 1)
    return _view(x, windows) if writeable else _read_only(_view(x, windows))


def flip(m, axis=None):
    m = asarray(m)
    flipped = _axes(m, axis)
    return m[tuple(slice(None, None, -1 if it in flipped else 1) for it in range(m.ndim))]


def flipud(m):
    return flip(m, 0)


def fliplr(m):
    return flip(m, 1)


def rot90(m, k=1, axes=(0, 1)):
    if k % 2:
        return flip(m, axes[int(k % 4 == 1)]).swapaxes(*axes)
    return flip(m, axes if k % 4 else ())


def atleast_1d(a):
    a = asarray(a)
    return a if a.ndim else a[None]


def atleast_2d(a):
    a = atleast_1d(a)
    return a if a.ndim > 1 else a[None]


def atleast_3d(a):
    a = atleast_2d(a)
    return a if a.ndim > 2 else a[..., None]


def array_split(a, sections, axis=0):
    return [_view(a, it) for it in _tensor(a).tensor_split(sections, axis)]


def split(a, sections, axis=0):
    return [_view(a, it) for it in torch._split_evenly(_tensor(a), sections, axis)]


def hsplit(a, sections):
    return split(a, sections, py.min(1, a.ndim - 1))


def vsplit(a, sections):
    return split(a, sections)


def concatenate(arrays, axis=0):
    arrays = [asarray(it).ravel() if axis is None else asarray(it) for it in arrays]
    dtype = np.result_type(arrays)
    joined = torch.cat([_tensor(it).to(dtype._torch) for it in arrays], axis or 0)
    return _new(joined, arrays, dtype, copies=True)


concat = concatenate


def stack(arrays, axis=0):
    return concatenate([expand_dims(it, axis) for it in arrays], axis)


def vstack(arrays):
    return concatenate([atleast_2d(it) for it in arrays])


def hstack(arrays):
    return concatenate([atleast_1d(it) for it in arrays], int(ndim(arrays[0]) > 1))


def dstack(arrays):
    return concatenate([atleast_3d(it) for it in arrays], 2)


def column_stack(arrays):
    return concatenate([it if ndim(it) > 1 else atleast_2d(it).T for it in arrays], 1)


def _moved(a, tensor, order="C"):
    return _new(tensor, order, asarray(a).dtype, copies=True)


def _kept(a, tensor):
    """In the order that a copy of `a` would have."""
    return _moved(a, tensor, [copy(a)])


def tile(a, reps):
    tiled = _tensor(a).tile(_tuple(reps))
    return _kept(a, tiled) if tiled.shape == shape(a) else _moved(a, tiled)


def roll(a, shift, axis=None):
    return _kept(a, _tensor(a).roll(shift, axis))


def pad(a, pad_width, mode="constant", constant_values=0):
    widths = broadcast_to(pad_width, (a.ndim, 2))[::-1].ravel().tolist()
    padded = torch.nn.functional.pad(_tensor(a), widths, mode, constant_values)
    return _moved(a, padded, "F" if a.flags.f_contiguous and not a.flags.c_contiguous else "C")


def diag(v, k=0):
    v = asarray(v)
    return v.diagonal(k) if v.ndim == 2 else _moved(v, _tensor(v).diag(k))


def tril(m, k=0):
    return where(_new(torch.ones((shape(m) * 2)[-2:]).tril(k) > 0), m, zeros(1, asarray(m).dtype))


def triu(m, k=0):
    return where(_new(torch.ones((shape(m) * 2)[-2:]).triu(k) > 0), m, zeros(1, asarray(m).dtype))


def meshgrid(*lines, indexing="xy"):
    grids = torch.meshgrid([_tensor(copy(it)) for it in lines], indexing=indexing)
    return tuple(_new(it.clone(), copies=True) for it in grids)


def where(condition, *choices):
    if not choices:
        return asarray(condition).nonzero()
    operands = [asarray(condition, bool), *choices]
    return asarray(_ufunc(lambda c, a, b: torch.where(c.bool(), a, b), operands))


def outer(a, b):
    return asarray(a).reshape(-1, 1) * asarray(b).reshape(1, -1)


def einsum(equation, *arrays):
    tensors = [_tensor(it).to(np.result_type(arrays)._torch) for it in arrays]
    result = torch.einsum(equation, tensors)
    is_view = result.storage().data_ptr() == _tensor(arrays[0]).storage().data_ptr()
    return _view(arrays[0], result) if is_view else _new(result, "K")[()]


def array_equal(a, b):
    return shape(a) == shape(b) and bool((asarray(a) == b).all())


def isclose(a, b, rtol=1e-5, atol=1e-8):
    return _ufunc(lambda a, b: a.isclose(b, rtol, atol), [asarray(a, float), b])


def allclose(a, b, rtol=1e-5, atol=1e-8):
    return bool(isclose(a, b, rtol, atol).all())


def unravel_index(indices, shape, order="C"):
    step = 1 if order == "C" else -1
    return torch.unravel_index(asarray(indices), shape[::step])[::step]


def ndindex(*shape):
    return itertools.product(*map(range, _tuple(shape[0] if len(shape) == 1 else shape)))


def copyto(dst, src):
    dst[...] = src


def _each(op, fractions=False):
    def ufunc(*operands, out=None):
        result = _ufunc(op, operands, fractions)
        if out is not None:
            out[...] = result
        return result if out is None else out

    return ufunc


abs = absolute = _each(lambda x: x.clone() if x.dtype == torch.bool else x.abs())
add = _each(torch.add)
subtract = _each(torch.sub)
multiply = _each(torch.mul)
power = _each(torch.pow)
mod = _each(torch.remainder)
maximum = _each(torch.maximum)
minimum = _each(torch.minimum)
negative = _each(torch.neg)
sign = _each(torch.sign)
square = _each(torch.square)
floor = _each(torch.floor)
ceil = _each(torch.ceil)
isnan = _each(torch.isnan)
logical_and = _each(torch.logical_and)
logical_or = _each(torch.logical_or)
logical_not = _each(torch.logical_not)
exp = _each(torch.exp, True)
log = _each(torch.log, True)
sqrt = _each(torch.sqrt, True)
sin = _each(torch.sin, True)
cos = _each(torch.cos, True)
tanh = _each(torch.tanh, True)


def divide(a, b):
    return asarray(a) / b


def matmul(a, b):
    return asarray(a) @ b


def _reduced(op, a, axis, keepdims, dtype=None, order=None, **options):
    a = asarray(a)
    axes = _axes(a, axis)
    x = _tensor(a) if dtype is None else _tensor(a).to(np.dtype(dtype)._torch)
    # With no axes named, PyTorch would take all.
    result = op(x[..., None], [*axes, a.ndim], keepdim=True, **options)[..., 0]
    result = _new(result, order or [a], dtype, None if keepdims else axes)
    return result if result.ndim else result[()]


def _total(a):
    dtype = asarray(a).dtype
    return dtype if dtype.kind == "f" else np.uint64 if dtype.kind == "u" else np.int64


def _fraction(a):
    return asarray(a).dtype if asarray(a).dtype.kind == "f" else float


def _position(op, a, axis, keepdims):
    result = _new(op(_tensor(a), axis, keepdims))
    return result if result.ndim else result[()]


class _Shared:
    """Each is both a method and a function of `numpy`."""

    def sum(a, axis=None, dtype=None, keepdims=False):
        return _reduced(torch.sum, a, axis, keepdims, dtype or _total(a))

    def prod(a, axis=None, dtype=None, keepdims=False):
        return _reduced(torch.prod, a, axis, keepdims, dtype or _total(a))

    def mean(a, axis=None, dtype=None, keepdims=False):
        return _reduced(torch.mean, a, axis, keepdims, dtype or _fraction(a))

    def var(a, axis=None, ddof=0, keepdims=False):
        return _reduced(torch.var, a, axis, keepdims, _fraction(a), correction=ddof)

    def std(a, axis=None, ddof=0, keepdims=False):
        return _reduced(torch.std, a, axis, keepdims, _fraction(a), correction=ddof)

    def max(a, axis=None, keepdims=False):
        return _reduced(torch.amax, a, axis, keepdims, asarray(a).dtype)

    def min(a, axis=None, keepdims=False):
        return _reduced(torch.amin, a, axis, keepdims, asarray(a).dtype)

    def all(a, axis=None, keepdims=False):
        return _reduced(torch.all, a, axis, keepdims, bool)

    def any(a, axis=None, keepdims=False):
        return _reduced(torch.any, a, axis, keepdims, bool)

    def argmax(a, axis=None, keepdims=False):
        return _position(torch.argmax, a, axis, keepdims)

    def argmin(a, axis=None, keepdims=False):
        return _position(torch.argmin, a, axis, keepdims)

    def argsort(a, axis=-1):
        return _new(_tensor(a).argsort(axis))

    def cumsum(a, axis=None):
        a = np.ravel(a) if axis is None else asarray(a)
        return _new(_tensor(a).cumsum(axis or 0), [a], _total(a))

    def nonzero(a):
        return tuple(_new(_tensor(a).nonzero()).T)

    def clip(a, low=None, high=None):
        a = a if low is None else maximum(a, low)
        return a if high is None else minimum(a, high)

    def round(a, decimals=0):
        if asarray(a).dtype.kind != "f":
            return copy(a)
        return _ufunc(torch.round, [asarray(a) * 10.0**decimals]) / 10.0**decimals

    def dot(a, b):
        if not (ndim(a) > 0 and 0 < ndim(b) <= 2):
            raise NotImplementedError("dot is supported for vectors and matrices: use @ or *")
        return matmul(a, b)

    def trace(a):
        return asarray(a).diagonal().sum(-1)

    def swapaxes(a, axis1, axis2):
        return _view(a, _tensor(a).transpose(axis1, axis2))

    def diagonal(a, offset=0, axis1=0, axis2=1):
        return _read_only(_view(a, _tensor(a).diagonal(offset, axis1, axis2)))

    def squeeze(a, axis=None):
        if axis is not None and py.any(a.shape[it] != 1 for it in _tuple(axis)):
            raise ValueError(
                f"squeeze: only an axis of length 1 can go, and the shape is {a.shape}"
            )
        return _view(a, _tensor(a).squeeze(_axes(a, axis)))

    def repeat(a, repeats, axis=None):
        times = repeats if isinstance(repeats, int) else _tensor(repeats)
        return _moved(a, _tensor(a).repeat_interleave(times, axis))

    def take(a, indices, axis=None):
        a = np.ravel(a) if axis is None else asarray(a)
        return _moved(a, _tensor(a[torch._along(a, axis or 0, indices)]).clone())[()]


def sort(a, axis=-1):
    return _kept(a, _tensor(a).sort(axis).values)


class _Flags:
    def __init__(self, a):
        self.c_contiguous = self.contiguous = _tensor(a).is_contiguous()
        self.f_contiguous = _tensor(a.T).is_contiguous()
        self.owndata, self.writeable = a.base is None, a._is_writeable
        self.aligned, self.writebackifcopy, self._array = True, False, a

    def __getitem__(self, name):
        return getattr(self, {"C": "c_contiguous", "F": "f_contiguous"}.get(name, name.lower()))

    def __repr__(self):
        names = "C_CONTIGUOUS F_CONTIGUOUS OWNDATA WRITEABLE ALIGNED WRITEBACKIFCOPY"
        return "".join(f"  {name} : {self[name]}\n" for name in names.split())


class _Flat:
    def __init__(self, a):
        self.base = a

    def __iter__(self):
        return self.base.flatten()

    def __getitem__(self, index):
        return self.base.flatten()[index]

    def __setitem__(self, index, value):
        self.base[unravel_index(arange(self.base.size)[index], self.base.shape)] = value


class _Array(_Shared):
    flat = property(lambda a: _Flat(a))
    size = property(lambda a: _tensor(a).numel())
    itemsize = property(lambda a: a.dtype.itemsize)
    nbytes = property(lambda a: a.size * a.itemsize)
    flags = property(lambda a: _Flags(a))

    def astype(a, dtype, order="K", copy=True):
        return array(a, dtype, copy=copy or None, order=order)

    def copy(a, order="C"):
        return array(a, order=order)

    def fill(a, value):
        a[...] = value

    def setflags(a, write):
        a._is_writeable = bool(write)

    def sort(a, axis=-1):
        a[...] = sort(a, axis)

    def transpose(a, *axes):
        return transpose(a, axes[0] if len(axes) == 1 and a.ndim != 1 else axes or None)

    def view(a, dtype=None):
        return _view(a, _tensor(a).view(np.dtype(dtype or a.dtype)._torch))
