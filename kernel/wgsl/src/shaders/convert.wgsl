// A copy to or from a dtype that is only for storage. The backend adds `load`, `op` and `store`.
@group(0) @binding(1) var<storage, read_write> out: array<Out>;
@group(0) @binding(2) var<storage> x: array<In>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let number = group_number(id) * 256 + thread;
    if number >= plan.count { return; }
    let at = offsets_of(number);
    store(at.x, op(load(at.y)));
}
