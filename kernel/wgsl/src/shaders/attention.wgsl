// Flash attention. A workgroup takes 64 queries through the keys, 64 at a time. Its scores stay in
// registers, and each query keeps its largest score so far, its total weight and its sum of values.
struct Job {
    start: u32,
    pitch: u32, // If a row is longer than a value, it also gets the logarithm of its total.
}

// Stands for minus infinity, with which WGSL does not promise to compute.
const LOWEST = -1e38;

@group(0) @binding(2) var<uniform> job: Job;
@group(0) @binding(3) var<storage, read_write> out: array<f32>;

// The 16 threads along x share four queries. This gives each the largest or the sum of their parts.
fn of_whole_rows(own: vec4<f32>, is_sum: bool, local: vec2<u32>) -> vec4<f32> {
    workgroupBarrier(); // Until all are done with the tile.
    a_tile[local.x][local.y] = own;
    workgroupBarrier(); // Until all parts are there.
    var whole = a_tile[0][local.y];
    for (var x = 1; x < 16; x++) {
        let part = a_tile[x][local.y];
        whole = select(max(whole, part), whole + part, is_sum);
    }
    return whole;
}

@compute @workgroup_size(16, 16)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_id) local_id: vec3<u32>) {
    let local = local_id.xy;
    let shape = vec4(inputs.shapes[QUERIES].xyz, inputs.shapes[VALUES].w);
    let corner = corner_of(id, shape);
    if corner.x >= shape.x { return; }
    let shared_head = vec2(corner.x, corner.y / heads.group);
    let queries = lines_of(corner.z, local.y);

    var largest = vec4<f32>(LOWEST);
    var totals = vec4(0.);
    var sums = mat4x4<f32>();
    for (var first = 0u; first < min(inputs.shapes[KEYS].z, corner.z + 64 + heads.earlier); first += 64) {
        let keys = lines_of(first, local.x);
        var scores = dots(Tokens(QUERIES, corner.xy, corner.z), Tokens(KEYS, shared_head, first), local);
        var own = largest;
        for (var i = 0; i < 4; i++) {
            scores[i] = select(vec4(LOWEST), scores[i] * heads.scale, are_seen(vec4(queries[i]), keys));
            own[i] = max(own[i], max(max(scores[i].x, scores[i].y), max(scores[i].z, scores[i].w)));
        }
        let new_largest = of_whole_rows(own, false, local);
        let shrink = exp(largest - new_largest);
        largest = new_largest;
        for (var i = 0; i < 4; i++) {
            scores[i] = exp(scores[i] - largest[i]);
            totals[i] = totals[i] * shrink[i] + dot(scores[i], vec4(1.));
            sums[i] *= shrink[i];
        }
        sums += weighted(scores, Tokens(VALUES, shared_head, first), corner.w, local);
    }

    totals = of_whole_rows(totals, true, local);
    for (var i = 0; i < 4; i++) { sums[i] /= totals[i]; }
    store_block(sums, job.start, vec4(shape.xyz, job.pitch), shape.w, corner, local);
    if job.pitch > shape.w && corner.w == 0 && local.x < 4 && queries[local.x] < shape.z {
        let row = (corner.x * shape.y + corner.y) * shape.z + queries[local.x];
        out[job.start + row * job.pitch + shape.w] = largest[local.x] + log(totals[local.x]);
    }
}
