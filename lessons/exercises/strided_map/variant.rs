use support::{Array, indices};

pub fn map(x: &Array, out: &Array, f: &dyn Fn(f32) -> f32) {
    walk(x, out, f, 0, [x.layout.start, out.layout.start]);
}

fn walk(x: &Array, out: &Array, f: &dyn Fn(f32) -> f32, axis: usize, [from, to]: [isize; 2]) {
    if axis == x.shape().len() {
        return out.write(to, f(x.read(from)));
    }
    for index in indices(&x.shape()[axis..=axis]) {
        let i = index[0] as isize;
        walk(
            x,
            out,
            f,
            axis + 1,
            [from + i * x.layout.strides[axis], to + i * out.layout.strides[axis]],
        );
    }
}
