//! Recording, storing and replaying, against answers that can be worked out on paper.

use proptest::prelude::*;
use stridewise_trace::{Action, Cache, CacheLevel, LevelReport, Off, Probe, Span, Trace, Warp};

/// Reads one byte from each of `lines`, which are 16 bytes long.
fn reads(lines: &[usize]) -> Trace {
    let memory = [0_u8; 1024];
    let trace = Trace::record(|probe| {
        probe.name("memory", &memory, 16);
        lines.iter().for_each(|line| _ = probe.read(&memory[16 * line]));
    });
    trace.unwrap()
}

fn level(lines: usize, ways: usize) -> CacheLevel {
    CacheLevel { bytes: 16 * lines, ways, is_shared: false }
}

fn causes(report: &LevelReport) -> [u64; 4] {
    [report.hits, report.cold_misses, report.capacity_misses, report.conflict_misses]
}

#[test]
fn a_probe_that_is_off_has_no_size() {
    assert_eq!(size_of_val(&Off.in_tile([1, 2]).on_thread(3)), 0);
}

#[test]
fn an_event_has_its_buffer_offset_thread_and_tile() {
    let (x, mut out) = ([1.0_f32; 8], [0.0_f64; 4]);
    let trace = Trace::record(|probe| {
        probe.name("x", &x, 4);
        probe.name("out", &out, 4);
        *probe.on_thread(3).in_tile([1, 2]).write(&mut out[3]) = probe.read(&x[2..6])[0].into();
    });
    let trace = trace.unwrap();
    let seen = trace.events().iter().map(|event| (event.action, event.thread, event.tile));
    assert!(seen.eq([
        (Action::Read(Span { buffer: 0, offset: 2, count: 4 }), 0, None),
        (Action::Write(Span { buffer: 1, offset: 3, count: 1 }), 3, Some([1, 2])),
    ]));
    assert_eq!(out[3], 1.0);
    assert_eq!(Trace::from_json(&trace.to_json()).unwrap(), trace);
}

#[test]
fn events_past_the_limit_are_counted_and_not_kept() {
    let x = [0; 10];
    let trace = Trace::record_first(4, |probe| {
        probe.name("x", &x, 10);
        x.iter().for_each(|element| _ = probe.read(element));
    });
    assert_eq!(trace.map(|trace| (trace.events().len(), trace.dropped())), Ok((4, 6)));
}

const STORED: &str = r#"{"version":1,
    "buffers":[{"name":"x","length":8,"element_bytes":4,"columns":4}],
    "events":[{"thread":0,"action":{"read":{"buffer":0,"offset":4,"count":4}}},
    {"thread":1,"tile":[0,1],"action":{"multiply_add":[1,4,1]}},
    {"thread":1,"action":{"write":{"buffer":0,"offset":0,"count":1}}}],"dropped":2}"#;

#[test]
fn a_trace_of_format_1_opens() {
    let trace = Trace::from_json(STORED).unwrap();
    let totals = trace.totals();
    assert_eq!([totals.reads, totals.writes, totals.multiply_adds, trace.dropped()], [1, 1, 4, 2]);
    assert_eq!(trace.events()[1].tile, Some([0, 1]));
}

#[test]
fn each_miss_gets_its_cause() {
    let two_sets_of_two = Cache::new(16, [level(4, 2)]).unwrap();
    let replay = |lines: &[usize]| causes(&two_sets_of_two.replay(&reads(lines)).levels[0]);
    assert_eq!(replay(&[0, 1, 2, 3, 0, 1, 2, 3]), [4, 4, 0, 0]);
    assert_eq!(replay(&[0, 2, 4, 0, 2, 4]), [0, 3, 0, 3]);
    assert_eq!(replay(&[0, 1, 2, 3, 4, 5, 0, 1]), [0, 6, 2, 0]);
    // Using line 0 again saves it, and line 2 goes instead.
    assert_eq!(replay(&[0, 2, 0, 4, 0, 2]), [2, 3, 0, 1]);
}

#[test]
fn a_shared_level_serves_one_thread_what_another_fetched() {
    let cache =
        Cache::new(16, [level(4, 2), CacheLevel { is_shared: true, ..level(8, 2) }]).unwrap();
    let x = [0_u8; 16];
    let trace = Trace::record(|probe| {
        probe.name("x", &x, 16);
        [0, 1, 1]
            .into_iter()
            .for_each(|thread| _ = probe.on_thread(thread).read(&x[thread..][..4]));
    });
    let replay = cache.replay(&trace.unwrap());
    assert_eq!(replay.depths, [2, 1, 0]);
    assert_eq!([0, 1].map(|level| replay.levels[level].bytes_used), [4 + 4, 5]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Under LRU, a line hits just if fewer than `ways` others of its set came since its last use.
    #[test]
    fn hits_follow_from_reuse_distances(
        lines in prop::collection::vec(0_usize..24, 0..200),
        sets in 1_usize..5,
        ways in 1_usize..5,
    ) {
        let replay = Cache::new(16, [level(sets * ways, ways)]).unwrap().replay(&reads(&lines));
        for (now, line) in lines.iter().enumerate() {
            let is_hit = lines[..now].iter().rposition(|earlier| earlier == line).is_some_and(|then| {
                let rivals = lines[then + 1..now].iter().filter(|other| *other % sets == line % sets);
                rivals.collect::<std::collections::HashSet<_>>().len() < ways
            });
            prop_assert_eq!(replay.depths[now] == 0, is_hit);
        }
        prop_assert_eq!(replay.levels[0].bytes_used, replay.levels[0].misses());
    }
}

#[test]
fn explanations_and_refusals() {
    let (cache, damaged) =
        (Cache::typical(), |from, to| Trace::from_json(&STORED.replace(from, to)));
    let errors = [
        Trace::record(|probe| *probe.read(&1.0)).unwrap_err(),
        damaged("\"version\":1", "\"version\":2").unwrap_err(),
        damaged("\"offset\":4", "\"offset\":5").unwrap_err(),
        damaged("\"element_bytes\":4", "\"element_bytes\":0").unwrap_err(),
        damaged(",\"dropped\":2}", "").unwrap_err(),
        Cache::new(48, [level(3, 1)]).unwrap_err(),
        Cache::new(16, [level(5, 2)]).unwrap_err(),
        Cache::new(16, [level(4, 0)]).unwrap_err(),
        Cache::new(16, []).unwrap_err(),
    ];
    let texts = [
        cache.explain_stride(2048, 4, 2048),
        cache.explain_stride(2049, 4, 2049),
        cache.explain_stride(2049, 4, 256),
        cache.explain_stride(2064, 4, 256),
        cache.replay(&reads(&[0, 1, 4, 0])).to_string(),
        errors.map(|error| error.to_string()).join("\n"),
    ];
    insta::assert_snapshot!(texts.join("\n\n"));
}

#[test]
fn a_stay_lasts_from_its_miss_to_its_eviction() {
    let replay = Cache::new(16, [level(2, 2)]).unwrap().replay(&reads(&[0, 1, 0, 2, 1]));
    let stays = replay.stays.iter().map(|stay| (stay.address / 16, stay.fetched, stay.evicted));
    assert!(stays.eq([(0, 0, Some(4)), (1, 1, Some(3)), (2, 3, None), (1, 4, None)]));
}

#[test]
fn a_stride_conflicts_as_often_as_its_common_factor_with_the_banks() {
    for stride in 1..=96_u64 {
        let warp = Warp::new((0..32).map(|thread| thread * stride), 4).unwrap();
        assert_eq!(warp.passes(), 1 << stride.trailing_zeros().min(5));
        assert_eq!(warp.transactions() as u64, (31 * stride / 8 + 1).min(32));
    }
}

#[test]
fn a_shared_word_and_wide_neighbours_are_no_conflict() {
    let costs = |warp: Warp| (warp.passes(), warp.conflicts(), warp.transactions());
    assert_eq!(costs(Warp::new([7; 32], 4).unwrap()), (1, 0, 1));
    assert_eq!(costs(Warp::new(0..32, 1).unwrap()), (1, 0, 1));
    assert_eq!(costs(Warp::new(0..32, 16).unwrap()), (4, 0, 16));
    assert_eq!(costs(Warp::new((0..32).map(|thread| 2 * thread), 8).unwrap()), (4, 2, 16));
}
