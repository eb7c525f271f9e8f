// The threads of a subgroup hold a small matrix between them, and one instruction multiplies two of
// those: this is what runs on tensor cores. Each subgroup keeps 4 × 4 matrices of sums, so 8 that it
// loads give it 16 products. The factors are f16 and the sums f32. The backend adds their types.
enable f16;
enable wgpu_cooperative_matrix;

struct Job {
    starts: vec3<u32>,
    rows: u32,
    depth: u32,
    columns: u32,
}

const BLOCK = 4 * SIDE;

@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<storage> a: array<f16>;
@group(0) @binding(4) var<storage> b: array<f16>;

fn one_block(top: u32, left: u32) {
    var sums: array<Sums, 16>;
    for (var k = 0u; k < job.depth; k += SIDE) {
        var across: array<Right, 4>;
        for (var j = 0u; j < 4; j++) {
            across[j] = coopLoadT<Right>(&b[job.starts.z + k * job.columns + left + j * SIDE], job.columns);
        }
        for (var i = 0u; i < 4; i++) {
            let down = coopLoadT<Left>(&a[job.starts.y + (top + i * SIDE) * job.depth + k], job.depth);
            for (var j = 0u; j < 4; j++) { sums[4 * i + j] = coopMultiplyAdd(down, across[j], sums[4 * i + j]); }
        }
    }
    for (var n = 0u; n < 16; n++) {
        // naga computes the arguments of a store too late, unless they are named first.
        let sum = sums[n];
        let pitch = job.columns;
        let corner = &out[job.starts.x + (top + n / 4 * SIDE) * pitch + left + n % 4 * SIDE];
        coopStoreT(sum, corner, pitch);
    }
}

// A workgroup has 2 × 2 blocks, so the cache serves every second load.
@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) id: vec3<u32>,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(num_subgroups) subgroups: u32,
) {
    let abreast = (job.columns / BLOCK + 1) / 2;
    let corner = 2 * vec2(group_number(id) / abreast, group_number(id) % abreast);
    for (var part = subgroup; part < 4; part += subgroups) {
        let own = BLOCK * (corner + vec2(part / 2, part % 2));
        if own.x < job.rows && own.y < job.columns { one_block(own.x, own.y); }
    }
}
