"""`torch.nn`: `Module`, and the usual layers. Their first weights are not PyTorch's."""

import math

import torch
import torch.nn.functional as F
from torch import nn


class Module:
    training = True
    _buffers = ()

    def __call__(self, *values, **named):
        return self.forward(*values, **named)

    def __repr__(self):
        lines = [f"\n({name}): {it}".replace("\n", "\n  ") for name, it in self.named_children()]
        return type(self).__name__ + "(" + "".join(lines) + ("\n)" if lines else ")")

    def register_buffer(self, name, tensor, persistent=True):
        self._buffers += (name,)
        setattr(self, name, tensor)

    def add_module(self, name, member):
        setattr(self, name, member)

    register_parameter = add_module

    def _members(self, kind):
        return [(name, it) for name, it in vars(self).items() if isinstance(it, kind)]

    def named_children(self):
        return iter(self._members(Module))

    def named_modules(self):
        found = {self: ""}
        for prefix, child in self._members(Module):
            for name, it in child.named_modules():
                found.setdefault(it, f"{prefix}.{name}" if name else prefix)
        return ((name, it) for it, name in found.items())

    def _tensors(self, is_wanted):
        found = {}
        for prefix, module in self.named_modules():
            for name, it in module._members(torch.Tensor):
                if is_wanted(isinstance(it, nn.Parameter), name in module._buffers):
                    found.setdefault(id(it), (f"{prefix}.{name}" if prefix else name, it))
        return iter(found.values())

    def named_parameters(self):
        return self._tensors(lambda is_parameter, _: is_parameter)

    def named_buffers(self):
        return self._tensors(lambda _, is_buffer: is_buffer)

    def state_dict(self):
        return {name: it.detach() for name, it in self._tensors(max)}

    def children(self):
        return (it for _, it in self.named_children())

    def modules(self):
        return (it for _, it in self.named_modules())

    def parameters(self):
        return (it for _, it in self.named_parameters())

    def apply(self, function):
        for child in self.children():
            child.apply(function)
        function(self)
        return self

    def train(self, mode=True):
        return self.apply(lambda it: setattr(it, "training", mode))

    def eval(self):
        return self.train(False)

    def requires_grad_(self, requires_grad=True):
        for it in self.parameters():
            it.requires_grad = requires_grad
        return self

    def zero_grad(self, set_to_none=True):
        torch.optim.SGD(self.parameters()).zero_grad(set_to_none)

    def to(self, *target, memory_format=None, **more):
        for _, it in self._tensors(max):
            order = memory_format if it.ndim == 4 else None
            new = it.to(*target, memory_format=order, **more)
            if new is not it and it.is_floating_point():
                it.data = new
        return self

    def cpu(self):
        return self

    def cuda(self):
        return self.to("cuda")

    def float(self):
        return self.to(torch.float32)

    def double(self):
        return self.to(torch.float64)

    def half(self):
        return self.to(torch.float16)

    def bfloat16(self):
        return self.to(torch.bfloat16)


class ModuleDict(Module):
    def __init__(self, modules=()):
        for name, it in dict(modules).items():
            self[name] = it

    def __getitem__(self, name):
        return getattr(self, name)

    def __setitem__(self, name, module):
        setattr(self, name, module)

    def __iter__(self):
        return list(dict(self.items()))

    def items(self):
        return self._members(Module)

    def values(self):
        return self.children()


class ModuleList(Module):
    def __init__(self, modules=()):
        self.extend(modules)

    def __getitem__(self, index):
        part = list(self)[index]
        return self._of(part) if isinstance(index, slice) else part

    def __iter__(self):
        return self.children()

    def __len__(self):
        return len(self._members(Module))

    def _of(self, modules):
        return type(self)().extend(modules)

    def append(self, module):
        return self.extend([module])

    def extend(self, modules):
        for number, it in enumerate(modules, len(self)):
            setattr(self, str(number), it)
        return self


class Sequential(ModuleList):
    def __init__(self, *layers):
        if layers and isinstance(layers[0], dict):
            for name, it in layers[0].items():
                setattr(self, name, it)
        else:
            self.extend(layers)

    def forward(self, x):
        for layer in self:
            x = layer(x)
        return x


class Identity(Module):
    def __init__(self, *_values, **_named):
        pass

    def forward(self, x):
        return x


class Linear(Module):
    def __init__(self, in_features, out_features, bias=True):
        self.in_features, self.out_features = in_features, out_features
        self.weight = nn._weights((out_features, in_features), in_features**-0.5)
        self.bias = nn._weights(out_features, in_features**-0.5) if bias else None

    def __repr__(self):
        sizes = f"in_features={self.in_features}, out_features={self.out_features}"
        return f"Linear({sizes}, bias={self.bias is not None})"

    def forward(self, x):
        return F.linear(x, self.weight, self.bias)


class Embedding(Module):
    def __init__(self, num_embeddings, embedding_dim):
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.weight = nn._weights((num_embeddings, embedding_dim), None)

    def forward(self, x):
        return F.embedding(x, self.weight)


class Conv1d(Module):
    _rank = 1

    def __init__(
        self,
        in_channels,
        out_channels,
        kernel_size,
        stride=1,
        padding=0,
        dilation=1,
        groups=1,
        bias=True,
    ):
        sides = (kernel_size,) * self._rank if isinstance(kernel_size, int) else kernel_size
        shape = (in_channels // groups, *sides)
        self.in_channels, self.out_channels, self.kernel_size = in_channels, out_channels, sides
        self.stride, self.padding, self.dilation, self.groups = stride, padding, dilation, groups
        self.weight = nn._weights((out_channels, *shape), math.prod(shape) ** -0.5)
        self.bias = nn._weights(out_channels, math.prod(shape) ** -0.5) if bias else None

    def forward(self, x):
        conv = F.conv1d if self._rank == 1 else F.conv2d
        return conv(
            x, self.weight, self.bias, self.stride, self.padding, self.dilation, self.groups
        )


class Conv2d(Conv1d):
    _rank = 2


class _Norm(Module):
    weight = bias = None

    def _begin(self, shape, eps, has_weight, has_bias):
        self.eps = eps
        if has_weight:
            self.weight = nn.Parameter(torch.ones(shape))
        if has_weight and has_bias:
            self.bias = nn.Parameter(torch.zeros(shape))


class LayerNorm(_Norm):
    def __init__(self, normalized_shape, eps=1e-5, elementwise_affine=True, bias=True):
        self.normalized_shape = normalized_shape
        self._begin(normalized_shape, eps, elementwise_affine, bias)

    def forward(self, x):
        return F.layer_norm(x, self.normalized_shape, self.weight, self.bias, self.eps)


class RMSNorm(LayerNorm):
    def __init__(self, normalized_shape, eps=None, elementwise_affine=True):
        super().__init__(normalized_shape, eps, elementwise_affine, False)

    def forward(self, x):
        return F.rms_norm(x, self.normalized_shape, self.weight, self.eps)


class GroupNorm(_Norm):
    def __init__(self, num_groups, num_channels, eps=1e-5, affine=True):
        self.num_groups = num_groups
        self._begin(num_channels, eps, affine, True)

    def forward(self, x):
        return F.group_norm(x, self.num_groups, self.weight, self.bias, self.eps)


class BatchNorm1d(_Norm):
    def __init__(self, num_features, eps=1e-5, momentum=0.1, affine=True):
        self.momentum = momentum
        self._begin(num_features, eps, affine, True)
        self.register_buffer("running_mean", torch.zeros(num_features))
        self.register_buffer("running_var", torch.ones(num_features))

    def forward(self, x):
        running, learned = (self.running_mean, self.running_var), (self.weight, self.bias)
        return F.batch_norm(x, *running, *learned, self.training, self.momentum, self.eps)


class BatchNorm2d(BatchNorm1d):
    pass


class Dropout(Module):
    def __init__(self, p=0.5, inplace=False):
        self.p = p

    def forward(self, x):
        return F.dropout(x, self.p, self.training and self.p > 0)


class MultiheadAttention(Module):
    def __init__(self, embed_dim, num_heads, dropout=0.0, bias=True, batch_first=False):
        self.embed_dim, self.num_heads, self.batch_first = embed_dim, num_heads, batch_first
        self.dropout = dropout
        self.in_proj_weight = nn._weights((3 * embed_dim, embed_dim), (1.5 / embed_dim) ** 0.5)
        self.in_proj_bias = nn.Parameter(torch.zeros(3 * embed_dim)) if bias else None
        self.out_proj = Linear(embed_dim, embed_dim, bias)

    def forward(self, *values, **named):
        return self.attention(*values, **named)

    def attention(
        self,
        query,
        key,
        value,
        key_padding_mask=None,
        need_weights=True,
        attn_mask=None,
        average_attn_weights=True,
        is_causal=False,
    ):
        if query.ndim != 3:
            raise NotImplementedError("MultiheadAttention without a batch axis is not supported")
        biases = [None] * 3 if self.in_proj_bias is None else self.in_proj_bias.chunk(3)
        parts = zip((query, key, value), self.in_proj_weight.chunk(3), biases, strict=True)
        order = (0, 2, 1, 3) if self.batch_first else (1, 2, 0, 3)
        q, k, v = [F.linear(*it).unflatten(2, (self.num_heads, -1)).permute(order) for it in parts]
        logits = q @ k.mT / q.size(-1) ** 0.5
        if attn_mask is not None:
            logits = _masked(logits, attn_mask.view_as(logits) if attn_mask.ndim > 2 else attn_mask)
        if key_padding_mask is not None:
            logits = _masked(logits, key_padding_mask[:, None, None])
        weights = F.dropout(logits.softmax(-1), self.dropout, self.training and self.dropout > 0)
        # As in PyTorch's own, the tokens are the slowest axis, so `batch_first` gives a transpose.
        y = self.out_proj((weights @ v).permute(2, 0, 1, 3).flatten(2))
        y = y.transpose(0, 1) if self.batch_first else y
        # Its fused kernel, which is only for inference, gives a contiguous one.
        is_fused = query is key and key is value and self.num_heads % 2 == 0
        if is_fused and not (self.training or y.requires_grad or self.in_proj_bias is None):
            y = y.contiguous()
        weights = weights.mean(1) if average_attn_weights else weights
        return y, weights if need_weights else None


def _masked(logits, mask):
    return logits + mask if mask.is_floating_point() else logits.masked_fill(mask, -math.inf)


def _layer(name, function, *first):
    """A layer that passes its arguments on to a function, after its input."""

    class Layer(Module):
        def __init__(self, *values, **named):
            self.values, self.named = values, named
            if first and not values:
                self.named = {**dict([first]), **named}
            if name in ("ReLU", "SiLU") and values:
                self.values, self.named = (), {"inplace": values[0]}

        def forward(self, *inputs):
            return function(*inputs, *self.values, **self.named)

    Layer.__name__ = name
    return Layer


Flatten = _layer("Flatten", torch.flatten, "start_dim", 1)
Unflatten = _layer("Unflatten", torch.unflatten)
ReLU = _layer("ReLU", F.relu)
LeakyReLU = _layer("LeakyReLU", F.leaky_relu)
GELU = _layer("GELU", F.gelu)
SiLU = _layer("SiLU", F.silu)
ELU = _layer("ELU", F.elu)
Mish = _layer("Mish", F.mish)
Tanh = _layer("Tanh", F.tanh)
Sigmoid = _layer("Sigmoid", F.sigmoid)
Softmax = _layer("Softmax", F.softmax)
LogSoftmax = _layer("LogSoftmax", F.log_softmax)
MaxPool1d = _layer("MaxPool1d", F.max_pool1d)
MaxPool2d = _layer("MaxPool2d", F.max_pool2d)
AvgPool1d = _layer("AvgPool1d", F.avg_pool1d)
AvgPool2d = _layer("AvgPool2d", F.avg_pool2d)
AdaptiveAvgPool2d = _layer("AdaptiveAvgPool2d", F.adaptive_avg_pool2d)
PixelShuffle = _layer("PixelShuffle", F.pixel_shuffle)
PixelUnshuffle = _layer("PixelUnshuffle", F.pixel_unshuffle)
Unfold = _layer("Unfold", F.unfold)
Upsample = _layer("Upsample", F.interpolate)
MSELoss = _layer("MSELoss", F.mse_loss)
L1Loss = _layer("L1Loss", F.l1_loss)
NLLLoss = _layer("NLLLoss", F.nll_loss)
CrossEntropyLoss = _layer("CrossEntropyLoss", F.cross_entropy)
BCELoss = _layer("BCELoss", F.binary_cross_entropy)
BCEWithLogitsLoss = _layer("BCEWithLogitsLoss", F.binary_cross_entropy_with_logits)
