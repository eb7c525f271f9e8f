//! The numbers by which TpuGraphs knows XLA's opcodes and dtypes.

/// Each opcode's number is its place here.
const OPCODES: &str = "unknown abs add add-dependency after-all all-reduce all-to-all atan2 batch-norm-grad \
    batch-norm-inference batch-norm-training bitcast bitcast-convert broadcast call ceil \
    cholesky clamp collective-permute count-leading-zeros compare complex concatenate \
    conditional constant convert convolution copy copy-done copy-start cosine custom-call divide \
    domain dot dynamic-slice dynamic-update-slice exponential exponential-minus-one fft floor \
    fusion gather get-dimension-size set-dimension-size get-tuple-element imag infeed iota \
    is-finite log log-plus-one and not or xor map maximum minimum multiply negate outfeed pad \
    parameter partition-id popcnt power real recv recv-done reduce reduce-precision \
    reduce-window remainder replica-id reshape reverse rng rng-get-and-update-state \
    rng-bit-generator round-nearest-afz rsqrt scatter select select-and-scatter send send-done \
    shift-left shift-right-arithmetic shift-right-logical sign sine slice sort sqrt subtract \
    tanh trace transpose triangular-solve tuple tuple-select while cbrt all-gather \
    collective-permute-start collective-permute-done logistic dynamic-reshape all-reduce-start \
    all-reduce-done reduce-scatter all-gather-start all-gather-done opt-barrier async-start \
    async-update async-done round-nearest-even stochastic-convert tan";

/// The types, in the order of their columns in `node_feat`.
pub const TYPES: [&str; 19] = [
    "invalid", "pred", "s8", "s16", "s32", "s64", "u8", "u16", "u32", "u64", "f16", "f32", "f64",
    "bf16", "c64", "c128", "tuple", "opaque", "token",
];

pub fn name_of(number: i64) -> String {
    let known = usize::try_from(number).ok().and_then(|place| OPCODES.split(' ').nth(place));
    known.map_or_else(|| format!("opcode-{number}"), str::to_owned)
}

pub fn number_of(name: &str) -> i64 {
    let unlisted = || name.strip_prefix("opcode-")?.parse().ok();
    let known = OPCODES.split(' ').position(|known| known == name);
    known.map(|place| place as i64).or_else(unlisted).unwrap_or(0)
}
