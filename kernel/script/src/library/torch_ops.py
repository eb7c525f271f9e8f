"""PyTorch's ops that are only a line or two of others, and a tensor's further methods."""

import math

import torch

cfloat = torch.complex64


class no_grad:
    _records = False

    def __call__(self, function):
        def forward(*values, **named):
            with self:
                return function(*values, **named)

        return forward


class enable_grad(no_grad):
    _records = True


class inference_mode(no_grad):
    def __init__(self, mode=True):
        self._records = not mode


class device:
    def __init__(self, name):
        self.type = str(name).split(":")[0]

    def __str__(self):
        return self.type

    def __repr__(self):
        return f"device(type='{self.type}')"

    def __eq__(self, other):
        return self.type == getattr(other, "type", None)


class cuda:
    def is_available():
        return False

    def synchronize():
        pass


class finfo:
    def __init__(self, dtype=torch.float32):
        bits = {torch.float16: (10, 15), torch.bfloat16: (7, 127), torch.float32: (23, 127)}
        fraction, power = bits.get(dtype, (52, 1023))
        self.eps, self.tiny = 2.0**-fraction, 2.0 ** (1 - power)
        self.max = (2 - self.eps) * 2.0**power
        self.min = -self.max


def compile(model, **_options):
    return model


def is_tensor(x):
    return isinstance(x, torch.Tensor)


def as_tensor(data, dtype=None, device=None):
    if hasattr(data, "strides"):
        data = torch.from_numpy(data)
    data = data if is_tensor(data) else torch.tensor(data, dtype)
    return data.to(device, dtype)


def empty_strided(size, stride, **options):
    last = sum((length - 1) * step for length, step in zip(size, stride, strict=True))
    return torch.empty(0 if 0 in size else last + 1, **options).as_strided(size, stride)


def empty_permuted(size, physical_layout, **options):
    order = list(physical_layout)
    stored = torch.empty([size[axis] for axis in order], **options)
    return stored.permute([order.index(axis) for axis in range(len(order))])


def _at_least(tensors, indices):
    tensors = tensors[0] if len(tensors) == 1 else tensors
    if not is_tensor(tensors):
        return tuple(_at_least([x], indices) for x in tensors)
    return tensors[indices[tensors.ndim]] if tensors.ndim < len(indices) else tensors


def atleast_1d(*tensors):
    return _at_least(tensors, [None])


def atleast_2d(*tensors):
    return _at_least(tensors, [(None, None), None])


def atleast_3d(*tensors):
    return _at_least(tensors, [(None, None, None), (None, ..., None), (..., None)])


def hstack(tensors):
    tensors = atleast_1d(tensors)
    return torch.cat(tensors, min(1, tensors[0].ndim - 1))


def vstack(tensors):
    return torch.cat(atleast_2d(tensors))


row_stack = vstack


def dstack(tensors):
    return torch.cat(atleast_3d(tensors), 2)


def column_stack(tensors):
    return hstack([x.reshape(-1, 1) if x.ndim < 2 else x for x in tensors])


def broadcast_shapes(*shapes):
    rank = max(len(it) for it in [(), *shapes])
    padded = [[0] + [1] * (rank - len(it)) + list(it) for it in [(), *shapes]]
    return sum(torch.empty(it) for it in padded).shape[1:]


def broadcast_tensors(*tensors):
    return tuple(x.expand(broadcast_shapes(*[x.shape for x in tensors])) for x in tensors)


def meshgrid(*tensors, indexing="ij"):
    lines = list(tensors if is_tensor(tensors[0]) else tensors[0])
    axes = list(range(len(lines)))
    if indexing == "xy" and len(axes) > 1:
        axes[:2] = 1, 0
    shape = [lines[axis].numel() for axis in axes]
    return tuple(
        line.view([-1 if it == axis else 1 for it in axes]).expand(shape)
        for axis, line in enumerate(lines)
    )


def cartesian_prod(*tensors):
    return torch.stack([x.flatten() for x in meshgrid(tensors)], 1).squeeze(1)


def block_diag(*tensors):
    blocks, row, column = atleast_2d(list(tensors)), 0, 0
    whole = sum(x[:0, :0].flatten() for x in blocks)
    whole = whole.new_zeros([sum(x.size(axis) for x in blocks) for axis in (0, 1)])
    for x in blocks:
        whole[row : row + x.size(0), column : column + x.size(1)] = x
        row, column = row + x.size(0), column + x.size(1)
    return whole


def unravel_index(indices, shape):
    return tuple(indices // math.prod(shape[at + 1 :]) % shape[at] for at in range(len(shape)))


def complex(real, imag):
    return torch._complex.complex(real, imag)


def polar(size, angle):
    return complex(size * angle.cos(), size * angle.sin())


def view_as_complex(x):
    return torch._complex.view_as_complex(x)


def view_as_real(z):
    return z._pairs[...]


def _split_evenly(x, sections, dim):
    if isinstance(sections, int) and x.size(dim) % sections:
        raise RuntimeError(f"a length of {x.size(dim)} does not split into {sections} equal parts")
    return x.tensor_split(sections, dim)


def _replaced(x, part, source):
    x = x.clone()
    part(x).copy_(source)
    return x


def _along(x, dim, index):
    return (slice(None),) * (dim % x.ndim) + (index,)


class _Shared:
    """Each is both a method and a function of `torch`."""

    def adjoint(x):
        return x.mT.conj()

    def addmm(x, a, b, beta=1, alpha=1):
        return beta * x + alpha * a.mm(b)

    def argwhere(x):
        return x.nonzero()

    def baddbmm(x, a, b, beta=1, alpha=1):
        return beta * x + alpha * a.bmm(b)

    def conj(x):
        return x if is_tensor(x) else x.conj()

    def diag(x, diagonal=0):
        return x.diag_embed(diagonal) if x.ndim == 1 else x.diagonal(diagonal).contiguous().clone()

    def diag_embed(x, offset=0, dim1=-2, dim2=-1):
        shape = list(x.shape[:-1])
        for axis in sorted([dim1 % (x.ndim + 1), dim2 % (x.ndim + 1)]):
            shape.insert(axis, x.size(-1) + abs(offset))
        return x.new_zeros(shape).diagonal_scatter(x, offset, dim1, dim2)

    def diagflat(x, offset=0):
        return x.flatten().diag_embed(offset)

    def diagonal_scatter(x, src, offset=0, dim1=0, dim2=1):
        return _replaced(x, lambda it: it.diagonal(offset, dim1, dim2), src)

    def select_scatter(x, src, dim, index):
        return _replaced(x, lambda it: it.select(dim, index), src)

    def slice_scatter(x, src, dim=0, start=None, end=None, step=1):
        return _replaced(x, lambda it: it[_along(x, dim, slice(start, end, step))], src)

    def hsplit(x, sections):
        return _split_evenly(x, sections, min(1, x.ndim - 1))

    def vsplit(x, sections):
        return _split_evenly(x, sections, 0)

    def dsplit(x, sections):
        return _split_evenly(x, sections, 2)

    def fliplr(x):
        return x.flip(1)

    def flipud(x):
        return x.flip(0)

    def index_add(x, dim, index, source, alpha=1):
        index = index.view([-1 if axis == dim % x.ndim else 1 for axis in range(x.ndim)])
        return x.scatter_add(dim, index.expand_as(source), source * alpha)

    def index_copy(x, dim, index, source):
        return x.clone().index_copy_(dim, index, source)

    index_fill = index_copy

    def is_floating_point(x):
        return x.dtype.is_floating_point

    def isclose(x, other, rtol=1e-5, atol=1e-8):
        return (x == other) | (((x - other).abs() <= atol + rtol * other.abs()) & other.isfinite())

    def lerp(x, end, weight):
        return x + weight * (end - x)

    def masked_select(x, mask):
        x, mask = broadcast_tensors(x, mask)
        return x[mask]

    def narrow_copy(x, dim, start, length):
        return x.narrow(dim, start, length).clone(memory_format=torch.contiguous_format)

    def rot90(x, k=1, dims=(0, 1)):
        a, b = dims
        if k % 2:
            return x.flip(b if k % 4 == 1 else a).transpose(a, b)
        return x.flip(a, b) if k % 4 else x.clone(memory_format=torch.contiguous_format)

    def take(x, index):
        return x.flatten()[index]

    def take_along_dim(x, indices, dim=None):
        if dim is None:
            return x.flatten()[indices.flatten()]
        others = [n if n != 1 else m for n, m in zip(x.shape, indices.shape, strict=True)]
        others[dim] = -1
        return x.expand(others).gather(dim, indices.expand(others))

    def tile(x, *dims):
        dims = dims if isinstance(dims[0], int) else dims[0]
        return x.repeat([1] * (x.ndim - len(dims)) + list(dims))


class _Storage:
    def __init__(self, x):
        self.whole = x.storage()

    def data_ptr(self):
        return self.whole.data_ptr()

    def nbytes(self):
        return self.whole.nbytes

    size = nbytes


class _DType:
    @property
    def itemsize(dtype):
        return torch.empty((), dtype=dtype).element_size()

    @property
    def is_floating_point(dtype):
        return "float" in str(dtype)


class _Tensor(_Shared):
    is_cuda = False
    device = device("cpu")
    H = mH = property(_Shared.adjoint)
    real = property(_Shared.conj)
    itemsize = property(lambda x: x.element_size())
    nbytes = property(lambda x: x.numel() * x.element_size())

    def nelement(x):
        return x.numel()

    def untyped_storage(x):
        return _Storage(x)

    def dim_order(x):
        return tuple(sorted(range(x.ndim), key=lambda it: (x.stride(it), x.size(it)), reverse=True))

    def new_empty(x, *size, dtype=None):
        return x.new_zeros(*size, dtype=dtype)

    def new_full(x, size, fill_value, dtype=None):
        return torch.full(size, fill_value, dtype=dtype or x.dtype)

    def new_tensor(x, data, dtype=None):
        return torch.tensor(data, dtype or x.dtype)

    def index_add_(x, dim, index, source, alpha=1):
        return x.copy_(x.index_add(dim, index, source, alpha))

    def index_copy_(x, dim, index, source):
        x[_along(x, dim, index)] = source
        return x

    index_fill_ = index_copy_

    def masked_scatter_(x, mask, source):
        mask = mask.expand_as(x)
        x[mask] = source.flatten()[: mask.sum()]
        return x

    def normal_(x, mean=0.0, std=1.0):
        return x.copy_(torch.randn_like(x) * std + mean)

    def uniform_(x, a=0.0, b=1.0):
        return x.copy_(torch.rand_like(x) * (b - a) + a)

    def resize_(x, *size):
        shape = torch.empty(*size)
        if x.storage_offset() + shape.numel() > x.storage().numel():
            raise NotImplementedError("resize_ to a larger storage is not supported")
        x.data = x.as_strided(shape.shape, shape.stride())
        return x
