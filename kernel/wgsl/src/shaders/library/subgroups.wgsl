// How a team of threads agrees on a total where the GPU has subgroups. WGSL does not say which threads
// share one, so here the subgroups give the threads their numbers.
struct Ids {
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) lanes: u32,
}

fn thread_of(ids: Ids) -> u32 { return ids.subgroup * ids.lanes + ids.lane; }

var<workgroup> team_totals: array<T, 256>;

// Lanes swap their registers in pairs, at twice the distance each time, with no memory and no barrier.
// Only one number from each subgroup then goes through workgroup memory.
fn team_total(kind: u32, own: T, ids: Ids, member: u32) -> T {
    var total = own;
    var together = 1u;
    for (; together < teams.size && together * teams.gap < ids.lanes; together *= 2) {
        total = combine(kind, total, subgroupShuffleXor(total, together * teams.gap));
    }
    if member % together == 0 { team_totals[thread_of(ids)] = total; }
    workgroupBarrier();
    let first = thread_of(ids) - member * teams.gap;
    total = team_totals[first];
    for (var other = together; other < teams.size; other += together) {
        total = combine(kind, total, team_totals[first + other * teams.gap]);
    }
    return total;
}

// The same, after which the memory is free again.
fn agree_on(kind: u32, own: T, ids: Ids, member: u32) -> T {
    let total = team_total(kind, own, ids, member);
    workgroupBarrier();
    return total;
}
