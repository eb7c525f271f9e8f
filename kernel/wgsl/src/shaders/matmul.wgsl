// Each thread keeps a 4 × 4 block of sums in registers, so 8 numbers from the tiles give it 16
// products. Where SPAN is 2 it keeps four such blocks, and 16 numbers give it 64.
//
// The four rows of a block lie 16 apart, and so do its columns. That way neighbouring threads
// have neighbouring elements in storage, and yet each takes its four from a tile as one vector.
// The backend adds `finish`, which applies any bias and activation to a sum on its way out.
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
const DEPTH = 16u / SPAN;

@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<storage> a: array<f32>;
@group(0) @binding(4) var<storage> b: array<f32>;
var<workgroup> a_tile: array<array<vec4<f32>, QUADS + 1>, DEPTH>;
var<workgroup> b_tile: array<array<vec4<f32>, QUADS + 1>, DEPTH>;

// The quad and the depth that a thread fills in a tile. Threads run along the shorter stride.
fn slot_of(thread: u32, strides: vec2<i32>) -> vec2<u32> {
    if abs(strides.y) < abs(strides.x) { return vec2(thread / DEPTH, thread % DEPTH); }
    return vec2(thread % QUADS, thread / QUADS);
}

fn lines_of(first: u32, quad: u32) -> vec4<u32> {
    return first + quad / 16 * 64 + quad % 16 + vec4(0, 16, 32, 48);
}

// Past an edge these read the last row or column again, for results that are never stored.
fn from_a(start: i32, rows: vec4<u32>, k: u32) -> vec4<f32> {
    let at = start + vec4<i32>(min(rows, vec4(job.shape.x - 1))) * job.a_strides.x + i32(k) * job.a_strides.y;
    return vec4(a[at.x], a[at.y], a[at.z], a[at.w]);
}

fn from_b(start: i32, columns: vec4<u32>, k: u32) -> vec4<f32> {
    let at = start + vec4<i32>(min(columns, vec4(job.shape.y - 1))) * job.b_strides.x + i32(k) * job.b_strides.y;
    return vec4(b[at.x], b[at.y], b[at.z], b[at.w]);
}

fn store(start: i32, rows: vec4<u32>, columns: vec4<u32>, block: mat4x4<f32>) {
    for (var n = 0; n < 16; n++) {
        let index = vec2(rows[n / 4], columns[n % 4]);
        if all(index < job.shape) { out[start + dot(vec2<i32>(index), job.out_strides)] = finish(block[n / 4][n % 4], index); }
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

    let a_slot = slot_of(16 * local.y + local.x, job.a_strides);
    let b_slot = slot_of(16 * local.y + local.x, job.b_strides);
    var sums = array<mat4x4<f32>, 4>();
    for (var first = slice * job.slice_depth; first < end; first += DEPTH) {
        var a_quad = vec4(0.);
        var b_quad = vec4(0.);
        if first + a_slot.y < end { a_quad = from_a(at.y, lines_of(corner.x, a_slot.x), first + a_slot.y); }
        if first + b_slot.y < end { b_quad = from_b(at.z, lines_of(corner.y, b_slot.x), first + b_slot.y); }
        workgroupBarrier(); // Until all are done with the old tiles.
        a_tile[a_slot.y][a_slot.x] = a_quad;
        b_tile[b_slot.y][b_slot.x] = b_quad;
        workgroupBarrier(); // Until the new ones are whole.
        for (var k = 0u; k < DEPTH; k++) {
            let down = a_tile[k][local.y];
            let across = b_tile[k][local.x];
            sums[0] += products(down, across);
            if SPAN == 2 {
                let further_down = a_tile[k][local.y + 16];
                let further_across = b_tile[k][local.x + 16];
                sums[1] += products(down, further_across);
                sums[2] += products(further_down, across);
                sums[3] += products(further_down, further_across);
            }
        }
    }

    let start = at.x + i32(slice) * job.slice_stride;
    let rows = lines_of(corner.x, local.y);
    let columns = lines_of(corner.y, local.x);
    store(start, rows, columns, sums[0]);
    if SPAN == 2 {
        store(start, rows, columns + 64, sums[1]);
        store(start, rows + 64, columns, sums[2]);
        store(start, rows + 64, columns + 64, sums[3]);
    }
}
