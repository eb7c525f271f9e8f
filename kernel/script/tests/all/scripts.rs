//! What is pasted, what is refused, and that nothing panics.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stridewise_script::{Origin, Run, run};
use stridewise_tensor::{Device, Tensor};

fn on_cpu(source: &str) -> Run {
    run(source, &Device::cpu())
}

fn printed(source: &str) -> String {
    let done = on_cpu(source);
    assert_eq!(done.error, None);
    done.lines.into_iter().map(|line| line.printed).collect()
}

#[test]
fn code_as_people_paste_it() {
    let pastes = [
        "import torch\nimport torch.nn.functional as F\n\nx = torch.arange(6).view(2, 3)  # \
         grid\ny = x.T",
        ">>> import torch\n>>> x = torch.arange(6).view(2,\n...     3)\n>>> x\ntensor([[0, 1, \
         2],\n        [3, 4, 5]])\n>>> x.shape\ntorch.Size([2, 3])\n>>> y = x.t()",
        ">>> x = torch.arange(6).view(2, 3)\ny = x.mT",
        "In [1]: x = torch.arange(6).view(2, 3)\n\nIn [2]: x.stride()\nOut[2]: (3, 1)\n\nIn [3]: \
         y = x.T",
        "\u{feff}```python\r\n    import torch as t; from torch import arange\r\n    y = \
         t.transpose(arange(6).view(2, −1), 0, 1)\r\n```\r\n",
        "rows, columns = 2, 1 + 2\nwith torch.no_grad():\n\ty = (torch.arange(rows * \
         columns)\n\t  .reshape([rows, columns])\n\t  .permute(dims=(1, 0)))",
        "x = torch.tensor([[0, 1, 2], [3, 4, 5],], device=“cpu”)\ny = x.\\\n  permute(*range(1, \
         -1, -1))",
    ];
    for paste in pastes {
        let done = on_cpu(paste);
        assert_eq!(done.error, None, "{paste}");
        assert_eq!(done.tensors["y"], Tensor::from([[0, 3], [1, 4], [2, 5]]), "{paste}");
    }
}

#[test]
fn plain_values_are_pythons() {
    let cases = [
        (
            "-2 ** 2, 2 ** -1, 2 ** 3 ** 2, -7 // 2, -7 % 3, 7 / 2, 1 + 2 * 3 - 4",
            "(-4, 0.5, 512, -4, 2, 3.5, 3)",
        ),
        (
            "x = torch.ones(2, 3); x.shape[::-1], x.stride(), len(x), x.shape == (2, 3)",
            "(torch.Size([3, 2]), (3, 1), 2, True)",
        ),
        (
            "x = torch.ones(2); x.contiguous() is x, x[:] is x, x.grad is None, x[1].data_ptr() \
             - x.data_ptr()",
            "(True, False, True, 4)",
        ),
        ("n = 2; print(f'{n=} {n / 3:.2f} {{}}', [1] * n, sep='|')", "n=2 0.67 {}|[1, 1]"),
        (
            "v, i = torch.tensor([[1, 5], [7, 2]]).max(dim=1); v.tolist(), i.tolist()",
            "([5, 7], [1, 0])",
        ),
    ];
    for (source, expected) in cases {
        assert_eq!(printed(source).trim_end(), expected);
    }
}

#[test]
fn a_block_ends_with_its_indent() {
    let source = "w = torch.ones(2, requires_grad=True)\n(w * 3).sum().backward()\n\
                  with torch.no_grad():\n    w -= 0.5 * w.grad\n    w.grad.zero_()\n\
                  print(w.tolist(), w.grad.tolist(), (w * 2).requires_grad)";
    assert_eq!(printed(source), "[-0.5, -0.5] [0.0, 0.0] True\n");
}

#[test]
fn each_line_tells_where_its_storage_came_from() {
    use Origin::*;
    let lines = [
        ("x = torch.zeros(2, 3)", New),
        ("a = x.T[1:]", View),
        ("a = x.reshape(6)", View),
        ("a = x.T.reshape(6)[1:]", Copy),
        ("a = x.float()", View),
        ("a = x.double()", Copy),
        ("a = x[[0]]", Copy),
        ("a = (x + 1).T", New),
        ("x[0] += 1", InPlace),
        ("x[[0]] += 1", InPlace),
        ("torch.exp(x, out=x)", InPlace),
    ];
    let done = on_cpu(&lines.map(|(line, _)| line).join("\n"));
    assert_eq!(
        Vec::from_iter(done.lines.iter().map(|line| line.results[0].origin)),
        lines.map(|(_, origin)| origin)
    );
    assert_eq!(done.tensors["x"].log().round(), Tensor::from([[2, 2, 2], [0, 0, 0]]));
}

#[test]
fn a_mistake_gets_its_line_and_the_nearest_name() {
    let mistakes = [
        "y = x.trasnpose(0, 1)",
        "y = torch.zero(3)",
        "y = F.soft_max(x, 1)",
        "y = torch.nn.LSTM(2, 3)",
        "y = nn.Liner(2, 3)",
        "y = x.frobnicate()",
        "y = weights + 1",
        "y = x.sum(dims=1)",
        "y = x.narrow(1)",
        "y = x.to(torch.complex64)",
        "y = xs + 1",
        "import pandas as pd\ny = pd.read_csv('a')",
        "y = torch.exp(np.zeros(3))",
        "for row in x:",
        "def f(t):\n    return t.T.view(6)\ny = [f(x) for _ in x]",
        "if x.sum() > 0:\n        y = 1\n    y = 2",
        "y = x.sum(0",
        "y = x.T.view(6)",
        "y = x[::-1]",
        "y = x[0.5]",
        "y = x.sum + 1",
        "y = 0 < x < 1",
        "y = torch.tensor([[1, 2], [3]])",
        "x[:, 1:] += x[:, :2]",
        "y = torch.zeros(100_000, 100_000).tolist()",
        "y = x[0, 0].expand(10**6, 10**6).sum().item()",
    ];
    let refusal = |line| {
        let done = on_cpu(&format!("x = torch.zeros(2, 3)\n{line}"));
        format!("{}\n", done.error.expect(line))
    };
    insta::assert_snapshot!(mistakes.map(refusal).join("\n"));
}

#[test]
fn memory_and_nesting_are_bounded() {
    let deep =
        |open: &str, close: &str| format!("x = {}1{}", open.repeat(100_000), close.repeat(100_000));
    let sources = [
        deep("(", ")"),
        deep("[", "]"),
        deep("-", ""),
        deep("1 ** ", ""),
        deep("abs(", ")"),
        deep("not ", ""),
        deep("lambda: ", ""),
        deep("1 if 1 else ", ""),
        deep("[1 for x in ", "]"),
        String::from_iter((0..100).map(|depth| format!("{}if True:\n", " ".repeat(depth)))),
        "a = [0]\n".to_owned() + &"a = [a]\n".repeat(100) + "torch.tensor(a)",
        "a = [0]\n".to_owned() + &"a = [a, a]\n".repeat(40) + "torch.tensor(a)",
        "def f(n):\n    return f(n + 1)\nf(0)".to_owned(),
        "class A:\n    def __repr__(self): return str([[self]])\nprint(A())".to_owned(),
        "class A: pass\nA.__call__ = A()\nA()()".to_owned(),
        "s = 'ab'\nwhile True: s += s".to_owned(),
        "a = [0] * 10**12".to_owned(),
        "a = range(10**12)".to_owned(),
        "a = torch.zeros(10**12, 0).unbind()".to_owned(),
        "a = torch.arange(2**28)[5].item()".to_owned(),
        "a = 1\n".repeat(10_001),
        " ".repeat(2 << 20),
    ];
    for source in sources {
        let error = on_cpu(&source).error.unwrap().to_string();
        assert!(error.contains("past the limit") && error.len() < 400, "{error:.400}");
    }
    assert_eq!(printed(&format!("1{}", " + 1".repeat(100_000))), "100001\n");
    assert_eq!(printed(&format!("{}1{}", "(".repeat(64), ")".repeat(64))), "1\n");
}

const ARGUMENTS: [&str; 24] = [
    "x",
    "x.T",
    "x[0]",
    "x[0, 0]",
    "x[:0]",
    "x[None]",
    "x[None, None]",
    "x.long()",
    "x > 1",
    "w",
    "0",
    "1",
    "2",
    "-1",
    "2**62",
    "-2**62",
    "0.5",
    "True",
    "None",
    "(1, 0)",
    "[]",
    "[x, w]",
    "'same'",
    "torch.bool",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_call_panics(
        name in prop::sample::select(stridewise_script::supported_names()),
        arguments in prop::collection::vec(prop::sample::select(&ARGUMENTS[..]), 1..5),
    ) {
        let call = match name.strip_prefix("Tensor").or(name.strip_prefix("ndarray")) {
            Some(method) => format!("({}){method}({})", arguments[0], arguments[1..].join(", ")),
            None => format!("{name}({})", arguments.join(", ")),
        };
        let call = if name.starts_with('n') && !name.starts_with("nn") { call.replace("(x", "(x.numpy()") } else { call };
        let start = "import einops, itertools, functools; x = torch.arange(6.0).view(2, 3)\nw = x.clone().requires_grad_() * 1";
        let done = on_cpu(&format!("{start}\ny = {}\nprint(y)\ny.sum().backward()", call));
        prop_assert!(done.lines.len() >= 2, "{:?}", done.error);
    }

    #[test]
    fn no_text_panics(pieces in prop::collection::vec(0_usize..62, 1..9)) {
        let all: Vec<_> = "x|x|x|1|0|-1|[|[|]|]|(|)|,|:|:|...|None|True|=|+=|**|@|~|.T|.grad|.shape|*|'|f'{|}'|#|\n|\\|é|>>> \
             |1e|2**62|[0]|x > 0|with torch.no_grad():|import |print|is|;|\n  |if |else|for x in |lambda|def f(|class A|{|}|\"\"\"|not |return|try:|except|del |%|:=|np.ones(2)".split('|').collect();
        let done = on_cpu(&format!("x = torch.ones(2, 2)\nx{}", pieces.iter().map(|&piece| all[piece]).collect::<String>()));
        prop_assert!(done.error.is_none_or(|error| error.to_string().starts_with("line ") || error.to_string().contains("belongs in")));
    }
}

#[test]
fn every_copy_within_a_statement_is_listed() {
    let start = "x = torch.zeros(2, 4, 8, 4)\nw = torch.zeros(16, 3)\n";
    let cases: [(&str, &[(&str, u64)]); 4] = [
        ("y = w.t().contiguous() * 2", &[("contiguous", 16 * 3 * 4)]),
        ("y = x.transpose(1, 2).reshape(2, 8, 16) @ w", &[("reshape", 256 * 4)]),
        ("print(w[[0, 1]].double().sum())", &[("index", 6 * 4), ("double", 6 * 8)]),
        ("y = x.reshape(2, 8, 16).contiguous().float() @ w", &[]),
    ];
    for (line, expected) in cases {
        let done = on_cpu(&format!("{start}{line}"));
        let copies = done.lines[2].copies.iter().map(|copy| (&copy.op[..], copy.bytes));
        assert_eq!(Vec::from_iter(copies), expected, "{line}");
    }
}

#[test]
fn attention_keeps_the_order_of_its_query() {
    for (heads, copies) in [("view(2, 5, 3, 4).transpose(1, 2)", 0), ("view(2, 3, 5, 4)", 1)] {
        let done = on_cpu(&format!(
            "q = torch.randn(2, 5, 12).{heads}\n\
             y = F.scaled_dot_product_attention(q, q, q).transpose(1, 2).reshape(2, 5, 12)"
        ));
        assert_eq!(done.lines[1].copies.len(), copies);
    }
}

/// The strides are PyTorch's.
#[test]
fn signals_and_picked_elements_lie_as_in_pytorch() {
    let turned = "x = torch.ones(2, 8, 3).transpose(1, 2)";
    let cases: [(_, &[i64]); 6] = [
        ("F.avg_pool1d(x, 2)", &[12, 1, 3]),
        ("F.max_pool1d(x, 2)", &[12, 4, 1]),
        ("F.max_pool1d(x.requires_grad_(), 2)", &[12, 1, 3]),
        ("F.conv1d(x, torch.ones(5, 3, 2))", &[35, 7, 1]),
        ("F.conv1d(x, torch.ones(5, 2, 3).transpose(1, 2))", &[35, 1, 5]),
        ("torch.ones(2, 2, 1, 3).permute(2, 0, 1, 3)[:, torch.tensor([0, 1])][0]", &[6, 3, 1]),
    ];
    for (call, strides) in cases {
        assert_eq!(
            on_cpu(&format!("{turned}\ny = {call}")).tensors["y"].strides(),
            strides,
            "{call}"
        );
    }
}

#[test]
fn the_target_of_an_update_is_worked_out_once() {
    // A second draw would move values about, and not only add to them.
    let done = on_cpu(
        &("x = torch.arange(6) * 100\n".to_owned() + &"x[torch.randperm(6)[:2]] += 1\n".repeat(9)),
    );
    let added = &done.tensors["x"] - Tensor::arange(6) * 100;
    assert!(added.sum().item() == 18.0 && added.min().item() >= 0.0 && added.max().item() <= 9.0);
}

#[test]
fn code_after_a_prompt_is_run_or_refused() {
    for prompt in ["In [2]:", "In [2]: x", ">>> x\ntensor([0.,\n        0.], dtype=torch.float32)"]
    {
        let after = |code: &str| on_cpu(&format!("x = torch.zeros(2)\n{prompt}\n{code}"));
        for code in ["def f():\n    yield x", "%timeit x.add_(1)"] {
            assert!(after(code).error.is_some(), "{prompt} {code}");
        }
        for code in [
            "for i in range(1):\n    x += 1",
            "if True: x += 1",
            "  x += 1",
            "(x).add_(1)",
            "%time x += 1",
            "x += 1\nx\nOut[3]:\ntensor([1., 1.])",
        ] {
            assert_eq!(after(code).tensors["x"], Tensor::ones([2]), "{prompt} {code}");
        }
    }
}
