"""Random straight-line PyTorch programs, which reach far more of `eval` than the stored cases."""

from math import prod
from random import Random

# In a step, {x} is the last result and {o} another tensor of its shape. {d} and {e} are axes,
# {n} and {m} are small numbers, {k} is True or False, and {s} is a slice.
VIEWS = """
{x}.transpose({d}, {e}); {x}.movedim({d}, {e}); {x}.unsqueeze({d}); {x}.squeeze({d}); {x}.squeeze()
{x}.T; {x}.mT; {x}.t(); {x}.flatten({d}, {e}); {x}.flatten(); {x}.reshape(-1, {n}); {x}.view(-1)
{x}.view({n}, -1); {x}.narrow({d}, {m}, {n}); {x}.diagonal({m}, {d}, {e}); {x}.unfold({d}, {n}, 2)
{x}.select({d}, {m}); {x}.contiguous(); {x}[{s}]; {x}[..., {s}]; {x}[{s}, None, {s}]; {x}[{m}]
{x}[None].expand(2, *{x}.shape); {x}.split({n}, {d})[-1]; {x}.chunk({n}, {d})[0]
{x}.unbind({d})[-1]; {x}.unflatten({d}, (1, -1)); {x}.detach() + {x}
"""
COPIES = """
{x}.clone(); {x}.flip({d}); {x}.repeat(2, 1, 1, 2); torch.cat([{x}, {o}], {d}); {x}.double()
torch.stack([{x}, {o}], {d}); F.pad({x}, ({m}, 1), value=2); {x}.tril({m}); {x}.triu({m})
{x}.index_select({d}, torch.tensor([0, 1, 0])); {x}.gather({d}, {o}.argmax({d}, keepdim=True))
{x}.scatter_add({d}, {o}.argmin({d}, keepdim=True), {x}); {x}.float(); {x}.long(); {x}.bool()
{x}.scatter({d}, {o}.argmax({d}, keepdim=True), 3); torch.zeros_like({x})
"""
PICKS = "{x}[{o} > 0]; {x}[[0, -1]]; {x}[:, torch.tensor([[0], [1]])]; {x}[[0, 1], ..., [1, 0]]"
ELEMENTWISE = """
{x} + {o}; {x} - {o}; {x} * {o}; {x} / ({o}.abs() + 1); {o} * {x}[..., :1]; 2 - {x}; {x} / 2; -{x}
{x} ** 2; {x} ** 3; 2 ** {x}.clamp(0, 3); {x} // 2; {x} % -3; {x} * 0.5; {x} + True; {x}.abs()
{x}.relu(); {x}.tanh(); {x}.sigmoid(); {x}.sin(); {x}.cos(); {x}.erf(); {x}.floor(); {x}.round()
{x}.sign(); {x}.clamp(-1, 1); {x}.clamp(min=0.5); torch.maximum({x}, {o}); {x}.minimum({o})
({x}.abs() + 1).log(); {x}.abs().log1p(); ({x}.abs() + 1).rsqrt(); {x}.tanh().exp(); F.gelu({x})
F.gelu({x}, approximate='tanh'); F.silu({x}); F.softplus({x}); F.leaky_relu({x}, 0.1)
{x} > {o}; {x} <= {o}; {x} != 0; ({x} >= 0) & ~({o} < 0); torch.where({o} > 0, {x}, {o})
torch.where({x} > 0, 1.5, {x}); {x}.masked_fill({o} > 0, 2); {x}.sub({o}, alpha=2)
"""
REDUCTIONS = """
{x}.sum({d}, keepdim={k}); {x}.sum(); {x}.mean({d}, keepdim={k}); {x}.amax({d}); {x}.amin({d})
{x}.prod({d}); {x}.max(); {x}.min({d}).values; {x}.max({d}, keepdim={k})[1]; {x}.argmax()
{x}.argmin({d}, keepdim={k}); {x}.var({d}, correction=0); {x}.std({d}, unbiased=False); {x}.norm()
{x}.logsumexp({d}, keepdim={k}); {x}.softmax({d}); {x}.log_softmax({d}); {x}.cumsum({d})
{x}.any({d}); {x}.all(); {x}.sum(({d}, {e}))
"""
PRODUCTS = "{x} @ {o}.mT; {x}.flatten() @ {o}.flatten(); {x} @ {o}.flatten(0, -2).T"
NETWORKS = """
F.max_pool2d({x}, {n}, stride=1, padding={n} // 2); F.max_pool1d({x}, 2); F.avg_pool2d({x}, (1, 2))
F.avg_pool1d({x}, 3, 2, 1); F.conv2d({x}, {o}[..., :2, :2], stride={n}, padding=1)
F.conv1d({x}, {o}[..., :2], {o}[:, 0, 0], padding=2, dilation={n})
F.conv2d({x}, {o}[..., :2, :], padding='same'); F.conv1d({x}, {o}[:, :1], groups={x}.shape[1])
F.layer_norm({x}, {x}.shape[-1:], eps=0.1); F.linear({x}, {o}.flatten(0, -2)); F.mse_loss({x}, {o})
F.cross_entropy({x}, {o}.argmax(1), reduction='none'); F.cross_entropy({x}, {o}.softmax(1))
F.binary_cross_entropy_with_logits({x}, {o}.sigmoid(), reduction='sum')
F.binary_cross_entropy({x}.tanh().sigmoid(), {o}.sigmoid())
F.scaled_dot_product_attention({x}, {o}, {x}, is_causal={k})
"""
WRITES = """
{x} += {o}; {x}.mul_({o}); {x}[{s}] = {o}[{s}]; {x}[..., {s}] *= {o}[..., {s}]; {x}[{m}] = 2
{x}.relu_(); {x}.T.sub_(1); {x}.copy_({o}); {x}[{o} > 0] = 1; {x}.clamp_(-1, 1); {x}.div_(2)
{x}[0].add_({x}[-1]); {x}.diagonal().zero_(); {x}[{s}].tanh_(); {x}.masked_fill_({o} > 0, 0)
{x}[[1, 0]] = {o}[:2]; {o}[{s}] += {x}[{s}]
"""


def steps(*groups: str) -> list[str]:
    lines = [line for group in groups for line in group.strip().splitlines()]
    return [step.strip() for line in lines for step in line.split(";")]


def creation(random: Random, dtype: str) -> list[str]:
    shape = [random.choice([1, 2, 2, 3, 3, 4]) for _ in range(random.choice([1, 2, 2, 3, 3, 4]))]
    if random.random() < 0.04:
        shape[0] = 0
    order = random.sample(range(len(shape)), len(shape))
    values = f"(torch.arange({prod(shape)}) * {random.randint(2, 99)} % 23 - 11) / 4"
    tracking = ".requires_grad_()" if dtype == "float64" else ""
    return [
        f"leaf = ({values}).to(torch.{dtype}).reshape({shape}){tracking}",
        f"x = leaf{random.choice(['', '.clone()'])}.permute({order})",
    ]


def candidate(random: Random, last: str, number: int, is_plain: bool) -> tuple[list[str], str]:
    """Lines for one more step, which PyTorch may well refuse, and the name of their result."""
    # PyTorch lets much pass on integers and empty tensors that it refuses on floats.
    demanding = [PICKS, NETWORKS, PRODUCTS] if is_plain else []
    group = random.choice([VIEWS, VIEWS, COPIES, ELEMENTWISE, REDUCTIONS, WRITES, *demanding])
    bounds = [random.choice(["", "", "1", "-1", "2"]) for _ in range(2)]
    step = random.choice(steps(group)).format(
        x=last,
        o=f"o{number}",
        d=random.randint(-2, 2),
        e=random.randint(-2, 2),
        n=random.randint(1, 3),
        m=random.randint(-1, 1),
        k=random.random() < 0.5,
        s=":".join([*bounds, random.choice(["", "", "2"])]),
    )
    values = f"(torch.arange({last}.numel()) * 7 % 13 - 6).reshape({last}.shape)"
    other = f"o{number} = {values}.to({last}.dtype)"
    if group == WRITES:
        return [other, step], f"o{number}" if step.startswith("o") else last
    return [other, f"x{number} = {step}"], f"x{number}"
