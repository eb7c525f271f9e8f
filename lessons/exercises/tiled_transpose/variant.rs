use support::Array;

pub fn transpose(x: &Array, out: &Array) {
    let (rows, columns) = (x.shape()[0], x.shape()[1]);
    for left in (0..columns).step_by(16) {
        for i in 0..rows {
            (left..columns.min(left + 16))
                .for_each(|j| out.write(j * rows + i, x.read(i * columns + j)));
        }
    }
}
