// A workgroup fetches a tile of each factor once, and uses each of its numbers 16 times.
@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<uniform> a_layout: Strided;
@group(0) @binding(4) var<uniform> b_layout: Strided;
var<workgroup> a_tile: array<array<f32, 16>, 16>;
var<workgroup> b_tile: array<array<f32, 16>, 16>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let rows = a_layout.shape[0];
    let depth = a_layout.shape[1];
    let columns = b_layout.shape[1];
    var sum = 0.;
    for (var first = 0u; first < depth; first += 16) {
        // A thread past the edge has no result, but it must still fill its slots and reach the barriers.
        var fetched = vec2(0.);
        if id.y < rows && first + local.x < depth { fetched.x = a[id.y * depth + first + local.x]; }
        if id.x < columns && first + local.y < depth { fetched.y = b[(first + local.y) * columns + id.x]; }
        a_tile[local.y][local.x] = fetched.x;
        b_tile[local.y][local.x] = fetched.y;
        workgroupBarrier(); // Until the tiles are whole.
        for (var k = 0; k < 16; k++) { sum += a_tile[local.y][k] * b_tile[k][local.x]; }
        workgroupBarrier(); // Until all are done with them.
    }
    if id.y < rows && id.x < columns { out[id.y * columns + id.x] = sum; }
}
