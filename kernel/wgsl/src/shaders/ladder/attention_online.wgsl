// Only 32 scores exist at a time. Weights count from the largest score so far, and when a larger one
// comes, all that has been summed is scaled down to match.
@group(0) @binding(0) var<storage> q: array<f32>;
@group(0) @binding(1) var<storage> k: array<f32>;
@group(0) @binding(2) var<storage> v: array<f32>;
@group(0) @binding(3) var<storage, read_write> out: array<f32>;
@group(0) @binding(4) var<uniform> q_layout: Strided;
var<workgroup> scores: array<f32, 32>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tokens = q_layout.shape[0];
    let width = q_layout.shape[1];
    let column = min(id.y * 32 + thread, width - 1);
    var largest = -1e38;
    var total = 0.;
    var sum = 0.;
    for (var first = 0u; first < tokens; first += 32) {
        let own = min(first + thread, tokens - 1);
        var score = 0.;
        for (var c = 0u; c < width; c++) { score += q[id.x * width + c] * k[own * width + c]; }
        workgroupBarrier(); // Until all are done with the old scores.
        scores[thread] = score / sqrt(f32(width));
        workgroupBarrier(); // Until the new ones are there.
        for (var j = first; j < min(first + 32, tokens); j++) {
            let next = scores[j - first];
            let new_largest = max(largest, next);
            let shrink = exp(largest - new_largest);
            let weight = exp(next - new_largest);
            total = total * shrink + weight;
            sum = sum * shrink + weight * v[j * width + column];
            largest = new_largest;
        }
    }
    if id.y * 32 + thread < width { out[id.x * width + column] = sum / total; }
}
