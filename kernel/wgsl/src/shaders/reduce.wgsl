// Each thread reduces its share alone, and then its team agrees on the total.
// A long reduction is cut into slices, whose results a second dispatch reduces.
struct Job {
    groups: u32,
    slices: u32,
}

@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<uniform> teams: Teams;
@group(0) @binding(3) var<storage, read_write> out: array<T>;
@group(0) @binding(4) var<storage> x: array<Stored>;

fn combine(kind: u32, a: T, b: T) -> T { return op(a, b); }

fn fetch(at: vec3<i32>, number: u32) -> T {
    if number >= plan.inner_count { return identity(); }
    return term(at + inner_offsets_of(number));
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, ids: Ids) {
    let slice = group_number(id) / job.groups;
    let seat = seat_of(teams, group_number(id) % job.groups, thread_of(ids));
    let is_needed = seat.result < plan.count && slice < job.slices;
    let at = offsets_of(seat.result);

    // Four fetches at a time: a thread need not wait for one before it asks for the next.
    var total = identity();
    let hop = job.slices * teams.size;
    for (var n = slice * teams.size + seat.member; is_needed && n < plan.inner_count; n += 4 * hop) {
        let four = array(fetch(at, n), fetch(at, n + hop), fetch(at, n + 2 * hop), fetch(at, n + 3 * hop));
        total = op(total, op(op(four[0], four[1]), op(four[2], four[3])));
    }
    total = team_total(0, total, ids, seat.member);
    if is_needed && seat.member == 0 { out[at.x + i32(slice * plan.count)] = total; }
}
