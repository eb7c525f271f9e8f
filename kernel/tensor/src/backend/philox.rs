//! Random numbers by counter (Salmon and others, 2011).
//!
//! An ordinary generator gets each number from the one before. This one scrambles an element's
//! position with a key. So any thread or lane can make any part of a tensor, every device makes the
//! same, and a gradient can make a mask again instead of keeping it.

/// Philox 4×32-10: four random words for each `counter`.
///
/// ```
/// # use stridewise_tensor::backend::philox;
/// assert_ne!(philox([0, 0, 0, 0], [7, 0]), philox([1, 0, 0, 0], [7, 0]));
/// ```
#[inline(always)]
pub fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        // A product's high half depends on every bit of its factor.
        let first = u64::from(counter[0]) * 0xd251_1f53;
        let second = u64::from(counter[2]) * 0xcd9e_8d57;
        counter = [
            (second >> 32) as u32 ^ counter[1] ^ key[0],
            second as u32,
            (first >> 32) as u32 ^ counter[3] ^ key[1],
            first as u32,
        ];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    counter
}

/// The words of the elements from position `4 · number` on.
#[inline(always)]
pub(crate) fn four_words(number: u64, key: i64) -> [u32; 4] {
    philox([number as u32, (number >> 32) as u32, 0, 0], [key as u32, (key >> 32) as u32])
}

/// For a dropout at `rate`: the least word that keeps its element, and the factor for those kept.
pub fn threshold_and_scale(rate: f64) -> (u32, f64) {
    ((rate * 2_f64.powi(32)) as u32, if rate < 1.0 { 1.0 / (1.0 - rate) } else { 0.0 })
}
