// A workgroup for each query. Its scores go to storage and come back, in three passes: a row of as
// many as there are tokens, so all the rows together grow with the square.
@group(0) @binding(0) var<storage> q: array<f32>;
@group(0) @binding(1) var<storage> k: array<f32>;
@group(0) @binding(2) var<storage> v: array<f32>;
@group(0) @binding(3) var<storage, read_write> out: array<f32>;
@group(0) @binding(4) var<storage, read_write> scores: array<f32>;
@group(0) @binding(5) var<uniform> q_layout: Strided;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tokens = q_layout.shape[0];
    let width = q_layout.shape[1];
    let row = id.x * tokens;
    for (var j = thread; j < tokens; j += 32) {
        var score = 0.;
        for (var c = 0u; c < width; c++) { score += q[id.x * width + c] * k[j * width + c]; }
        scores[row + j] = score / sqrt(f32(width));
    }
    storageBarrier();
    var largest = scores[row];
    for (var j = 1u; j < tokens; j++) { largest = max(largest, scores[row + j]); }
    for (var c = thread; c < width; c += 32) {
        var total = 0.;
        var sum = 0.;
        for (var j = 0u; j < tokens; j++) {
            let weight = exp(scores[row + j] - largest);
            total += weight;
            sum += weight * v[j * width + c];
        }
        out[id.x * width + c] = sum / total;
    }
}
