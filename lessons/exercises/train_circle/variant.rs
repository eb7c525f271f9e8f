use support::Tensor;

pub fn forward(points: &Tensor, [weight1, bias1, weight2, bias2]: &[Tensor; 4]) -> Tensor {
    (points.matmul(weight1) + bias1).tanh().matmul(weight2) + bias2
}

pub fn train(points: &Tensor, signs: &Tensor, parameters: &[Tensor; 4]) {
    let mut velocities = parameters.each_ref().map(|it| it.like(&[0.0], &[]));
    for _ in 0..300 {
        (-(forward(points, parameters) * signs) + 1.0).relu().mean().backward();
        for (parameter, velocity) in parameters.iter().zip(&mut velocities) {
            *velocity = &*velocity * 0.9 + parameter.grad();
            parameter.add_scaled_(velocity, -0.05);
            parameter.zero_grad();
        }
    }
}
