// The step of `matmul.wgsl` for products whose factors are never written down: a workgroup of 16 × 16
// adds 16 steps of the depth to 64 × 64 sums, of which each thread has a block of 4 × 4.
var<workgroup> a_tile: array<array<vec4<f32>, 17>, 16>;

var<workgroup> b_tile: array<array<vec4<f32>, 17>, 16>;

// The rows or the columns of one block.
fn lines_of(first: u32, quad: u32) -> vec4<u32> { return first + quad + vec4(0, 16, 32, 48); }

// Each thread brings four lines of each factor, for its slot: a quad, and a step of the depth.
fn tile_product(a_slot: vec2<u32>, a_quad: vec4<f32>, b_slot: vec2<u32>, b_quad: vec4<f32>, local: vec2<u32>) -> mat4x4<f32> {
    workgroupBarrier(); // Until all are done with the old tiles.
    a_tile[a_slot.y][a_slot.x] = a_quad;
    b_tile[b_slot.y][b_slot.x] = b_quad;
    workgroupBarrier(); // Until the new ones are whole.
    var sums = mat4x4<f32>();
    for (var k = 0u; k < 16; k++) { sums += products(a_tile[k][local.y], b_tile[k][local.x]); }
    return sums;
}

fn products(down: vec4<f32>, across: vec4<f32>) -> mat4x4<f32> {
    return mat4x4(down.x * across, down.y * across, down.z * across, down.w * across);
}

// Up to six inputs of four axes. The backend adds them, and `read`.
struct Inputs {
    shapes: array<vec4<u32>, 6>,
    strides: array<vec4<i32>, 6>,
    starts: array<vec4<i32>, 6>,
}

@group(0) @binding(22) var<uniform> inputs: Inputs;

// Outside an input there are zeros. An index below 0 has wrapped round, and is outside too.
fn element(which: u32, index: vec4<u32>) -> f32 {
    if any(index >= inputs.shapes[which]) { return 0; }
    return read(which, inputs.starts[which].x + dot(vec4<i32>(index), inputs.strides[which]));
}
