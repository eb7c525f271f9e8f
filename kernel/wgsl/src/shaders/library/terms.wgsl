// What a formula needs beside the plan: its constants, and the offsets of four more operands.
struct Terms {
    starts: vec4<i32>,
    strides: array<vec4<i32>, 32>,
    constants: array<vec4<u32>, 64>,
}

@group(0) @binding(20) var<uniform> terms: Terms;

fn more_offsets_of(number: u32) -> vec4<i32> {
    var rest = number;
    var more = terms.starts;
    for (var level = 0u; level + 1 < plan.rank; level++) {
        more += i32(rest % plan.loops[level].length) * terms.strides[level];
        rest /= plan.loops[level].length;
    }
    return more + i32(rest) * terms.strides[plan.rank - 1];
}
