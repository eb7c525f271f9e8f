use support::{Array, indices};

pub fn reduce(x: &Array, out: &Array, axis: usize, identity: f32, f: &dyn Fn(f32, f32) -> f32) {
    indices(out.shape()).for_each(|index| out.write(offset(out, &index), identity));
    for mut index in indices(x.shape()) {
        let value = x.read(offset(x, &index));
        index[axis] = 0;
        let slot = offset(out, &index);
        out.write(slot, f(out.read(slot), value));
    }
}

fn offset(array: &Array, index: &[usize]) -> isize {
    let steps = index.iter().zip(&array.layout.strides);
    array.layout.start + steps.map(|(&i, stride)| i as isize * stride).sum::<isize>()
}
