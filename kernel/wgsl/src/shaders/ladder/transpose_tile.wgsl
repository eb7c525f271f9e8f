// Storage is read and written along rows, and the turn is made in a tile. But there are 32
// banks, so all of a column of the tile lies in one.
@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> x_layout: Strided;
var<workgroup> tile: array<array<f32, 32>, 32>;

@compute @workgroup_size(32, 8)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let rows = x_layout.shape[0];
    let columns = x_layout.shape[1];
    let top = 32 * group.y;
    let left = 32 * group.x;
    for (var row = local.y; row < 32; row += 8) {
        if top + row < rows && left + local.x < columns {
            tile[row][local.x] = x[(top + row) * columns + left + local.x];
        }
    }
    workgroupBarrier();
    for (var column = local.y; column < 32; column += 8) {
        if top + local.x < rows && left + column < columns {
            out[(left + column) * rows + top + local.x] = tile[local.x][column];
        }
    }
}
