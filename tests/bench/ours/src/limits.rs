//! What the machine can do at best, on all its cores and without our library.

use std::hint::black_box;
use std::thread;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use stridewise::Tensor;

use crate::worker::Work;

const COPY_BYTES: usize = 1 << 24;
/// Enough that starting the threads takes no time to speak of.
const COPIES: usize = 40;
const STEPS: usize = 20_000_000;
/// Independent totals, so that no multiply-add waits for the one before.
const TOTALS: usize = 12;

/// The work's result is how many bytes it moved, or how many operations it did.
pub fn prepare(op: &str) -> Option<Work<Tensor>> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    match op {
        "copy_limit" => {
            let (from, mut to) = (vec![1_u8; COPY_BYTES], vec![2_u8; COPY_BYTES]);
            let share = COPY_BYTES.div_ceil(cores);
            Some(Box::new(move || {
                thread::scope(|scope| {
                    for (to, from) in to.chunks_mut(share).zip(from.chunks(share)) {
                        scope.spawn(|| {
                            (0..COPIES).for_each(|_| black_box(&mut *to).copy_from_slice(from))
                        });
                    }
                });
                Tensor::from(2 * COPIES * COPY_BYTES)
            }))
        }
        "arithmetic_limit" => Some(Box::new(move || {
            let one_core = || dispatch!(Level::new(), simd => multiply_and_add(simd));
            Tensor::from(thread::scope(|scope| {
                let threads = Vec::from_iter((0..cores).map(|_| scope.spawn(one_core)));
                threads.into_iter().flat_map(|thread| thread.join()).sum::<usize>()
            }))
        })),
        _ => None,
    }
}

#[inline(always)]
fn multiply_and_add<S: Simd>(simd: S) -> usize {
    let (factor, term) =
        (S::f32s::splat(simd, black_box(0.5)), S::f32s::splat(simd, black_box(1.0)));
    let mut totals = black_box([term; TOTALS]);
    for _ in 0..STEPS {
        for total in &mut totals {
            *total = total.mul_add(factor, term);
        }
    }
    black_box(totals);
    2 * STEPS * TOTALS * S::f32s::LEN
}
