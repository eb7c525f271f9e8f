// A team of threads takes each row: first its largest logit, then its total weight, then the results.
@group(0) @binding(1) var<uniform> teams: Teams;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<storage> x: array<f32>;
var<workgroup> parts: array<array<f32, 256>, 2>;

const LARGEST = 0u;
const TOTAL = 1u;

// Reduces the team's parts in a tree, and tells every member the result.
fn agree_on(what: u32, own: f32, thread: u32, member: u32) -> f32 {
    parts[what][thread] = own;
    workgroupBarrier();
    for (var half = teams.size / 2; half > 0; half /= 2) {
        if member < half {
            let two = vec2(parts[what][thread], parts[what][thread + half * teams.gap]);
            parts[what][thread] = select(f32_add(two.x, two.y), f32_maximum(two.x, two.y), what == LARGEST);
        }
        workgroupBarrier();
    }
    return parts[what][thread - member * teams.gap];
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let seat = seat_of(teams, group_number(id), thread);
    let row = offsets_of(seat.result);
    let end = select(0, plan.inner_count, seat.result < plan.count);

    var largest = f32_neg(infinity());
    for (var n = seat.member; n < end; n += teams.size) {
        largest = f32_maximum(largest, x[row.y + inner_offsets_of(n).y]);
    }
    largest = agree_on(LARGEST, largest, thread, seat.member);

    var total = 0.;
    for (var n = seat.member; n < end; n += teams.size) {
        total = f32_add(total, f32_exp(f32_sub(x[row.y + inner_offsets_of(n).y], largest)));
    }
    total = agree_on(TOTAL, total, thread, seat.member);

    for (var n = seat.member; n < end; n += teams.size) {
        let at = row + inner_offsets_of(n);
        let logit = f32_sub(x[at.y], largest);
        if IS_LOGARITHM { out[at.x] = f32_sub(logit, f32_log(total)); } else { out[at.x] = f32_div(f32_exp(logit), total); }
    }
}
