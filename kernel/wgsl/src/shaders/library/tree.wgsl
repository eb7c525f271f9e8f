// How a team of threads agrees on a total through workgroup memory alone.
struct Ids {
    @builtin(local_invocation_index) thread: u32,
}

fn thread_of(ids: Ids) -> u32 { return ids.thread; }

var<workgroup> team_totals: array<T, 256>;

// A tree whose live threads stay side by side, so that no two of them want one bank.
// Only the first member gets the team's total.
fn team_total(kind: u32, own: T, ids: Ids, member: u32) -> T {
    var total = own;
    team_totals[ids.thread] = total;
    for (var half = teams.size / 2; half > 0; half /= 2) {
        workgroupBarrier();
        if member < half {
            total = combine(kind, total, team_totals[ids.thread + half * teams.gap]);
            team_totals[ids.thread] = total;
        }
    }
    return total;
}

// The same for every member.
fn agree_on(kind: u32, own: T, ids: Ids, member: u32) -> T {
    _ = team_total(kind, own, ids, member);
    workgroupBarrier(); // Until the first member has it.
    let total = team_totals[ids.thread - member * teams.gap];
    workgroupBarrier(); // Until all have read it.
    return total;
}
