// Each thread fetches one element, from the position that its index gives.
@group(0) @binding(1) var<uniform> axis: Axis;
@group(0) @binding(2) var<storage, read_write> out: array<Out>;
@group(0) @binding(3) var<storage> x: array<In>;
@group(0) @binding(4) var<storage> index: array<Long>;
@group(0) @binding(5) var<storage, read_write> index_error: IndexError;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let number = group_number(id) * 256 + thread;
    if number >= plan.count { return; }
    let at = offsets_of(number);
    let position = index[at.z];
    let steps = position.x - axis.first;
    if !is_inside(position) {
        store(at.x, In());
    } else if steps < axis.part {
        store(at.x, load(at.y + i32(steps) * axis.stride));
    }
}
