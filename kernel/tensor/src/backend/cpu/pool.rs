//! Finding the largest element of each window. Which one wins is random, so a branch would be
//! guessed wrong half the time. Instead many windows go side by side, and each picks with a mask.
//!
//! The plain version is `window_winners` in `ops/pool.rs`.

use fearless_simd::{Level, dispatch};

use super::threads;
use crate::backend::Number;

const SIDE_BY_SIDE: usize = 256;
const WORTH_SHARING: usize = 1 << 14;

/// `x` is planes of `plane` elements. A window starts at each of `corners`, and reaches `places`
/// further. `out` gets the position in its plane of each window's winner.
pub fn winners<T: Number>(
    level: Level,
    out: &mut [i64],
    (x, plane): (&[T], usize),
    [corners, places]: [&[usize]; 2],
) {
    let jobs = threads::jobs_for(out.len() * places.len(), WORTH_SHARING);
    let planes = (x.len() / plane).div_ceil(jobs);
    let shares = out.chunks_mut(planes * corners.len()).zip(x.chunks(planes * plane));
    threads::for_each(shares, |(out, x)| {
        let (mut best, mut rivals) = ([T::ZERO; SIDE_BY_SIDE], [T::ZERO; SIDE_BY_SIDE]);
        for (out, x) in out.chunks_mut(corners.len()).zip(x.chunks(plane)) {
            for (out, corners) in out.chunks_mut(SIDE_BY_SIDE).zip(corners.chunks(SIDE_BY_SIDE)) {
                let (best, rivals) = (&mut best[..out.len()], &mut rivals[..out.len()]);
                dispatch!(level, _ => contest(out, x, [corners, places], best, rivals));
            }
        }
    });
}

#[inline(always)]
fn contest<T: Number>(
    out: &mut [i64],
    x: &[T],
    [corners, places]: [&[usize]; 2],
    best: &mut [T],
    rivals: &mut [T],
) {
    for ((winner, best), &corner) in out.iter_mut().zip(&mut *best).zip(corners) {
        (*winner, *best) = (corner as i64, x[corner]);
    }
    for &place in &places[1..] {
        let x = &x[place..];
        for (rival, &corner) in rivals.iter_mut().zip(corners) {
            *rival = x[corner];
        }
        let records = out.iter_mut().zip(&mut *best);
        for ((winner, best), (&rival, &corner)) in records.zip(rivals.iter().zip(corners)) {
            // The first NaN beats everything.
            let is_nan = |value: T| value.partial_cmp(&value).is_none();
            let wins = (rival > *best) | (is_nan(rival) & !is_nan(*best));
            *winner = if wins { (corner + place) as i64 } else { *winner };
            *best = if wins { rival } else { *best };
        }
    }
}
