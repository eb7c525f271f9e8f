// A warp reads 32 neighbours, but writes them a whole row apart.
@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> x_layout: Strided;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let rows = x_layout.shape[0];
    let columns = x_layout.shape[1];
    if id.y < rows && id.x < columns {
        out[id.x * rows + id.y] = x[id.y * columns + id.x];
    }
}
