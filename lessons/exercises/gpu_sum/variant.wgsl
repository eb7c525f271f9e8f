@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> count: u32;
var<workgroup> totals: array<f32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) t: u32) {
    totals[t] = 0;
    if 64 * group.x + t < count { totals[t] = x[64 * group.x + t]; }
    workgroupBarrier();
    for (var gap = 1u; gap < 64; gap *= 2) {
        if t % (2 * gap) == 0 { totals[t] += totals[t + gap]; }
        workgroupBarrier();
    }
    if t == 63 { out[group.x] = totals[0]; }
}
