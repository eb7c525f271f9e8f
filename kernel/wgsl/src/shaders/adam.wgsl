// One step of Adam, in one pass over four contiguous tensors.
struct Job {
    starts: vec4<u32>,
    keep: vec2<f32>,
    take: vec2<f32>,
    rate: f32,
    unbias: f32,
    epsilon: f32,
}

@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<storage, read_write> parameters: array<f32>;
@group(0) @binding(3) var<storage, read_write> means: array<f32>;
@group(0) @binding(4) var<storage, read_write> squares: array<f32>;
@group(0) @binding(5) var<storage> gradients: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let number = group_number(id) * 256 + thread;
    if number >= plan.count { return; }
    let at = job.starts + number;
    let gradient = gradients[at.w];
    let mean = job.keep.x * means[at.y] + job.take.x * gradient;
    let square = job.keep.y * squares[at.z] + job.take.y * gradient * gradient;
    parameters[at.x] -= job.rate * mean / (sqrt(square * job.unbias) + job.epsilon);
    means[at.y] = mean;
    squares[at.z] = square;
}
