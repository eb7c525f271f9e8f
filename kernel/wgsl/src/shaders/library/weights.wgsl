// Weights at their stored width. They begin `first_half` halves of a word into `x`, and are numbered
// as if they were all floats.
@group(0) @binding(21) var<uniform> first_half: u32;

fn half_at(number: u32) -> u32 {
    let at = first_half + number;
    return extractBits(x[at / 2], at % 2 * 16, 16);
}

fn f16_weight(at: u32) -> f32 { return f16_to_f32(half_at(at)); }

fn bf16_weight(at: u32) -> f32 { return bf16_to_f32(half_at(at)); }

fn q8_0_weight(at: u32) -> f32 {
    let block = at / 32 * 17;
    let integer = extractBits(i32(half_at(block + 1 + at % 32 / 2)), at % 2 * 8, 8);
    return f32_mul(f32(integer), f16_weight(block));
}

fn q4_0_weight(at: u32) -> f32 {
    let block = at / 32 * 9;
    let nibble = extractBits(half_at(block + 1 + at % 16 / 2), at % 2 * 8 + at % 32 / 16 * 4, 4);
    return f32_mul(f32(nibble) - 8, f16_weight(block));
}
