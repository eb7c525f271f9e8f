use judge::*;

use super::answer;

fn forward(op: &str, x: &Tensor) -> Tensor {
    match op {
        "mul" => x.prod(),
        "add" => x.sum(),
        "neg" => -x,
        "inv" => x.reciprocal(),
        "exp" => x.exp(),
        "log" => x.log(),
        "relu" => x.relu(),
        _ => x.sigmoid(),
    }
}

pub fn check(case: &mut Case) -> Verdict {
    let op = case.pick(&["mul", "add", "neg", "inv", "exp", "log", "relu", "sigmoid"]);
    let x = case.tensor(&[if ["mul", "add"].contains(&op) { 2 } else { 1 }]).double();
    let x = if op == "log" { x.abs() } else { x }.requires_grad();
    let (inputs, want) = (x.to_vec::<f64>(), forward(op, &x).sum());
    want.backward();
    let (result, derivatives) = call!(case, apply(op, &inputs));
    close(result, want).map_err(|it| it.about("the result"))?;
    close(derivatives, x.grad()).map_err(|it| it.about("the derivatives"))
}
