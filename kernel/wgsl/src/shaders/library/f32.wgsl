// WGSL lets a GPU assume that no number is infinite or NaN, so those are made and told by their bits.
fn from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }

fn infinity() -> f32 { return from_bits(0x7f800000); }

fn nan() -> f32 { return from_bits(0x7fc00000); }

fn is_nan(x: f32) -> bool { return (bitcast<u32>(x) & 0x7fffffff) > 0x7f800000; }

fn is_finite(x: f32) -> bool { return (bitcast<u32>(x) & 0x7fffffff) < 0x7f800000; }

fn are_ordered(a: f32, b: f32) -> bool { return !is_nan(a) && !is_nan(b); }

fn with_sign_of(size: f32, x: f32) -> f32 {
    return from_bits(bitcast<u32>(size) | (bitcast<u32>(x) & 0x80000000));
}

fn f32_to_bool(x: f32) -> u32 { return u32((bitcast<u32>(x) & 0x7fffffff) != 0); }

fn bool_to_f32(x: u32) -> f32 { return f32(x); }

fn f32_neg(x: f32) -> f32 { return -x; }

fn f32_relu(x: f32) -> f32 { return f32_gate(x, x); }

fn f32_abs(x: f32) -> f32 { return abs(x); }

fn f32_floor(x: f32) -> f32 { return floor(x); }

fn f32_ceil(x: f32) -> f32 { return ceil(x); }

fn f32_round(x: f32) -> f32 { return round(x); }

fn f32_exp(x: f32) -> f32 { return select(exp(x), x, is_nan(x)); }

fn f32_log(x: f32) -> f32 {
    if is_nan(x) || x < 0 { return nan(); }
    if x == 0 { return -infinity(); }
    return select(x, log(x), is_finite(x));
}

// 1 + x would lose most of a tiny x. There, ln(1 + x) is twice the atanh of x / (2 + x).
fn f32_log1p(x: f32) -> f32 {
    if is_nan(x) || abs(x) > 0.25 { return f32_log(1 + x); }
    let s = x / (2 + x);
    let q = s * s;
    return 2 * s * (1 + q * (1. / 3 + q * (1. / 5 + q * (1. / 7 + q / 9))));
}

// A GPU promises its sine only within half a turn of 0. A turn is taken off in three parts, of
// which the first two are short enough to multiply exactly.
fn within_half_a_turn(x: f32) -> f32 {
    let turns = round(x * 0.15915494);
    return fma(turns, -3.019916e-7, fma(turns, -0.0019350051879882812, fma(turns, -6.28125, x)));
}

fn f32_sin(x: f32) -> f32 { return select(nan(), sin(within_half_a_turn(x)), is_finite(x)); }

fn f32_cos(x: f32) -> f32 { return select(nan(), cos(within_half_a_turn(x)), is_finite(x)); }

// Taylor's series near 0, and formula 7.1.26 of Abramowitz and Stegun elsewhere.
fn f32_erf(x: f32) -> f32 {
    if is_nan(x) { return x; }
    let q = x * x;
    if abs(x) < 0.5 {
        return 1.1283792 * x * (1 - q * (1. / 3 - q * (0.1 - q * (1. / 42 - q * (1. / 216 - q / 1320)))));
    }
    let t = 1 / (1 + 0.3275911 * min(abs(x), 10));
    let tail = 0.2548296 + t * (-0.28449674 + t * (1.4214137 + t * (-1.453152 + t * 1.0614054)));
    return with_sign_of(1 - t * tail * exp(-min(q, 100)), x);
}

fn f32_sqrt(x: f32) -> f32 { return select(sqrt(x), nan(), is_nan(x) || x < 0); }

// Some GPUs divide one exponential by another, which is NaN for a large x and coarse for a small one.
fn f32_tanh(x: f32) -> f32 {
    if is_nan(x) { return x; }
    let q = x * x;
    if abs(x) < 0.25 { return x * (1 - q * (1. / 3 - q * (2. / 15 - q * (17. / 315 - q * 62 / 2835)))); }
    return with_sign_of(1 - 2 / (exp(2 * min(abs(x), 20)) + 1), x);
}

fn f32_sigmoid(x: f32) -> f32 { return 1 / (1 + f32_exp(-x)); }

fn f32_add(a: f32, b: f32) -> f32 { return a + b; }

fn f32_sub(a: f32, b: f32) -> f32 { return a - b; }

fn f32_mul(a: f32, b: f32) -> f32 { return a * b; }

fn f32_div(a: f32, b: f32) -> f32 { return a / b; }

fn f32_maximum(a: f32, b: f32) -> f32 { return select(nan(), max(a, b), are_ordered(a, b)); }

fn f32_minimum(a: f32, b: f32) -> f32 { return select(nan(), min(a, b), are_ordered(a, b)); }

// WGSL's own goes by the logarithm, so it knows no negative base and makes 3² a little off 9.
fn f32_pow(a: f32, b: f32) -> f32 {
    if bool(f32_equal(b, 0)) || bool(f32_equal(a, 1)) { return 1; }
    if !are_ordered(a, b) { return nan(); }
    let is_whole = b == round(b);
    if is_whole && abs(b) <= 16 {
        var result = 1.;
        for (var left = u32(abs(b)); left > 0; left--) { result *= a; }
        return select(result, 1 / result, b < 0);
    }
    if a < 0 && is_finite(a) && !is_whole { return nan(); }
    var size = select(0, infinity(), (abs(a) > 1) == (b > 0));
    if abs(a) == 1 || (a != 0 && is_finite(a) && is_finite(b)) {
        size = select(pow(abs(a), b), 1, abs(a) == 1);
    }
    let is_odd = is_whole && abs(b) < 16777216 && (u32(abs(b)) & 1) == 1;
    return select(size, with_sign_of(size, a), is_odd);
}

// Rust's `a % b`, by long division. WGSL's rounds the quotient first, and is then off by a whole b.
fn f32_rest(a: f32, b: f32) -> f32 {
    let divisor = bitcast<u32>(abs(b));
    if !is_finite(a) || is_nan(b) || divisor < 0x800000 { return nan(); }
    var rest = abs(a);
    while rest >= abs(b) {
        let shifted = from_bits((bitcast<u32>(rest) & 0x7f800000) | (divisor & 0x7fffff));
        rest -= select(shifted, shifted * 0.5, shifted > rest);
    }
    return with_sign_of(rest, a);
}

fn f32_floor_divide(a: f32, b: f32) -> f32 {
    if bool(f32_equal(b, 0)) { return a / b; }
    let rest = f32_rest(a, b);
    return round((a - rest) / b) - f32(rest != 0 && (rest < 0) != (b < 0));
}

fn f32_remainder(a: f32, b: f32) -> f32 {
    let rest = f32_rest(a, b);
    return select(rest, rest + b, rest != 0 && (rest < 0) != (b < 0));
}

fn f32_equal(a: f32, b: f32) -> f32 { return f32(are_ordered(a, b) && a == b); }

fn f32_not_equal(a: f32, b: f32) -> f32 { return 1 - f32_equal(a, b); }

fn f32_less(a: f32, b: f32) -> f32 { return f32(are_ordered(a, b) && a < b); }

fn f32_less_equal(a: f32, b: f32) -> f32 { return f32(are_ordered(a, b) && a <= b); }

fn f32_gate(a: f32, b: f32) -> f32 { return select(a, 0, !is_nan(b) && b <= 0); }

// WGSL has no atomic sum of floats. So try until no other thread has come in between.
fn f32_add_to_out(offset: i32, x: f32) {
    var seen = atomicLoad(&out[offset]);
    loop {
        let attempt = atomicCompareExchangeWeak(&out[offset], seen, bitcast<u32>(from_bits(seen) + x));
        if attempt.exchanged { return; }
        seen = attempt.old_value;
    }
}
