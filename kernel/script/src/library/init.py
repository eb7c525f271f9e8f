"""`torch.nn.init`. A write through `data` is one that autograd does not see."""


def _fans(x):
    return x[0].numel(), x[:, 0].numel()


def constant_(x, val):
    x.data.fill_(val)
    return x


def zeros_(x):
    return constant_(x, 0)


def ones_(x):
    return constant_(x, 1)


def normal_(x, mean=0.0, std=1.0):
    x.data.normal_(mean, std)
    return x


def trunc_normal_(x, mean=0.0, std=1.0, a=-2.0, b=2.0):
    normal_(x, mean, std).data.clamp_(a, b)
    return x


def uniform_(x, a=0.0, b=1.0):
    x.data.uniform_(a, b)
    return x


def xavier_normal_(x, gain=1.0):
    return normal_(x, std=gain * (2 / sum(_fans(x))) ** 0.5)


def xavier_uniform_(x, gain=1.0):
    bound = gain * (6 / sum(_fans(x))) ** 0.5
    return uniform_(x, -bound, bound)


def _kaiming(x, a=0, mode="fan_in", nonlinearity="leaky_relu"):
    gains = {"relu": 2, "leaky_relu": 2 / (1 + a * a), "tanh": 25 / 9}
    return (gains.get(nonlinearity, 1) / _fans(x)[int(mode == "fan_out")]) ** 0.5


def kaiming_normal_(x, **options):
    return normal_(x, std=_kaiming(x, **options))


def kaiming_uniform_(x, **options):
    bound = 3**0.5 * _kaiming(x, **options)
    return uniform_(x, -bound, bound)
