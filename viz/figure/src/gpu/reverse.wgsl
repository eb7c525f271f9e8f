@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
var<workgroup> row: array<f32, 64>;

// Writes x backwards.
@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) thread: u32) {
    row[thread] = x[thread];
    // workgroupBarrier();
    out[thread] = row[63 - thread];
}
