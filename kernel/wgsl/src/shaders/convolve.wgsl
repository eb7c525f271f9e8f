// A convolution, or one of its gradients, as a matrix product. The matrix of windows is never written
// down: each thread works out which pixel an element of it would be, and fetches that.
//
//   unknown           rows      columns                depth
//   output            filter    example, place         channel, tap
//   input gradient    channel   example, pixel         filter, tap
//   weight gradient   filter    channel, tap           example, place
struct Job {
    result: vec4<u32>, // The unknown's shape.
    sides: vec3<u32>, // The rows, the columns and the depth, for one group.
    groups: u32,
    stride: vec2<u32>,
    padding: vec2<u32>,
    dilation: vec2<u32>,
    slice_depth: u32,
    start: u32,
}

const INPUT_GRADIENT = 0;
const WEIGHT_GRADIENT = 1;
const OUTPUT = 2;

@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(3) var<storage, read_write> out: array<f32>;

fn unravel(number: u32, shape: vec4<u32>) -> vec3<u32> {
    return vec3(number / shape.w / shape.z, number / shape.w % shape.z, number % shape.w);
}

fn from_a(group: u32, row: u32, k: u32) -> f32 {
    let step = unravel(k, inputs.shapes[A]);
    let line = group * job.sides.x + row;
    switch UNKNOWN {
        case INPUT_GRADIENT: { return element(A, vec4(group * (inputs.shapes[A].x / job.groups) + step.x, row, step.yz)); }
        case WEIGHT_GRADIENT: { return element(A, vec4(step.x, line, step.yz)); }
        default: { return element(A, vec4(line, step)); }
    }
}

fn from_b(group: u32, column: u32, k: u32) -> f32 {
    let step = unravel(k, inputs.shapes[A]);
    let own = unravel(column, job.result);
    let first = group * (inputs.shapes[B].y / job.groups);
    switch UNKNOWN {
        case INPUT_GRADIENT: {
            // With a stride, only some taps ever lie on this pixel.
            let corner = own.yz + job.padding - step.yz * job.dilation;
            if any(corner % job.stride != vec2(0)) || any(corner >= vec2(0x80000000)) { return 0; }
            return element(B, vec4(own.x, first + step.x, corner / job.stride));
        }
        case WEIGHT_GRADIENT: {
            return element(B, vec4(step.x, first + own.x, step.yz * job.stride + own.yz * job.dilation - job.padding));
        }
        default: {
            return element(B, vec4(own.x, first + step.x, own.yz * job.stride + step.yz * job.dilation - job.padding));
        }
    }
}

@compute @workgroup_size(16, 16)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_id) local_id: vec3<u32>) {
    let local = local_id.xy;
    let tiles = (job.sides.xy + 63) / 64;
    let number = group_number(id);
    let corner = 64 * vec2(number / tiles.y % tiles.x, number % tiles.y);
    let group = number / tiles.y / tiles.x % job.groups;
    let slice = number / tiles.y / tiles.x / job.groups;
    let end = min((slice + 1) * job.slice_depth, job.sides.z);
    if slice * job.slice_depth >= end { return; }

    // Neighbouring threads fetch along a row of an image.
    let b_slot = select(local, local.yx, UNKNOWN == WEIGHT_GRADIENT);
    let rows = lines_of(corner.x, local.y);
    var sums = mat4x4<f32>();
    for (var first = slice * job.slice_depth; first < end; first += 16) {
        var a_quad = vec4(0.);
        var b_quad = vec4(0.);
        for (var n = 0; n < 4; n++) {
            if first + local.x < end { a_quad[n] = from_a(group, rows[n], first + local.x); }
            if first + b_slot.y < end { b_quad[n] = from_b(group, lines_of(corner.y, b_slot.x)[n], first + b_slot.y); }
        }
        sums += tile_product(local.yx, a_quad, b_slot, b_quad, local);
    }

    let shape = job.result;
    for (var n = 0; n < 16; n++) {
        let index = vec2(rows[n / 4], lines_of(corner.y, local.x)[n % 4]);
        let own = unravel(index.y, shape);
        let line = group * job.sides.x + index.x;
        let outer = select(vec2(own.x, line), vec2(line, own.x), UNKNOWN == WEIGHT_GRADIENT);
        let at = (((slice * shape.x + outer.x) * shape.y + outer.y) * shape.z + own.y) * shape.w + own.z;
        if all(index < job.sides.xy) { out[job.start + at] = sums[n / 4][n % 4]; }
    }
}
