// Several threads may add to one element at once, so they must do it atomically.
@group(0) @binding(1) var<uniform> axis: Axis;
@group(0) @binding(2) var<storage, read_write> out: array<atomic<u32>>;
@group(0) @binding(3) var<storage> x: array<T>;
@group(0) @binding(4) var<storage> index: array<Long>;
@group(0) @binding(5) var<storage, read_write> index_error: IndexError;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let number = group_number(id) * 256 + thread;
    if number >= plan.count { return; }
    let at = offsets_of(number);
    let position = index[at.z];
    let steps = position.x - axis.first;
    if is_inside(position) && steps < axis.part {
        add_to_out(at.x + i32(steps) * axis.stride, x[at.y]);
    }
}
