//! Every rung computes the same thing, and its trace shows the idea that it claims.

use stridewise_tensor::ladder::{Rung, transpose};
use stridewise_tensor::typed::View;
use stridewise_tensor::{Device, Generator, Mask, scaled_dot_product_attention};
use stridewise_trace::{Action, Cache, LevelReport, Probe, Trace};

fn products() -> impl Iterator<Item = Rung> {
    Rung::MATMUL.iter().copied().chain([Rung::MatrixInstruction])
}

fn nearest(trace: &Trace) -> LevelReport {
    Cache::typical().replay(trace).levels.remove(0)
}

/// How often each element of the buffer `name` is written.
fn writes_to(trace: &Trace, name: &str) -> Vec<u32> {
    let buffer = trace.buffers().iter().position(|region| region.name == name).unwrap();
    let mut counts = vec![0; trace.buffers()[buffer].length];
    for event in trace.events() {
        if let Action::Write(span) = event.action
            && usize::from(span.buffer) == buffer
        {
            (span.offset..span.offset + span.count).for_each(|at| counts[at as usize] += 1);
        }
    }
    counts
}

#[test]
fn every_rung_agrees_with_the_reference_on_odd_sizes() {
    let mut random = Generator::new(1);
    for [rows, depth, columns] in [[1, 1, 1], [7, 5, 3], [37, 70, 67], [20, 33, 1]] {
        let (a, b) = (random.randn([rows, depth]), random.randn([depth, columns]));
        let reference = Device::reference();
        let product = a.to(&reference).matmul(&b.to(&reference));
        for tile in [1, 4, 16, 100] {
            for rung in products() {
                assert!(rung.apply(&[&a, &b], tile).unwrap().allclose(&product, 1e-4), "{rung}");
            }
            for rung in Rung::TRANSPOSE {
                assert_eq!(rung.apply(&[&a], tile).unwrap(), a.t(), "{rung}");
            }
        }
    }
}

#[test]
fn each_attention_agrees_with_the_reference_and_reads_less() {
    let mut random = Generator::new(3);
    for (shape, tile) in [([1, 1], 4), ([37, 5], 8), ([50, 19], 100)] {
        let inputs = [0; 3].map(|_| random.randn(shape) * 2);
        let [q, k, v] = inputs.each_ref().map(|x| x.to(&Device::reference()));
        let expected = scaled_dot_product_attention(&q, &k, &v, Mask::None);
        for rung in Rung::ATTENTION {
            assert!(
                rung.apply(&inputs.each_ref(), tile).unwrap().allclose(&expected, 1e-4),
                "{rung}"
            );
        }
    }
    let traces = Vec::from_iter(Rung::ATTENTION.iter().map(|rung| rung.trace(48, 16).unwrap()));
    assert!(traces.is_sorted_by(|a, b| a.totals().reads > b.totals().reads));
    let scores =
        |trace: &Trace| trace.buffers().iter().find(|it| it.name == "scores").map(|it| it.length);
    assert_eq!(Vec::from_iter(traces.iter().map(scores)), [Some(48 * 48), None, Some(16 * 16)]);
}

#[test]
fn the_top_rung_is_the_librarys_own_product() {
    let mut random = Generator::new(2);
    let (a, b) = (random.randn([150, 600]), random.randn([600, 130]));
    assert_eq!(Rung::Threaded.apply(&[&a, &b], 1).unwrap(), a.matmul(&b));
}

#[test]
fn wider_instructions_do_the_same_arithmetic_in_fewer_steps() {
    let cube = 48_u64.pow(3);
    for rung in products() {
        let (trace, per_instruction) = match rung {
            Rung::Microkernel | Rung::Threaded => (rung.trace(48, 4).unwrap(), 4),
            Rung::MatrixInstruction => (rung.trace(48, 4).unwrap(), 4 * 4 * 4),
            _ => (rung.trace(48, 4).unwrap(), 1),
        };
        let totals = trace.totals();
        assert_eq!(
            (totals.multiply_adds, totals.instructions),
            (cube, cube / per_instruction),
            "{rung}"
        );
        assert!(!writes_to(&trace, "out").contains(&0), "{rung}");
    }
}

#[test]
fn threads_take_turns_and_write_apart() {
    let trace = Rung::Threaded.trace(24, 1).unwrap();
    let threads = Vec::from_iter(trace.events().iter().take(4).map(|event| event.thread));
    assert_eq!(threads, [0, 1, 0, 1]);
    assert_eq!(writes_to(&trace, "out"), [1; 24 * 24]);
    assert_eq!(trace.buffers().iter().filter(|region| region.name == "packed b").count(), 2);
}

#[test]
fn a_stride_of_2048_thrashes_where_2049_does_not() {
    let conflicts = |columns: usize| {
        let (x, mut out) = (vec![0.0; 512 * columns], vec![0.0; 512 * 64]);
        let trace = Trace::record(|probe| {
            probe.name("x", &x, columns);
            probe.name("out", &out, 512);
            let x = View::new(&x, (512, columns)).tile((512, 64), [0, 0]);
            transpose::naive(probe, View::new(&mut out, (64, 512)), x);
        });
        Cache::typical().replay(&trace.unwrap()).levels[1].conflict_misses
    };
    // Each line holds 16 columns. With 2048 only the first read of it is not a conflict.
    assert_eq!([2048, 2049].map(conflicts), [512 * 64 / 16 * 15, 0]);
}

#[test]
fn a_transpose_in_registers_moves_each_element_once_and_wastes_no_line() {
    let trace = Rung::TransposeInRegisters.trace(80, 1).unwrap();
    assert_eq!((trace.totals().reads, writes_to(&trace, "out")), (80 * 80 / 4, vec![1; 80 * 80]));
    assert_eq!(nearest(&trace).bytes_used_per_line(), 64.0);
}

#[test]
fn mistakes_are_explained() {
    let x = Generator::new(0).randn([2, 3]);
    let errors = [
        Rung::Naive.apply(&[&x, &x], 4).unwrap_err(),
        Rung::TiledTranspose.apply(&[&x, &x], 4).unwrap_err(),
        Rung::Blocked.trace(8, 0).unwrap_err(),
        Rung::Naive.trace(100_000, 4).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}
