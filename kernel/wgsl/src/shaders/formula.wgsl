// Several elementwise ops in one. The backend adds the inputs, and the `formula` itself.
// The plan has the offsets of the first three operands, and the job those of four more.
struct Job {
    starts: vec4<i32>,
    strides: array<vec4<i32>, 32>,
    constants: array<vec4<u32>, 64>,
}

@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<storage, read_write> out: array<T>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let number = group_number(id) * 256 + thread;
    if number >= plan.count { return; }
    var rest = number;
    var more = job.starts;
    for (var level = 0u; level + 1 < plan.rank; level++) {
        more += i32(rest % plan.loops[level].length) * job.strides[level];
        rest /= plan.loops[level].length;
    }
    let at = offsets_of(number);
    out[at.x] = formula(at, more + i32(rest) * job.strides[plan.rank - 1]);
}
