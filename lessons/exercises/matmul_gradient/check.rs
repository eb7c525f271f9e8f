use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let [rows, depth, columns] = [0; 3].map(|_| case.between(1..=3));
    let [a, b] = [[rows, depth], [depth, columns]].map(|shape| case.tensor(&shape).requires_grad());
    let upstream = case.tensor(&[rows, columns]);
    a.matmul(&b).try_backward(&upstream)?;
    let (want_a, want_b) = (a.grad(), b.grad());
    let [upstream, a, b] = [upstream, a, b].map(|it| lend(&it.detach()));
    let (of_a, of_b) = call!(case, matmul_gradient(&upstream, &a, &b));
    close(of_a, want_a).map_err(|it| it.about("the gradient of a"))?;
    close(of_b, want_b).map_err(|it| it.about("the gradient of b"))
}
