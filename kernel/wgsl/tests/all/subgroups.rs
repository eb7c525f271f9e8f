//! Subgroup ops and cooperative matrices in the stepper, against what WGSL says of them.

use stridewise_wgsl::{FindingKind, Run, Stepper, Trial};

/// `body` runs in 64 threads. `a` counts 0, 1, 2 and so on.
fn step(body: &str, size: u32) -> Run {
    let source = format!(
        "enable subgroups;
         enable wgpu_cooperative_matrix;
         alias Left = coop_mat8x8<f32, A>;
         @group(0) @binding(0) var<storage> a: array<f32>;
         @group(0) @binding(1) var<storage, read_write> out: array<f32>;
         var<workgroup> row: array<f32, 64>;
         fn total(x: f32) -> f32 {{ return subgroupAdd(x); }}
         @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) t: u32,
             @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) lanes: u32,
             @builtin(subgroup_id) subgroup: u32, @builtin(num_subgroups) subgroups: u32) {{
         {body} }}"
    );
    Trial::new(&source, [1; 3], 128).step(&Stepper::new().subgroup_size(size)).unwrap()
}

#[test]
fn each_op_gives_what_its_definition_says_at_every_size() {
    /// From a thread's number, and the threads of its subgroup.
    type Law = fn(u32, std::ops::Range<u32>) -> u32;
    let laws: [(&str, Law); 11] = [
        ("out[t] = subgroupAdd(a[t]);", |_, all| all.sum()),
        ("out[t] = subgroupExclusiveAdd(a[t]);", |t, all| (all.start..t).sum()),
        ("out[t] = subgroupInclusiveAdd(vec2(1, a[t])).y;", |t, all| (all.start..=t).sum()),
        ("out[t] = f32(subgroupMax(t) + subgroupMin(t));", |_, all| all.start + all.end - 1),
        ("out[t] = subgroupShuffleXor(a[t], 3u) + quadSwapY(a[t]);", |t, _| (t ^ 3) + (t ^ 2)),
        ("out[t] = subgroupShuffle(a[t], lanes - 1 - lane);", |t, all| all.start + all.end - 1 - t),
        ("let x = subgroupShuffleDown(a[t], 1u); if lane + 1 < lanes { out[t] = x; }", |t, all| {
            if t + 1 < all.end { t + 1 } else { 0 }
        }),
        (
            "out[t] = f32(dot(countOneBits(subgroupBallot(t % 4 == 0)), vec4(1)) * subgroups);",
            |_, _| 16,
        ),
        // Only the lanes in a branch take part, and all meet again after it.
        ("if t % 2 == 1 { out[t] = subgroupBroadcastFirst(a[t]); }", |t, all| {
            t % 2 * (all.start + 1)
        }),
        ("var x = 0.; if t % 2 == 1 { x = total(1); } out[t] = total(x);", |_, all| {
            all.len().pow(2) as u32 / 4
        }),
        (
            "var x = 0.; for (var n = 0u; n < t % 4; n++) { x = total(1); } out[t] = total(x);",
            |_, all| 6 * all.len().pow(2) as u32 / 16,
        ),
    ];
    for (size, (body, law)) in [4, 8, 32, 64].into_iter().flat_map(|size| laws.map(|it| (size, it)))
    {
        let run = step(body, size);
        assert_eq!(run.findings, [], "{body}");
        let expected = (0..64).map(|t| f64::from(law(t, t / size * size..(t / size + 1) * size)));
        assert_eq!(run.variables[1].values()[..64], Vec::from_iter(expected), "{body}, in {size}");
    }
}

const PRODUCT: &str = "let sums = coopMultiplyAdd(
    coopLoadT<Left>(&a[0], 8u), coopLoad<coop_mat8x8<f32, B>>(&a[1], 16u), coopLoadT<coop_mat8x8<f32, C>>(&a[0], 0u));";

#[test]
fn a_subgroup_multiplies_matrices_of_either_order() {
    for size in [4, 32, 64] {
        let run =
            step(&format!("if subgroup == 0 {{ {PRODUCT} coopStoreT(sums, &out[0], 8u); }}"), size);
        let entry =
            |i: u32, j: u32| (0..8).map(|k| (8 * i + k) * (1 + k + 16 * j)).sum::<u32>() + j;
        let expected = Vec::from_iter((0..64).map(|at| f64::from(entry(at / 8, at % 8))));
        assert_eq!((&run.variables[1].values()[..64], &run.findings[..]), (&expected[..], &[][..]));
        assert_eq!((run.costs.matrix_products, run.costs.reads, run.costs.writes), (1, 3 * 64, 64));
    }
}

#[test]
fn mistakes_with_subgroups_are_found() {
    use FindingKind::{DivergentSubgroup, OutOfBounds, Race};
    let mistakes = [
        ("if lane < 8 { out[t] = subgroupShuffleDown(a[t], 8u); }".to_owned(), DivergentSubgroup),
        ("out[t] = subgroupShuffleXor(a[t], 16u);".to_owned(), DivergentSubgroup),
        ("row[t] = total(a[t]); let x = total(1); out[t] = row[t ^ 1];".to_owned(), Race),
        (format!("{PRODUCT} coopStoreT(sums, &out[0], 8u);"), Race),
        (format!("if t < 3 {{ {PRODUCT} }}"), DivergentSubgroup),
        ("let m = coopLoadT<Left>(&a[lane], 8u);".to_owned(), DivergentSubgroup),
        ("let m = coopLoadT<Left>(&a[70], 8u);".to_owned(), OutOfBounds),
    ];
    let messages = mistakes.map(|(body, kind)| {
        let findings = step(&body, 16).findings;
        assert_eq!(Vec::from_iter(findings.iter().map(|it| it.kind)), [kind], "{body}");
        findings[0].to_string()
    });
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_shuffle_costs_no_memory() {
    let costs = step("out[t] = subgroupShuffleXor(total(a[t]), 1u);", 8).costs;
    assert_eq!((costs.subgroup_ops, costs.workgroup.requests), (2 * 8, 0));
    // Each of two warps reads four sectors and writes four, though it is four subgroups.
    assert_eq!((costs.storage.requests, costs.storage.transactions), (4, 16));
}
