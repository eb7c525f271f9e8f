// The same with x and y swapped. A warp now shares one number of a, and reads neighbours in b.
@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<uniform> a_layout: Strided;
@group(0) @binding(4) var<uniform> b_layout: Strided;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let rows = a_layout.shape[0];
    let depth = a_layout.shape[1];
    let columns = b_layout.shape[1];
    let row = id.y;
    let column = id.x;
    if row >= rows || column >= columns { return; }
    var sum = 0.;
    for (var k = 0u; k < depth; k++) {
        sum += a[row * depth + k] * b[k * columns + column];
    }
    out[row * columns + column] = sum;
}
