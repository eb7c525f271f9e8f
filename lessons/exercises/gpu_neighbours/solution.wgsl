// Set out[i] to x[i - 1] + x[i] + x[i + 1], where anything past either end counts as 0. There is
// one workgroup, and `count` is at most 64. No thread may read `x` more than once.
@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> count: u32;
var<workgroup> row: array<f32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) t: u32) {
    // begin answer
    if t < count { row[t] = x[t]; }
    workgroupBarrier();
    if t < count {
        var total = row[t];
        if t > 0 { total += row[t - 1]; }
        if t + 1 < count { total += row[t + 1]; }
        out[t] = total;
    }
    // end answer
}
