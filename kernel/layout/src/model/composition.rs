//! `i ↦ A(B(i))`, as a layout with the nesting of B.
//!
//! A is a sum over its digits. So as long as adding up B's steps never carries from one digit of A
//! into the next, A of that sum is the sum of A of each step, and those are the new strides.

use super::mode::{Leaf, Mode};
use super::nested::Tree;
use super::search::SMALL;
use crate::{Error, Result};

pub fn compose(a: &Tree, b: &Tree) -> Result<Tree> {
    let (outer, count) = (Mode::new(a.leaves()), b.count()?);
    let modes = without_carries(&outer, &b.leaves()).or_else(|border| {
        // Two carries can cancel out, which only trying every index shows.
        let found = (count <= SMALL).then(|| by_trial(&outer, &b.leaves())).flatten();
        found.ok_or_else(|| {
            Error::new(format!("no strides for the shape of {b} follow it through {a}"))
                .note(format!("the first layout jumps at each multiple of index {border}"))
                .note("the second must cross those borders in whole, equal runs, or not at all")
        })
    })?;
    let mut modes = modes.iter();
    Ok(b.replace_leaves(&mut |_| modes.next().expect("there is one for each leaf").into()))
}

/// One mode for each leaf of B, or the place value in A into which B's steps would carry.
fn without_carries(a: &Mode, b: &[Leaf]) -> Result<Vec<Mode>, u64> {
    // A's last digit takes any overflow, and so has no limit.
    let limited = &a.leaves()[..a.leaves().len().saturating_sub(1)];
    let border = |digit: usize| a.place_values().nth(digit + 1).unwrap_or(a.length());
    let mut room: Vec<u64> = limited.iter().map(|leaf| leaf.length - 1).collect();
    let mut compose_leaf = |&Leaf { mut length, stride }: &Leaf| {
        let (mut leaves, mut step) = (Vec::new(), stride as u64);
        while length > 1 {
            // Take as many steps as fit before some digit overflows, then go on in such runs.
            let moving =
                || a.digits_of(step).zip(limited).enumerate().filter(|(_, (by, _))| *by > 0);
            let tightest =
                moving().map(|(digit, (by, leaf))| (leaf.length.div_ceil(by), digit)).min();
            let (run, culprit) =
                tightest.filter(|&(run, _)| run < length).unwrap_or((length, limited.len()));
            for (digit, (by, _)) in moving() {
                room[digit] =
                    room[digit].checked_sub((run - 1) * by).ok_or_else(|| border(digit))?;
            }
            if !length.is_multiple_of(run) {
                return Err(border(culprit));
            }
            // A stride that saturates fails the check on size, later.
            let stride = a.offset_of(step).clamp(-i128::from(i64::MAX), i64::MAX.into()) as i64;
            leaves.push(Leaf { length: run, stride });
            (length, step) = (length / run, step.saturating_mul(run));
        }
        Ok(Mode::new(leaves))
    };
    b.iter().map(&mut compose_leaf).collect()
}

fn by_trial(a: &Mode, b: &[Leaf]) -> Option<Vec<Mode>> {
    let fit = |leaf: &Leaf| {
        Mode::fitting(&Vec::from_iter(
            (0..leaf.length).map(|at| a.offset_of(at * leaf.stride as u64)),
        ))
    };
    let modes: Vec<Mode> = b.iter().map(fit).collect::<Option<_>>()?;
    let (b, result) =
        (Mode::new(b.iter().copied()), Mode::new(modes.iter().flat_map(Mode::leaves).copied()));
    let holds =
        (0..b.length()).all(|at| result.offset_of(at) == a.offset_of(b.offset_of(at) as u64));
    holds.then_some(modes)
}
