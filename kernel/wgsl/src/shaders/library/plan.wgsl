// One loop of a nest. A step along it moves the offsets of up to three operands.
struct Loop {
    strides: vec3<i32>,
    length: u32,
}

// Two nests of loops, each from the inside out. Threads share the outer one. A kernel that reduces
// runs the inner one for each result.
struct Plan {
    starts: vec3<i32>,
    count: u32,
    grid: vec2<u32>,
    rank: u32,
    inner_count: u32,
    inner_rank: u32,
    loops: array<Loop, 32>,
}

@group(0) @binding(0) var<uniform> plan: Plan;

// A dispatch has at most 65,535 workgroups each way, so a long row of them is folded up.
fn group_number(id: vec3<u32>) -> u32 {
    return id.x + plan.grid.x * (id.y + plan.grid.y * id.z);
}

// Unravels `number` over some of the loops. The outermost needs no division, so a contiguous
// tensor needs none at all.
fn walk(first: u32, last: u32, number: u32) -> vec3<i32> {
    var rest = number;
    var offsets = vec3(0);
    for (var level = first; level < last; level++) {
        offsets += i32(rest % plan.loops[level].length) * plan.loops[level].strides;
        rest /= plan.loops[level].length;
    }
    return offsets + i32(rest) * plan.loops[last].strides;
}

fn offsets_of(number: u32) -> vec3<i32> {
    return plan.starts + walk(0, plan.rank - 1, number);
}

fn inner_offsets_of(number: u32) -> vec3<i32> {
    return walk(plan.rank, plan.rank + plan.inner_rank - 1, number);
}

// The threads of a workgroup form teams of `size`, one for each result. Team-mates sit `gap`
// apart: side by side if their numbers are so in memory, and otherwise among the other teams.
struct Teams {
    size: u32,
    gap: u32,
}

struct Seat {
    result: u32,
    member: u32,
}

fn seat_of(teams: Teams, group: u32, thread: u32) -> Seat {
    let team = thread % teams.gap + thread / (teams.gap * teams.size) * teams.gap;
    return Seat(group * (256 / teams.size) + team, thread / teams.gap % teams.size);
}
