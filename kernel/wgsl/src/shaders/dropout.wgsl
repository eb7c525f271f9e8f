// Each thread scrambles its own number into four random words (Philox 4×32-10), so no mask is uploaded.
struct Job {
    starts: vec3<u32>,
    count: u32,
    threshold: u32,
    scale: f32,
}

@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<storage> x: array<f32>;
@group(0) @binding(4) var<storage> keys: array<Long>;

fn philox(number: u32) -> vec4<u32> {
    var counter = vec4(number, 0, 0, 0);
    var key = keys[job.starts.z];
    for (var turn = 0; turn < 10; turn++) {
        let first = i64_mul(Long(counter.x, 0), Long(0xd2511f53, 0));
        let second = i64_mul(Long(counter.z, 0), Long(0xcd9e8d57, 0));
        counter = vec4(second.y ^ counter.y ^ key.x, second.x, first.y ^ counter.w ^ key.y, first.x);
        key += Long(0x9e3779b9, 0xbb67ae85);
    }
    return counter;
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first = 4 * (group_number(id) * 256 + thread);
    let factors = select(vec4(0.), vec4(job.scale), philox(first / 4) >= vec4(job.threshold));
    for (var n = first; n < min(first + 4, job.count); n++) {
        out[job.starts.x + n] = f32_mul(x[job.starts.y + n], factors[n % 4]);
    }
}
