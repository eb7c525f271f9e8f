// A formula that reduces rows. A team of threads takes each row, and goes along it once for each
// reduction and once for the results. The backend adds the inputs, and those loops as `whole_row`.
struct Job {
    steps: vec3<i32>, // Along a row, in each operand.
    length: u32,
    more_steps: vec4<i32>,
    width: u32, // Of the result.
}

@group(0) @binding(1) var<uniform> teams: Teams;
@group(0) @binding(2) var<storage, read_write> out: array<T>;
@group(0) @binding(10) var<uniform> job: Job;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, ids: Ids) {
    let seat = seat_of(teams, group_number(id), thread_of(ids));
    // A team past the last row goes along none of it, but must still reach the barriers.
    let row = min(seat.result, plan.count - 1);
    let end = select(0, job.length, seat.result < plan.count);
    whole_row(offsets_of(row), more_offsets_of(row), end, ids, seat.member);
}
