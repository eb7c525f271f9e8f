//! Fits a line by gradient descent, and finds the step size as it goes.
//!
//! A compiled function cannot look at a value, so it cannot decide whether a step was too long or
//! when to stop. Rust does that, between two compiled pieces.

use stridewise::prelude::*;

const POINTS: usize = 1000;
const MOST_STEPS: usize = 200;

fn loss([x, y, weights]: [&Tensor; 3]) -> Tensor {
    mse_loss(&x.matmul(weights), y)
}

fn main() {
    let (x, truth) = (Tensor::randn([POINTS, 3]), Tensor::from([2.0, -1.0, 0.5]));
    let (y, mut weights) = (x.matmul(&truth), Tensor::zeros([3]));

    let mut gradient_at = compile(
        |[x, y, weights]| {
            let weights = weights.requires_grad();
            let loss = loss([x, y, &weights]);
            loss.backward();
            [loss, weights.grad()]
        },
        [&x, &y, &weights],
    );
    // The size of the step is an input. A number in the closure would be fixed for good.
    let mut trial_step = compile(
        |[x, y, weights, gradient, size]| {
            let moved = weights - gradient * size;
            [loss([x, y, &moved]), moved]
        },
        [&x, &y, &weights, &weights, &Tensor::from(1.0)],
    );

    let mut size = 8.0_f32;
    for step in 0..MOST_STEPS {
        let [before, gradient] = gradient_at.run([&x, &y, &weights]);
        if before.item() < 1e-9 {
            break;
        }
        let [after, moved] = trial_step.run([&x, &y, &weights, &gradient, &Tensor::from(size)]);
        let is_taken = after.item() < before.item() / 2.0;
        let verdict = if is_taken { "taken" } else { "too long" };
        println!("{step:2}: a step of {size} gives a loss of {:.2e}: {verdict}", after.item());
        if is_taken {
            weights = moved;
        } else {
            size /= 2.0;
        }
    }
    println!("weights {:.3?}", weights.to_vec::<f32>());
}
