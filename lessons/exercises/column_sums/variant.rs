use support::Array;

pub fn column_sums(x: &Array, out: &Array) {
    let (rows, columns) = (x.shape()[0], x.shape()[1]);
    for left in (0..columns).step_by(8) {
        let (mut totals, width) = ([0.0; 8], 8.min(columns - left));
        for i in 0..rows {
            (0..width).for_each(|j| totals[j] += x.read(i * columns + left + j));
        }
        (0..width).for_each(|j| out.write(left + j, totals[j]));
    }
}
