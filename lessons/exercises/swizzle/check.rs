use judge::*;

use super::answer;

pub fn check(case: &mut Case) -> Verdict {
    let (bits, base) = (case.between(1..=3), case.below(3));
    let (shift, offset) = (bits + case.below(3), case.below(1024));
    let swizzled = layout::Layout::parse(&format!("Sw<{bits},{base},{shift}> o 1024:1"))?;
    same(call!(case, swizzle(offset, bits, base, shift)), swizzled.offset_of(&[offset]) as usize)
}
