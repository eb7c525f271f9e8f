// An operand that is broadcast has a stride of 0, so nothing here needs to know.
@group(0) @binding(1) var<storage, read_write> out: array<Out>;
@group(0) @binding(2) var<storage> a: array<In>;
@group(0) @binding(3) var<storage> b: array<In>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let number = group_number(id) * 256 + thread;
    if number >= plan.count { return; }
    let at = offsets_of(number);
    out[at.x] = op(a[at.y], b[at.z]);
}
