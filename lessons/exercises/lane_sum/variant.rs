use support::{Array, LANES};

pub fn lane_sum(x: &Array) -> f32 {
    let count = x.shape()[0];
    let mut total = 0.0;
    let mut next = 0;
    while next < count {
        let is_whole = next + LANES <= count;
        total += if is_whole { x.read_lanes(next).iter().sum() } else { x.read(next) };
        next += if is_whole { LANES } else { 1 };
    }
    total
}
