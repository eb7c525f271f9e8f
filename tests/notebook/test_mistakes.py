"""A failed cell says what went wrong and where, and loses as little as it can."""

import pytest


def test_a_panic_is_an_error_and_earlier_variables_survive(kernel):
    kernel.run("let x = Tensor::arange(6).view([2, 3]);")
    cell = kernel.attempt('println!("so far");\nlet flat = x.t().view([6]);')
    assert (cell.reply["status"], cell.reply["ename"]) == ("error", "Panic")
    assert cell.reply["evalue"].startswith("view([6]) needs a copy")
    assert "at line 2: let flat = x.t().view([6]);" in cell.report
    assert cell.printed == "so far\n"
    assert kernel.run("x.sum().item()").result == "15.0"


def test_a_variable_that_a_failed_cell_binds_again_keeps_its_old_value(kernel):
    kernel.run("let y = Tensor::arange(6);")
    assert kernel.attempt("let y = y.view([7]);").reply["ename"] == "Panic"
    assert kernel.run("y.shape().to_vec()").result == "[6]"


def test_a_caught_panic_is_no_error(kernel):
    assert kernel.run('std::panic::catch_unwind(|| panic!("mine")).is_err()').result == "true"


def test_a_failed_question_mark_is_an_error(kernel):
    cell = kernel.attempt('let data = FashionMnist::read("nowhere")?;')
    assert cell.reply["status"] == "error"
    assert "there is no train-images-idx3-ubyte" in cell.reply["evalue"]
    view = "attempt(|| Tensor::ones([3, 2]).t().view([6]))?;"
    said = kernel.attempt(f'eprintln!("aside"); {view}').reply["evalue"]
    assert said.startswith("view([6]) needs a copy") and "use reshape([6])" in said


def test_a_compile_error_points_into_the_cell(kernel):
    lines = kernel.attempt("let π = 3.0;\nlet area = π * radius;").report.splitlines()
    code = next(at for at, line in enumerate(lines) if "let area" in line)
    assert lines[code].startswith("2 |")
    assert lines[code + 1].index("^^^^^^") == lines[code].index("radius")


@pytest.mark.parametrize(
    ("slip", "fix", "repaired"),
    [
        ("let c = a + 1.0; a.sum()", "lend it as &a", "let c = &a + 1.0; a.sum()"),
        ("let lengths = a.shape();", "x.shape().to_vec()", "let lengths = a.shape().to_vec();"),
        ("let alias = &a;", "x.clone()", "let alias = a.clone();"),
        (
            "let words = ('a'..='c').map(String::from);",
            "`words` cannot be kept",
            "let words: Vec<String> = ('a'..='c').map(String::from).collect();",
        ),
        ("a[:, 0]", "a.slice(s![:, 0])", "a.slice(s![:, 0])"),
        ("let d = a[0, 1];", "a.slice(s![0, 1])", "let d = a.slice(s![0, 1]);"),
        ("a @ b", "a.matmul(&b)", "a.matmul(&b)"),
        ("let e = a @ b;", "a.matmul(&b)", "let e = a.matmul(&b);"),
        ("a[0]", "x.slice(0)", "a.slice(0)"),
        ("a.T", "x.t()", "a.t()"),
        ("a.sum(0)", "sum_over(axes)", "a.sum_over(0)"),
        ("a.view(4, 1)", "view([2, 3])", "a.view([4, 1])"),
        ("print(a)", 'println!("{x}")', 'println!("{a}")'),
    ],
)
def test_a_python_users_slip_gets_a_fix_that_works(kernel, slip, fix, repaired):
    kernel.run("let (a, b) = (Tensor::ones([2, 2]), Tensor::ones([2, 2]));")
    report = kernel.attempt(slip).report
    assert report.splitlines()[-1].startswith("fix: "), report
    assert fix in report.splitlines()[-1]
    kernel.run(repaired)


def test_a_tensor_that_an_earlier_cell_moved_is_explained(kernel):
    kernel.run("let given = Tensor::ones([2]);")
    kernel.run("let taken = given * 2.0;")
    assert "fix: an earlier cell moved `given`" in kernel.attempt("given.sum()").report


def test_cells_queued_behind_a_failure_are_not_run(kernel):
    # A new kernel still owes replies to the questions that it was asked while it started.
    kernel.run("()")
    for code in ['panic!("first");', "let behind = 1;"]:
        kernel.client.execute(code)
    replies = [kernel.client.get_shell_msg(timeout=60)["content"] for _ in range(2)]
    assert [reply["status"] for reply in replies] == ["error", "aborted"]
    assert kernel.attempt("behind").reply["status"] == "error"


def test_the_kernel_outlives_a_crash(kernel):
    assert kernel.attempt("std::process::abort();").reply["ename"] == "Crash"
    assert kernel.run("Tensor::ones([3]).sum().item()").result == "3.0"
