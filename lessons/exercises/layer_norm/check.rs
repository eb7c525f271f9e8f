use judge::*;

use super::answer;

use nn::Module;

pub fn check(case: &mut Case) -> Verdict {
    let (width, epsilon) = (case.between(2..=4), 0.25);
    let shape = [case.shape(1..=2), vec![width]].concat();
    let (x, layer) = (
        case.tensor(&shape),
        nn::LayerNorm { weight: case.tensor(&[width]), bias: case.tensor(&[width]), epsilon },
    );
    let (weight, bias) = (lend(&layer.weight), lend(&layer.bias));
    case.differentiable(
        &x,
        |case, x| call!(case, layer_norm(&x, &weight, &bias, epsilon)),
        |x| layer.forward(x),
    )
}
