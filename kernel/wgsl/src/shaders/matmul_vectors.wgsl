// `matmul.wgsl` for matrices that are made of whole, aligned vectors of four. Each load moves 16 bytes,
// and is issued a whole step before its numbers are needed, so the arithmetic hides the wait.
struct Job {
    shape: vec2<u32>,
    tiles: vec2<u32>,
    out_strides: vec2<i32>,
    a_strides: vec2<i32>, // along its rows, and along the depth
    b_strides: vec2<i32>, // along its columns, and along the depth
    depth: u32,
    slice_depth: u32,
    slice_stride: i32,
}

const QUADS = 16u * SPAN;
const DEPTH = 32u / SPAN;

@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<storage, read_write> out: array<vec4<f32>>;
@group(0) @binding(3) var<storage> a: array<vec4<f32>>;
@group(0) @binding(4) var<storage> b: array<vec4<f32>>;
// A tile of `a` above one of `b`. There is no room to pad them, so each row is swizzled.
var<workgroup> tiles: array<array<vec4<f32>, QUADS>, 2 * DEPTH>;

fn swizzled(quad: u32, k: u32) -> u32 { return quad ^ (k / 4 * SPAN); }

// Four lines by four steps of the depth, with a vector for each step. `apart` is between the loads.
fn fetch(side: u32, start: i32, strides: vec2<i32>, line: u32, k: u32, end: u32) -> mat4x4<f32> {
    if k >= end || line >= job.shape[side] { return mat4x4<f32>(); }
    let apart = select(strides.y, strides.x, strides.y == 1);
    let at = (start + i32(line) * strides.x + i32(k) * strides.y + vec4(0, 1, 2, 3) * apart) / 4;
    var block: mat4x4<f32>;
    if side == 0 { block = mat4x4(a[at.x], a[at.y], a[at.z], a[at.w]); }
    if side == 1 { block = mat4x4(b[at.x], b[at.y], b[at.z], b[at.w]); }
    if strides.y == 1 { return transpose(block); }
    return block;
}

fn store(start: i32, corner: vec2<u32>, block: mat4x4<f32>) {
    if any(corner >= job.shape) { return; }
    for (var n = 0u; n < 4; n++) {
        let index = corner + vec2(n, 0);
        out[(start + dot(vec2<i32>(index), job.out_strides)) / 4] = vec4(
            finish(block[n].x, index),
            finish(block[n].y, index + vec2(0, 1)),
            finish(block[n].z, index + vec2(0, 2)),
            finish(block[n].w, index + vec2(0, 3)),
        );
    }
}

@compute @workgroup_size(16, 16)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let group = group_number(id);
    let corner = 4 * QUADS * vec2(group / job.tiles.y % job.tiles.x, group % job.tiles.y);
    let slice = group / job.tiles.y / job.tiles.x / plan.count;
    let at = offsets_of(group / job.tiles.y / job.tiles.x % plan.count);
    let end = min((slice + 1) * job.slice_depth, job.depth);
    if slice * job.slice_depth >= end { return; }

    // Half of the threads fetch from `a`, and half from `b`. They run along the stride of 1.
    let side = local.y / 8;
    let thread = local.y % 8 * 16 + local.x;
    let strides = select(job.a_strides, job.b_strides, side == 1);
    let quad = select(thread % QUADS, thread / (DEPTH / 4), strides.y == 1);
    let step = 4 * select(thread / QUADS, thread % (DEPTH / 4), strides.y == 1);
    let line = corner[side] + 4 * quad;

    var sums = array<mat4x4<f32>, 4>();
    var next = fetch(side, at[side + 1], strides, line, slice * job.slice_depth + step, end);
    for (var first = slice * job.slice_depth; first < end; first += DEPTH) {
        workgroupBarrier(); // Until all are done with the old tiles.
        for (var n = 0u; n < 4; n++) { tiles[side * DEPTH + step + n][swizzled(quad, step)] = next[n]; }
        workgroupBarrier(); // Until the new ones are whole.
        next = fetch(side, at[side + 1], strides, line, first + DEPTH + step, end);
        for (var k = 0u; k < DEPTH; k++) {
            let down = tiles[k][swizzled(local.y, k)];
            let across = tiles[DEPTH + k][swizzled(local.x, k)];
            sums[0] += products(down, across);
            if SPAN == 2 {
                let further_down = tiles[k][swizzled(local.y + 16, k)];
                let further_across = tiles[DEPTH + k][swizzled(local.x + 16, k)];
                sums[1] += products(down, further_across);
                sums[2] += products(further_down, across);
                sums[3] += products(further_down, further_across);
            }
        }
    }

    let start = at.x + i32(slice) * job.slice_stride;
    let own = corner + 4 * local.yx;
    store(start, own, sums[0]);
    if SPAN == 2 {
        store(start, own + vec2(0, 64), sums[1]);
        store(start, own + vec2(64, 0), sums[2]);
        store(start, own + vec2(64, 64), sums[3]);
    }
}
