@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> x_layout: Strided;
var<workgroup> tile: array<f32, 1024>;

@compute @workgroup_size(32, 8)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let rows = x_layout.shape[0];
    let columns = x_layout.shape[1];
    let top = 32 * group.y;
    let left = 32 * group.x;
    for (var turn = 0u; turn < 4; turn++) {
        let i = 4 * local.y + turn;
        tile[32 * local.x + (i ^ local.x)] = x[(top + i) * columns + left + local.x];
    }
    workgroupBarrier();
    for (var turn = 0u; turn < 4; turn++) {
        let j = 4 * local.y + turn;
        out[(left + j) * rows + top + local.x] = tile[32 * j + (local.x ^ j)];
    }
}


