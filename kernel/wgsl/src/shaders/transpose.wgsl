// A copy whose source runs along rows and whose target runs down columns, through a tile.
// Row r of the tile keeps column c in slot c ^ r. So a column, like a row, lies in 32 banks.
struct Job {
    shape: vec2<u32>,
    tiles: vec2<u32>,
    out_strides: vec2<i32>,
    x_strides: vec2<i32>,
}

@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<storage, read_write> out: array<Out>;
@group(0) @binding(3) var<storage> x: array<In>;
var<workgroup> tile: array<array<Out, 32>, 32>;

@compute @workgroup_size(32, 8)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let group = group_number(id);
    let matrix = group / job.tiles.y / job.tiles.x;
    if matrix >= plan.count { return; }
    let at = offsets_of(matrix);
    let corner = 32 * vec2(group / job.tiles.y % job.tiles.x, group % job.tiles.y);

    for (var row = local.y; row < 32; row += 8) {
        let index = corner + vec2(row, local.x);
        if all(index < job.shape) {
            tile[row][local.x ^ row] = op(x[at.y + dot(vec2<i32>(index), job.x_strides)]);
        }
    }
    workgroupBarrier();
    for (var column = local.y; column < 32; column += 8) {
        let index = corner + vec2(local.x, column);
        if all(index < job.shape) {
            out[at.x + dot(vec2<i32>(index), job.out_strides)] = tile[local.x][column ^ local.x];
        }
    }
}
