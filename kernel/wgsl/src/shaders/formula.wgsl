// Several elementwise ops in one. The backend adds the inputs, and the `formula` itself.
@group(0) @binding(2) var<storage, read_write> out: array<T>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let number = group_number(id) * 256 + thread;
    if number >= plan.count { return; }
    let at = offsets_of(number);
    out[at.x] = formula(at, more_offsets_of(number));
}
