// What attention and its gradients share. A head is given by its example and its number.
struct Heads {
    earlier: u32, // Query i sees the keys up to this plus i.
    group: u32, // The heads of queries for each head of keys.
    scale: f32,
}

@group(0) @binding(1) var<uniform> heads: Heads;

const QUERIES = 0u;

const KEYS = 1u;

const VALUES = 2u;

// 64 tokens of one head of one input.
struct Tokens {
    which: u32,
    head: vec2<u32>,
    first: u32,
}

// Which example, head, first token and first column a workgroup has, if they are of this shape.
fn corner_of(id: vec3<u32>, shape: vec4<u32>) -> vec4<u32> {
    let blocks = (shape.zw + 63) / 64;
    let number = group_number(id);
    let head = number / blocks.y / blocks.x;
    return vec4(head / shape.y, head % shape.y, number / blocks.y % blocks.x * 64, number % blocks.y * 64);
}

fn are_seen(queries: vec4<u32>, keys: vec4<u32>) -> vec4<bool> {
    let exist = (queries < vec4(inputs.shapes[QUERIES].z)) & (keys < vec4(inputs.shapes[KEYS].z));
    return exist & (keys <= queries + heads.earlier);
}

fn four_of(tokens: Tokens, rows: vec4<u32>, columns: vec4<u32>) -> vec4<f32> {
    return vec4(
        element(tokens.which, vec4(tokens.head, rows.x, columns.x)),
        element(tokens.which, vec4(tokens.head, rows.y, columns.y)),
        element(tokens.which, vec4(tokens.head, rows.z, columns.z)),
        element(tokens.which, vec4(tokens.head, rows.w, columns.w)),
    );
}

// The dot product of each token of `down` with each of `across`.
fn dots(down: Tokens, across: Tokens, local: vec2<u32>) -> mat4x4<f32> {
    var sums = mat4x4<f32>();
    for (var first = 0u; first < inputs.shapes[down.which].w; first += 16) {
        let a_quad = four_of(down, lines_of(down.first, local.y), vec4(first + local.x));
        let b_quad = four_of(across, lines_of(across.first, local.y), vec4(first + local.x));
        sums += tile_product(local.yx, a_quad, local.yx, b_quad, local);
    }
    return sums;
}

// A tile of weights times 64 columns of its tokens. The weights go from registers straight to the
// next product: column j of every thread's block together is 16 steps of its depth.
fn weighted(weights: mat4x4<f32>, tokens: Tokens, first_column: u32, local: vec2<u32>) -> mat4x4<f32> {
    var sums = mat4x4<f32>();
    let columns = transpose(weights);
    for (var j = 0u; j < 4; j++) {
        let b_quad = four_of(tokens, vec4(tokens.first + 16 * j + local.y), lines_of(first_column, local.x));
        sums += tile_product(local.yx, columns[j], local, b_quad, local);
    }
    return sums;
}

// Stores a thread's block in a row-major tensor that begins at `start`, but only so many `columns`.
fn store_block(block: mat4x4<f32>, start: u32, shape: vec4<u32>, columns: u32, corner: vec4<u32>, local: vec2<u32>) {
    for (var n = 0; n < 16; n++) {
        let index = vec2(lines_of(corner.z, local.y)[n / 4], lines_of(corner.w, local.x)[n % 4]);
        if index.x < shape.z && index.y < columns {
            out[start + ((corner.x * shape.y + corner.y) * shape.z + index.x) * shape.w + index.y] = block[n / 4][n % 4];
        }
    }
}
