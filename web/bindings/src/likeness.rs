//! An order in which each function is followed by one that is much like it.
//!
//! gzip finds repeats only within 32 KiB, so what stands side by side decides what it can save.

use std::collections::{HashMap, VecDeque};
use std::mem::replace;

/// Two functions are alike as far as they have runs of so many bytes in common.
const RUN: usize = 6;
/// A run that more functions have than this is near wherever a function stands.
const COMMON: usize = 400;
/// How many of the latest functions the next is to be like.
const LATEST: usize = 12;

fn runs_in(body: &[u8]) -> Vec<u64> {
    let number = |run: &[u8]| run.iter().fold(0, |all, &byte| all << 8 | u64::from(byte));
    let mut runs = Vec::from_iter(body.windows(RUN).map(number));
    runs.sort_unstable();
    runs.dedup();
    runs
}

/// Where no function is left that is like the latest, the next one of `fallback` is taken.
pub fn order(bodies: &[&[u8]], fallback: &[usize]) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let (mut runs, mut owners) = (Vec::new(), Vec::<Vec<usize>>::new());
    for (function, body) in bodies.iter().enumerate() {
        let mut number = |run: u64| {
            let number = *numbers.entry(run).or_insert(owners.len());
            owners.resize_with(numbers.len(), Vec::new);
            owners[number].push(function);
            number
        };
        runs.push(Vec::from_iter(runs_in(body).into_iter().map(&mut number)));
    }

    let (mut order, mut is_placed) = (Vec::new(), vec![false; bodies.len()]);
    let (mut latest, mut fallback) = (VecDeque::new(), fallback.iter().copied());
    let (mut shared, mut seen_at) = (vec![0_u32; bodies.len()], vec![0; owners.len()]);
    loop {
        let mut candidates = Vec::new();
        let recent = latest.iter().flat_map(|&function: &usize| &runs[function]);
        let fresh = recent.filter(|&&run| replace(&mut seen_at[run], order.len()) != order.len());
        for &other in fresh.map(|&run| &owners[run]).filter(|all| all.len() <= COMMON).flatten() {
            candidates.extend((!is_placed[other] && shared[other] == 0).then_some(other));
            shared[other] += u32::from(!is_placed[other]);
        }
        // A long function shares much by chance.
        let score = |&it: &usize| f64::from(shared[it]) / (runs[it].len() as f64 + 30.0).powf(0.6);
        let best = candidates.iter().copied().max_by(|a, b| score(a).total_cmp(&score(b)));
        candidates.iter().for_each(|&it| shared[it] = 0);
        let Some(next) = best.or_else(|| fallback.find(|&it| !is_placed[it])) else { return order };
        is_placed[next] = true;
        order.push(next);
        latest.push_front(next);
        latest.truncate(LATEST);
    }
}
