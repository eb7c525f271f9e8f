//! Whole snippets: what they print, how their lines are reported, and what stops them.

use stridewise_script::{Line, Origin, Run, run};
use stridewise_tensor::Device;

fn on_cpu(source: &str) -> Run {
    let done = run(source, &Device::cpu());
    assert_eq!(done.error, None, "{source}");
    done
}

fn refusal(source: &str) -> String {
    run(source, &Device::cpu()).error.expect(source).to_string()
}

fn last_line(source: &str) -> Line {
    on_cpu(source).lines.pop().unwrap()
}

#[test]
fn each_prints_what_python_does() {
    let cases = include_str!("../../../../tests/cases/printed.txt").replace('\r', "");
    for case in format!("\n{cases}").split("\n=== ").skip(1) {
        let (source, expected) =
            case.split_once('\n').unwrap().1.split_once("--- prints\n").unwrap();
        let printed = String::from_iter(on_cpu(source).lines.into_iter().map(|it| it.printed));
        assert_eq!(printed.trim_end(), expected.trim_end());
    }
}

#[test]
fn a_copy_in_a_function_is_charged_to_its_own_line_each_time() {
    let done = on_cpu(
        "def flat(t):\n    return t.reshape(-1)\nx = torch.zeros(6, 10)\n\
         for turn in range(50):\n    y = flat(x.T if turn % 2 else x)",
    );
    let lines = done.lines.iter().filter(|it| it.number == 2);
    let copied = |line: &Line| line.copies.iter().map(|it| it.bytes).sum::<u64>();
    let outcomes = lines.map(|it| (it.results[0].origin, it.times, copied(it)));
    assert_eq!(Vec::from_iter(outcomes), [(Origin::View, 25, 0), (Origin::Copy, 25, 25 * 240)]);
    assert!(done.lines.len() == 5 && done.lines.iter().all(|it| it.number == 2 || copied(it) == 0));
}

#[test]
fn numpy_reports_the_copy_that_is_its_result() {
    for (line, copies) in [
        ("np.rot90(x)[::-1]", 0),
        ("x.T.ravel('F')", 0),
        ("np.zeros_like(x.T)", 0),
        ("x.T.sum(0) * 2.5", 0),
        ("np.asarray(x.T)", 0),
        ("x.T.ravel()", 1),
        ("x.flatten()", 1),
        ("np.stack([x, x.astype('f4')])", 2),
        ("np.ascontiguousarray(x.T)", 1),
    ] {
        let line = last_line(&format!("x = np.arange(6).reshape(2, 3)\ny = {line}"));
        assert_eq!(line.copies.len(), copies, "{line:?}");
    }
}

#[test]
fn a_model_too_large_to_hold_runs_without_values() {
    let done = on_cpu(
        "mlp = nn.Sequential(*[nn.Linear(16384, 16384) for _ in range(40)], nn.LayerNorm(16384))\n\
         x = torch.randn(64, 4096, 16384)\nsmall = torch.ones(2)\n\
         y = mlp(x).view(64, 4096, 128, 128).transpose(1, 2)\n\
         y = F.scaled_dot_product_attention(y, y, y).softmax(-1).transpose(1, 2).reshape(64, -1)\n\
         y.sum().backward()\ntotal = torch.zeros(1)\ntotal += y.mean().detach()\nprint(total, small)",
    );
    let copy = done.lines.iter().flat_map(|it| &it.copies).next().unwrap();
    assert_eq!((copy.bytes, done.tensors["y"].shape()), (16 << 30, &[64, 1 << 26][..]));
    assert_eq!(done.lines.last().unwrap().printed, "tensor(..., size=(1,)) tensor([1., 1.])\n");
}

#[test]
fn an_endless_loop_meets_the_step_limit() {
    for source in [
        "while True: pass",
        "a = []\nwhile True: a = [a, {1: a}]",
        "a = [0]\nfor n in a: a.append([n] * 1000)",
        "x = torch.ones(512, 512)\nwhile True:\n    try:\n        x = x + x\n    except Exception:\n        pass",
    ] {
        let message = refusal(source);
        assert!(message.starts_with("line ") && message.contains("1000000 steps"), "{message}");
    }
}

#[test]
fn rings_are_printed_compared_and_freed() {
    let source = "x = torch.ones(2)\na, b = [x], [x]\na.append(a); b.append(b)\n\
                  def f(): return f, a\nprint(len(str(a)) < 999, a == b)";
    let done = on_cpu(source);
    assert_eq!(done.lines.last().unwrap().printed, "True False\n");
    assert!(done.tensors["x"].is_sole_owner());
}

#[test]
fn the_classic_surprises_are_explained() {
    let notes = |source: &str| last_line(source).notes.join("\n");
    let expanded = notes("x = torch.zeros(2)\nrows = x.expand(3, 2)\nrows[0, 0] = 5");
    assert_eq!(
        expanded,
        "each slot that is written is 3 elements of rows, whose axis 0 has stride 0"
    );
    assert_eq!(notes("x = torch.zeros(2)\nrows = x[:1].expand(3, 1)\nx[1] = 5"), "");

    let image = "x = torch.ones(2, 3, 4, 5).to(memory_format=torch.channels_last)\n";
    assert!(
        notes(&format!("{image}y = x.relu().softmax(1)"))
            .starts_with("softmax loses channels-last")
    );
    assert_eq!(notes(&format!("{image}y = F.conv2d(x * 2, torch.ones(2, 3, 1, 1))")), "");

    for line in
        ["y = x.cuda()", "y = x.to('cuda')", "y = torch.ones(1, device=torch.device('cuda:0'))"]
    {
        assert!(notes(&format!("x = torch.ones(1)\n{line}")).starts_with("nothing moves to cuda"));
    }

    let stale = refusal(
        "w = torch.ones(3, requires_grad=True)\nh = w.exp()\nother = w * 2\n\
         h[0] = 1\nother += 1\n(h + other).sum().backward()",
    );
    assert!(stale.contains("line 4 wrote to h: h[0] = 1"), "{stale}");
}

#[test]
fn a_value_of_the_wrong_kind_is_refused() {
    for source in [
        "x = torch.ones(2)\ndel x[0]",
        "class A: pass\nA.__init__ = 'pop'\nA()",
        "(1, 2).append(3)",
        "from numpy import _new\n_new(torch.ones(2), [torch.ones(2, 2)])",
    ] {
        assert!(refusal(source).starts_with("line "));
    }
}
