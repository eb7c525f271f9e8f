// All threads fetch a number. Then one adds them up, in 256 steps, and the rest stand by.
@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> x_layout: Strided;
var<workgroup> totals: array<f32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let position = 256 * id.x + thread;
    totals[thread] = 0;
    if position < x_layout.count { totals[thread] = x[position]; }
    workgroupBarrier();
    if thread == 0 {
        var total = 0.;
        for (var n = 0; n < 256; n++) { total += totals[n]; }
        out[id.x] = total;
    }
}
