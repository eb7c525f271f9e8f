// WGSL addresses whole words. So elements of 8 or 16 bits are packed into them, the first lowest, and
// travel in the low bits of a u32. They are converted by their bits, which rounds alike on every GPU.
fn load_packed(at: i32, bits: u32) -> u32 {
    return extractBits(x[u32(at) / (32 / bits)], u32(at) % (32 / bits) * bits, bits);
}

// Other threads write the rest of the word, so only atomics may touch it.
fn store_packed(at: i32, bits: u32, value: u32) {
    let word = u32(at) / (32 / bits);
    let first = u32(at) % (32 / bits) * bits;
    atomicAnd(&out[word], insertBits(0xffffffffu, 0u, first, bits));
    atomicOr(&out[word], insertBits(0u, value, first, bits));
}

fn signed_to_i64(x: u32, bits: u32) -> Long {
    let low = extractBits(bitcast<i32>(x), 0, bits);
    return bitcast<Long>(vec2(low, low >> 31));
}

fn u8_to_i64(x: u32) -> Long { return Long(x, 0); }

fn i8_to_i64(x: u32) -> Long { return signed_to_i64(x, 8); }

fn i16_to_i64(x: u32) -> Long { return signed_to_i64(x, 16); }

fn i32_to_i64(x: u32) -> Long { return signed_to_i64(x, 32); }

// A shift to the right that rounds to the nearest, and a tie to the even one.
fn rounded_shift(x: u32, places: u32) -> u32 {
    return (x + (1u << (places - 1)) - 1 + ((x >> places) & 1)) >> places;
}

fn bf16_to_f32(x: u32) -> f32 { return from_bits(x << 16); }

fn f32_to_bf16(x: f32) -> u32 { return select(rounded_shift(bitcast<u32>(x), 16), 0x7fc0, is_nan(x)); }

// The exponents' biases are 15 and 127, and 112 << 23 is 0x38000000.
fn f16_to_f32(x: u32) -> f32 {
    let size = x & 0x7fff;
    var bits = (size << 13) + 0x38000000;
    if size >= 0x7c00 { bits |= 0x7f800000; }
    if size < 0x400 { bits = bitcast<u32>(f32(size) * 0x1p-24); }
    return from_bits(bits | ((x & 0x8000) << 16));
}

// Below 2^-14 an f16 is subnormal, and counts steps of 2^-24.
fn f32_to_f16(x: f32) -> u32 {
    let size = size_bits(x);
    var bits = min(rounded_shift(size - 0x38000000, 13), 0x7c00);
    if size < 0x38800000 { bits = rounded_shift((size & 0x7fffff) | 0x800000, min(126 - (size >> 23), 25)); }
    if is_nan(x) { bits = 0x7e00; }
    return bits | ((bitcast<u32>(x) >> 16) & 0x8000);
}
