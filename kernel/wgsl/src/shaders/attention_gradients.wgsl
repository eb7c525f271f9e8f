// The gradients of flash attention, from tiles of weights that are computed again. A workgroup owns 64
// queries and goes through the keys, or with OF_KEYS the other way round. So no two write one element.
const GRADIENT = 3u;
const LOGARITHMS = 4u;
const DOTS = 5u;

// Where the gradients of the queries, the keys and the values begin.
@group(0) @binding(2) var<uniform> starts: vec3<u32>;
@group(0) @binding(3) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(16, 16)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_id) local_id: vec3<u32>) {
    let local = local_id.xy;
    // Of each side: what makes the scores, and what makes the gradient of the weights.
    let own = select(vec2(QUERIES, GRADIENT), vec2(KEYS, VALUES), OF_KEYS);
    let other = select(vec2(KEYS, VALUES), vec2(QUERIES, GRADIENT), OF_KEYS);
    let shape = inputs.shapes[own.x];
    let corner = corner_of(id, vec4(shape.xyz, max(shape.w, select(0, inputs.shapes[VALUES].w, OF_KEYS))));
    if corner.x >= shape.x { return; }
    let rows = lines_of(corner.z, local.y);
    // The tokens of the other side that the mask lets meet any of ours.
    let begin = select(0, max(corner.z, heads.earlier) - heads.earlier, OF_KEYS);
    let end = min(inputs.shapes[other.x].z, select(corner.z + 64 + heads.earlier, 0xffffffff, OF_KEYS));

    var of_own = mat4x4<f32>();
    var of_values = mat4x4<f32>();
    for (var member = 0u; member < select(1, heads.group, OF_KEYS); member++) {
        let head = vec2(corner.x, select(corner.y / heads.group, corner.y * heads.group + member, OF_KEYS));
        for (var first = begin; first < end; first += 64) {
            var weights = dots(Tokens(own.x, corner.xy, corner.z), Tokens(other.x, head, first), local);
            var slopes = dots(Tokens(own.y, corner.xy, corner.z), Tokens(other.y, head, first), local);
            let columns = lines_of(first, local.x);
            let query_head = select(corner.xy, head, OF_KEYS);
            let logarithms = four_of(Tokens(LOGARITHMS, query_head, 0), select(rows, columns, OF_KEYS), vec4(0));
            let means = four_of(Tokens(DOTS, query_head, 0), select(rows, columns, OF_KEYS), vec4(0));
            for (var i = 0; i < 4; i++) {
                let row = vec4(rows[i]);
                let seen = are_seen(select(row, columns, OF_KEYS), select(columns, row, OF_KEYS));
                let exponents = weights[i] * heads.scale - select(vec4(logarithms[i]), logarithms, OF_KEYS);
                weights[i] = exp(select(vec4(-1e38), exponents, seen));
                // The gradient of the softmax, and then of the scale.
                slopes[i] = weights[i] * (slopes[i] - select(vec4(means[i]), means, OF_KEYS)) * heads.scale;
            }
            of_own += weighted(slopes, Tokens(other.x, head, first), corner.w, local);
            if OF_KEYS { of_values += weighted(weights, Tokens(GRADIENT, head, first), corner.w, local); }
        }
    }
    store_block(of_own, starts[own.x], shape, shape.w, corner, local);
    if OF_KEYS { store_block(of_values, starts.z, inputs.shapes[VALUES], inputs.shapes[VALUES].w, corner, local); }
}
