// Neighbours are added in pairs, then pairs of pairs: 8 steps. But the gaps are powers of two,
// so the threads of a warp crowd into ever fewer banks.
@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> x_layout: Strided;
var<workgroup> totals: array<f32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let position = 256 * id.x + thread;
    totals[thread] = 0;
    if position < x_layout.count { totals[thread] = x[position]; }
    for (var gap = 1u; gap < 256; gap *= 2) {
        workgroupBarrier();
        let left = 2 * gap * thread;
        if left < 256 { totals[left] += totals[left + gap]; }
    }
    if thread == 0 { out[id.x] = totals[0]; }
}
