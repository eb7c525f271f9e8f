"""Complex tensors, as far as views and rotary embeddings need them.

One is kept as what `view_as_real` gives: a real tensor whose last axis holds each pair.
"""

import torch


class _Complex:
    dtype = torch.complex64
    real = property(lambda z: z._pairs[..., 0])
    imag = property(lambda z: z._pairs[..., 1])
    shape = property(lambda z: z.real.shape)
    ndim = property(lambda z: z.real.ndim)
    mT = property(lambda z: z.transpose(-2, -1))
    mH = property(lambda z: z.adjoint())

    def __init__(z, pairs):
        z._pairs = pairs

    def _each(z, view):
        """The same view of the real parts and of the imaginary ones."""
        real = view(z.real)
        if real.untyped_storage().data_ptr() != z._pairs.untyped_storage().data_ptr():
            return complex(real, view(z.imag))
        return _Complex(real.as_strided([*real.shape, 2], [*real.stride(), 1]))

    def __getitem__(z, index):
        return z._each(lambda part: part[index])

    def view(z, *shape):
        return z._each(lambda part: part.view(*shape))

    def reshape(z, *shape):
        return z._each(lambda part: part.reshape(*shape))

    def transpose(z, a, b):
        return z._each(lambda part: part.transpose(a, b))

    def unsqueeze(z, dim):
        return z._each(lambda part: part.unsqueeze(dim))

    def size(z, dim=None):
        return z.real.size(dim)

    def stride(z):
        return tuple(it // 2 for it in z.real.stride())

    def conj(z):
        return complex(z.real, -z.imag)

    def adjoint(z):
        return z.mT.conj()

    def __mul__(z, w):
        if not isinstance(w, _Complex):
            return complex(z.real * w, z.imag * w)
        return complex(z.real * w.real - z.imag * w.imag, z.real * w.imag + z.imag * w.real)

    __rmul__ = __mul__

    def __eq__(z, w):
        return (z._pairs == w._pairs).all(-1)

    def __repr__(z):
        return f"torch.view_as_complex({z._pairs})"


def complex(real, imag):
    return _Complex(torch.stack(torch.broadcast_tensors(real, imag), -1))


def view_as_complex(x):
    *others, last = x.stride()
    if x.dtype != torch.float32:
        raise NotImplementedError("the only complex dtype that is supported is complex64")
    if x.size(-1) != 2 or last != 1 or any(it % 2 for it in [*others, x.storage_offset()]):
        raise RuntimeError(
            "view_as_complex needs a last axis of length 2 and stride 1, and even strides "
            f"before it, but shape {list(x.shape)} has strides {list(x.stride())}"
        )
    return _Complex(x)


def view(x, _dtype):
    return view_as_complex(x.unflatten(-1, (-1, 2)))


def randn(*size, dtype):
    return complex(torch.randn(*size) * 0.5**0.5, torch.randn(*size) * 0.5**0.5)
