//! Each rung is right, needs each of its barriers, and saves what its idea says.

use stridewise_tensor::{Generator, Tensor};
use stridewise_wgsl::GpuRung::{self, *};
use stridewise_wgsl::{Costs, FindingKind, Stepper, Touch};

fn costs(rung: GpuRung, side: usize) -> Costs {
    let run = rung.trial(side).unwrap().step(&Stepper::new()).unwrap();
    assert!(run.findings.is_empty(), "{rung}: {run}");
    run.costs
}

#[test]
fn every_rung_gives_the_cpus_result_on_odd_sizes() {
    let mut random = Generator::new(1);
    let [a, b, long] = [&[37, 70][..], &[19, 70], &[1025]].map(|shape| random.randn(shape));
    // These are exact in `f16` too.
    let [a, b] = [a, b].map(|x| x.half().float());
    let [q, k, v] = [0; 3].map(|_| random.randn([67, 35]));
    let tasks: [(&[&Tensor], _); 4] = [
        (&[&a], a.t()),
        (&[&long], long.sum()),
        (&[&a, &b.t()], a.matmul(&b.t())),
        (&[&q, &k, &v], (q.matmul(&k.t()) / 35_f64.sqrt()).softmax(1).matmul(&v)),
    ];
    for (ladder, (operands, expected)) in GpuRung::LADDERS.into_iter().zip(tasks) {
        for rung in ladder {
            assert!(rung.apply(operands).unwrap().allclose(&expected, 1e-4), "{rung}");
        }
    }
}

#[test]
fn removing_any_one_barrier_is_caught() {
    let mut removed = 0;
    for rung in GpuRung::LADDERS.concat() {
        // Each loop must turn twice.
        let whole = rung
            .trial(if GpuRung::TRANSPOSE.contains(&rung) || GpuRung::SUM.contains(&rung) {
                32
            } else {
                36
            })
            .unwrap();
        for (place, barrier) in ["workgroupBarrier();", "storageBarrier();"]
            .iter()
            .flat_map(|it| whole.source.match_indices(it))
        {
            let mut broken = whole.clone();
            broken.source.replace_range(place..place + barrier.len(), "");
            let findings = broken.step(&Stepper::new()).unwrap().findings;
            assert!(
                findings.iter().any(|it| it.kind == FindingKind::Race),
                "{rung}, at byte {place}"
            );
            removed += 1;
        }
    }
    assert_eq!(removed, 20);
}

#[test]
fn only_the_unpadded_tile_has_bank_conflicts() {
    let [naive, tile, padded, swizzled] =
        [0, 1, 2, 3].map(|rung| costs(GpuRung::TRANSPOSE[rung], 64));
    assert_eq!([&tile, &padded, &swizzled].map(|it| it.workgroup.ways), [32, 1, 1]);
    // Each matrix is 512 sectors. The naive rung writes a sector for each number.
    assert_eq!(naive.storage.transactions, 512 + 4096);
    assert_eq!([tile, padded, swizzled].map(|it| it.storage.transactions), [1024; 3]);
}

#[test]
fn the_top_sum_has_no_conflicts() {
    let [serial, tree, top] =
        [SumSerial, SumTree, SumWithoutConflicts].map(|rung| costs(rung, 32).workgroup);
    assert!(serial.requests > 4 * tree.requests);
    assert_eq!((tree.ways, top.ways), (8, 1));
}

#[test]
fn each_matmul_moves_less_than_the_last() {
    let all = Vec::from_iter(GpuRung::MATMUL[..4].iter().map(|&rung| costs(rung, 64)));
    assert!(all.is_sorted_by(|a, b| a.storage.transactions > b.storage.transactions));
    // Each number is read once for each result, each tile of 16, or each tile of 64 that needs it.
    assert_eq!(Vec::from_iter(all.iter().map(|it| it.reads / (2 * 64 * 64))), [64, 64, 4, 1]);
    assert!(all.iter().all(|it| it.workgroup.conflicts == 0));
}

/// A coalesced load uses every byte of each 32 that it moves.
#[test]
fn the_top_rungs_are_coalesced_and_free_of_conflicts() {
    for (rung, bytes) in
        [(SumInSubgroups, 4), (MatmulPrefetching, 4), (MatmulCooperative, 2), (AttentionTiles, 4)]
    {
        let costs = costs(rung, 64);
        let loads = costs.sites.iter().filter(|site| site.touch == Touch::Read);
        let sectors: u64 = loads.map(|site| site.traffic.transactions).sum();
        assert_eq!((32 * sectors, costs.workgroup.conflicts), (bytes * costs.reads, 0), "{rung}");
    }
}

#[test]
fn each_new_idea_saves_what_it_says() {
    let [tree, subgroups] = [SumWithoutConflicts, SumInSubgroups].map(|rung| costs(rung, 32));
    assert_eq!((tree.most_barriers, subgroups.most_barriers), (8, 1));
    let [scalars, vectors] = [MatmulRegisters, MatmulPrefetching].map(|rung| costs(rung, 64));
    assert_eq!(scalars.storage.requests, 4 * vectors.storage.requests);
    assert_eq!(costs(MatmulCooperative, 64).matrix_products, (64_u64 / 16).pow(3));
    let [passes, online, tiles] = [0, 1, 2].map(|rung| costs(GpuRung::ATTENTION[rung], 64));
    assert_eq!([passes.writes, online.writes, tiles.reads], [2 * 64 * 64, 64 * 64, 3 * 64 * 64]);
}
