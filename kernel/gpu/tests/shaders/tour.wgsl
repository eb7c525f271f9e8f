// Most of WGSL, so that the stepper's reading of it can be held against a real compiler's.
struct Point { place: vec3<f32>, weight: i32, tags: array<u32, 3> }
struct Job { scale: f32, shift: vec3<i32>, turn: mat2x2<f32> }

@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(3) var<storage, read_write> floats: array<array<f32, 48>>;
@group(1) @binding(0) var<storage, read_write> integers: array<array<i32, 48>>;
@group(1) @binding(1) var<storage, read_write> totals: array<atomic<i32>, 8>;
@group(1) @binding(2) var<uniform> job: Job;
var<workgroup> points: array<Point, 8>;
var<workgroup> votes: atomic<u32>;
var<private> own: u32;
var<private> next = vec2(0, 0);
const PRIMES = array(2, 3, 5, 7);
override WIDTH: u32 = 4;

fn put(value: f32) { floats[own][next.x] = value; next.x++; }
fn put3(value: vec3<f32>) { for (var n = 0; n < 3; n++) { put(value[n]); } }
fn note(value: i32) { integers[own][next.y] = value; next.y++; }
fn double(value: ptr<function, vec2<i32>>) { *value *= 2; (*value).y += 1; }

fn collatz(start: u32) -> i32 {
    var n = start;
    var turns = 0;
    loop {
        if n <= 1 { return turns; }
        if n % 2 == 0 { n /= 2; continue; }
        n = 3 * n + 1;
        continuing { turns++; break if turns > 15; }
    }
    return -1;
}

@compute @workgroup_size(WIDTH, 2)
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3<u32>,
        @builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>) {
    own = 8 * (group.x + grid.x * group.z) + t;
    let a = x[own];
    let i = i32(own) - 13;
    let u = own * 0x9e3779b9;
    if t == 0 { atomicStore(&votes, 0); }
    points[t] = Point(vec3(a, 2 * a, job.scale), i, array(u, 1, t));
    workgroupBarrier();
    atomicOr(&votes, 1u << t);
    var other = points[7 - t];
    other.place.y = -other.place.z;
    workgroupBarrier();

    put3(cross(other.place, vec3(1, a, 3)).zxy);
    put3(normalize(other.place) + mix(vec3(1.), other.place, 0.25));
    put3(transpose(mat3x3(other.place, vec3(a), vec3(1, 2, 3))) * vec3(1, -1, a));
    put3(select(other.place, vec3(9.), other.place > vec3(0)));
    let turned = vec2(a, 1) * (job.turn * job.turn) + (job.turn * 2) * vec2(1, a);
    put3(vec3(turned, distance(turned, vec2(1.))));
    put3(vec3(floor(a), round(f32(i) / 2), fract(a)) + sign(a));
    put3(vec3(exp2(a), log(abs(a) + 1), atan2(a, 2)));
    put3(vec3(smoothstep(-1, 1, a), step(0, a), clamp(a, -0.5, 0.5)));
    put3(vec3(f32(i) % 4, inverseSqrt(a * a + 1), ldexp(a, i % 3)));
    put3(vec3(f32(u), fma(a, a, 1), f32(arrayLength(&floats))));

    var pair = vec2(i, i32(id.y + 10 * id.x));
    double(&pair);
    note(dot(pair, job.shift.zx));
    note(i / 4); note(i % 4); note(7 / (i % 2)); note(7 % (i % 2)); note(i >> 2); note(i32(u >> (own + 20)));
    note(i * 0x7fffffff); note(i32(u / 3)); note(i32(a * 100)); note(i32(u32(abs(a) * 100))); note(~i ^ 5);
    note(i32(countOneBits(u) + countLeadingZeros(own) + reverseBits(u)));
    note(firstLeadingBit(i)); note(extractBits(i, 2, 5)); note(i32(insertBits(u, own, 3, 4)));
    note(bitcast<i32>(a)); note(i32(any(pair < vec2(0)) || !all(vec2(a > 0, i > 3))));
    note(PRIMES[t % 4] + other.weight + i32(other.tags[t % 3] % 100));
    note(collatz(own)); note(i32(atomicLoad(&votes)));
    switch i % 4 {
        case 0, 1: { note(10); }
        case -1: { if a > 0 { break; } note(20); }
        default: { note(30); }
    }
    for (var n = 0; n < 3; n++) { var counted = 5; counted += n; note(counted); }

    atomicAdd(&totals[0], i); atomicSub(&totals[1], i); atomicMax(&totals[2], i); atomicMin(&totals[3], i);
    atomicXor(&totals[4], i32(u));
    loop {
        let seen = atomicLoad(&totals[5]);
        if atomicCompareExchangeWeak(&totals[5], seen, seen + 3).exchanged { break; }
    }
}
