use judge::*;

use super::answer;

use answer::Op;

pub fn check(case: &mut Case) -> Verdict {
    let leaves = [[2, 2].as_slice(), &[2]].map(|shape| case.tensor(shape).requires_grad());
    let (mut ops, mut values) = (vec![Op::Leaf, Op::Leaf], leaves.to_vec());
    let mut a = 0;
    for _ in 0..case.between(1..=5) {
        let b = case.below(values.len());
        let (x, y) = (&values[a], &values[b]);
        let (op, value) = match case.below(5) {
            0 => (Op::Add(a, b), x + y),
            1 => (Op::Relu(a), x.relu()),
            2 => (Op::Permute(a, vec![1, 0]), x.t()),
            3 if y.rank() == 2 => (Op::Matmul(a, b), x.matmul(y)),
            _ => (Op::Mul(b, a), y * x),
        };
        a = values.len();
        ops.push(op);
        values.push(value);
    }
    let upstream = case.tensor(&[2, 2]);
    values[a].try_backward(&upstream)?;
    let (values, upstream) =
        (Vec::from_iter(values.iter().map(|it| lend(&it.detach()))), lend(&upstream));
    let got = call!(case, gradients(&ops, &values, &upstream));
    same(got.len(), ops.len()).map_err(|it| it.about("the number of gradients"))?;
    for (node, leaf) in leaves.iter().enumerate() {
        let want = leaf.try_grad().unwrap_or(leaf.zeros_like());
        close(got[node].clone(), want).map_err(|it| it.about(&format!("node {node}")))?;
    }
    Ok(())
}
