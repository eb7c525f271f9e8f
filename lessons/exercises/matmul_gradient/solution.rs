use support::Tensor;

/// Given the gradient of the matrix product `a · b`, give those of `a` and of `b`.
pub fn matmul_gradient(upstream: &Tensor, a: &Tensor, b: &Tensor) -> (Tensor, Tensor) {
    // begin answer
    (upstream.matmul(&b.t()), a.t().matmul(upstream))
    // end answer
}
