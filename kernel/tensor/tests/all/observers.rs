//! What an observer is told.

use stridewise_tensor::backend::Kernel;
use stridewise_tensor::observe::{Event, Observer, observe};
use stridewise_tensor::{Error, Result, Tensor, attempt};

#[derive(Default)]
struct Log {
    depth: usize,
    /// The outermost ops, with their callers' files and lines.
    calls: Vec<(&'static str, &'static str, u32)>,
    kernels: Vec<(Kernel, Tensor)>,
}

impl Observer for Log {
    fn notice(&mut self, event: &Event) -> Result<()> {
        match *event {
            Event::Enter { op, caller, .. } => {
                self.calls.extend((self.depth == 0).then(|| (op, caller.file(), caller.line())));
                self.depth += 1;
            }
            Event::Leave => self.depth -= 1,
            Event::Kernel { kernel, out, .. } => self.kernels.push((kernel.clone(), out.0.clone())),
            _ => {}
        }
        Ok(())
    }
}

#[test]
fn each_op_comes_with_its_callers_line() {
    let x = Tensor::ones([2, 2]);
    let (line, log) = observe(Log::default(), || {
        let line = line!();
        let y = x.matmul(&x).gelu();
        (1.0 - y).t().mean().item();
        line
    });
    let expected =
        [("matmul", 1), ("gelu", 1), ("sub", 2), ("transpose", 2), ("mean", 2), ("item", 2)];
    assert_eq!(log.calls, expected.map(|(op, later)| (op, file!(), line + later)));
}

#[test]
fn an_observer_may_keep_what_kernels_write() {
    let x = Tensor::from([[1.0, 2.0], [3.0, 4.0]]);
    let (values, log) = observe(Log::default(), || x.t().matmul(&x).to_vec::<f32>());
    assert_eq!(values, [10.0, 14.0, 14.0, 20.0]);
    assert_eq!(log.kernels, [(Kernel::Matmul, Tensor::new(values, [2, 2]))]);
}

#[test]
fn nested_observers_both_hear_and_an_op_that_fails_still_leaves() {
    let x = Tensor::ones([2]);
    let ((_, inner), outer) = observe(Log::default(), || {
        x.exp();
        observe(Log::default(), || attempt(|| x.mean_over(3)))
    });
    assert_eq!((outer.calls.len(), inner.calls.len(), outer.depth, inner.depth), (2, 1, 0, 0));
}

#[test]
fn an_observer_can_stop_an_op() {
    struct Veto;
    impl Observer for Veto {
        fn notice(&mut self, _: &Event) -> Result<()> {
            Err(Error::new("not now"))
        }
    }
    let x = Tensor::zeros([2]);
    let (outcome, _) = observe(Veto, || attempt(|| _ = x.add_(1)));
    assert_eq!(outcome.unwrap_err().to_string(), "add: not now");
    assert_eq!(x, Tensor::zeros([2]));
}
