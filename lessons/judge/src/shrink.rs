//! From a failing case to the smallest that still fails.

/// Tries fewer and smaller draws, at most `attempts` times. `fails` gives the draws that the check
/// took, if the answer failed on them.
pub fn shrink(
    mut best: Vec<u64>,
    mut attempts: usize,
    mut fails: impl FnMut(&[u64]) -> Option<Vec<u64>>,
) -> Vec<u64> {
    loop {
        let (before, mut place) = (best.clone(), 0);
        while place < best.len() {
            let is_smaller = |draws: &Vec<u64>| (draws.len(), draws) < (best.len(), &best);
            let allowed = simpler(&best, place).into_iter().take(attempts);
            match allowed.inspect(|_| attempts -= 1).find_map(|it| fails(&it).filter(is_smaller)) {
                Some(smaller) => best = smaller,
                None => place += 1,
            }
        }
        if best == before {
            return best;
        }
    }
}

/// The same draws, with the one at `place` made smaller.
fn simpler(draws: &[u64], place: usize) -> Vec<Vec<u64>> {
    let (head, draw, tail) = (&draws[..place], draws[place], &draws[place + 1..]);
    let mut smaller = vec![0, draw / 2, draw.saturating_sub(1)];
    smaller.dedup();
    smaller.retain(|&it| it < draw);
    let mut all = Vec::from_iter(smaller.iter().map(|&it| [head, &[it], tail].concat()));
    if (1..8).contains(&draw) {
        // A small draw is often a count, and then one item's draws must go with it.
        let shorter =
            |dropped: usize| [head, &[draw - 1], &tail[dropped.min(tail.len())..]].concat();
        all.extend([1, 2].map(shorter));
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Case;

    #[test]
    fn a_shape_shrinks_to_the_smallest_that_fails() {
        let has_three = |case: &mut Case| case.shape(0..=6).iter().any(|&length| length >= 3);
        let failing =
            (0..40).map(Case::seeded).filter_map(|mut it| has_three(&mut it).then_some(it.draws));
        for draws in failing {
            let smallest = shrink(draws, 300, |draws| {
                let mut case = Case::replayed(draws);
                has_three(&mut case).then_some(case.draws)
            });
            assert_eq!(Case::replayed(&smallest).shape(0..=6), [3]);
        }
    }
}
