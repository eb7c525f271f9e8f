use support::Tensor;

pub fn permute_gradient(upstream: &Tensor, order: &[usize]) -> Tensor {
    let mut places: Vec<usize> = (0..order.len()).collect();
    places.sort_by_key(|&place| order[place]);
    upstream.permute(places)
}
