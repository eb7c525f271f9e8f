// One thread for each weight. The backend adds `weight`.
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<storage> x: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let number = group_number(id) * 256 + thread;
    if number < plan.count { out[offsets_of(number).x] = weight(number); }
}
