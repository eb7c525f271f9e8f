//! Random tensors that come out the same for the same seed.

use std::f32::consts::TAU;

use fastrand::Rng;
use stridewise_layout::resolve_lengths;

use crate::backend::Buffer;
use crate::state::{default_device, default_generator};
use crate::tape::note_generator;
use crate::{DType, Integers, OrPanic, Result, Tensor};

/// A seeded source of random numbers, independent of the default one.
///
/// ```
/// # use stridewise_tensor::Generator;
/// assert_eq!(Generator::new(3).randn([2, 2]), Generator::new(3).randn([2, 2]));
/// ```
#[derive(Clone, Debug)]
pub struct Generator(Rng);

impl Generator {
    /// The generator that starts from `seed`.
    pub const fn new(seed: u64) -> Generator {
        Generator(Rng::with_seed(seed))
    }

    /// Where it has got to. Given to [`Generator::new`], it goes on from here.
    pub fn state(&self) -> u64 {
        self.0.get_seed()
    }

    pub(crate) fn fork(&mut self) -> Generator {
        Generator(self.0.fork())
    }

    /// One number from 0 up to but not including 1.
    pub fn uniform(&mut self) -> f32 {
        self.source().f32()
    }

    /// One number from the normal distribution with mean 0 and variance 1.
    pub fn normal(&mut self) -> f32 {
        normal(self.source())
    }

    /// A tensor of [`Generator::uniform`] numbers.
    #[track_caller]
    pub fn rand(&mut self, shape: impl Integers) -> Tensor {
        self.fill(&shape.widen_all(), Rng::f32)
    }

    /// A tensor of [`Generator::normal`] numbers.
    #[track_caller]
    pub fn randn(&mut self, shape: impl Integers) -> Tensor {
        self.fill(&shape.widen_all(), normal)
    }

    /// One integer from 0 up to but not including `limit`, which is at least 1.
    pub fn below(&mut self, limit: u64) -> u64 {
        self.source().u64(..limit)
    }

    /// The integers below `count`, shuffled.
    #[track_caller]
    pub fn randperm(&mut self, count: usize) -> Tensor {
        let mut order: Vec<i64> =
            (0..Buffer::affordable::<i64>(count as u64).or_panic() as i64).collect();
        // Drawing a `u64` gives the same order in a 32-bit browser as on a desktop.
        for last in (1..count).rev() {
            order.swap(last, self.below(last as u64 + 1) as usize);
        }
        Tensor::new(order, [count])
    }

    #[track_caller]
    fn fill(&mut self, lengths: &[i64], draw: fn(&mut Rng) -> f32) -> Tensor {
        let shape = resolve_lengths(lengths).or_panic();
        let source = self.source();
        Tensor::generate(&default_device(), &shape, |_| draw(source)).or_panic()
    }

    fn source(&mut self) -> &mut Rng {
        note_generator();
        &mut self.0
    }
}

/// The Box–Muller transform.
fn normal(source: &mut Rng) -> f32 {
    let radius = (-2.0 * (1.0 - source.f32()).ln()).sqrt();
    radius * (TAU * source.f32()).cos()
}

impl Tensor {
    /// Numbers spread evenly from 0 up to 1, from the default generator.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert!(Tensor::rand([100]).max().item() < 1.0);
    /// ```
    #[track_caller]
    pub fn rand(shape: impl Integers) -> Tensor {
        draw(DType::F32, shape, |mut generator, shape| Ok(generator.rand(shape)))
    }

    /// Normal numbers with mean 0 and variance 1, from the default generator.
    #[track_caller]
    pub fn randn(shape: impl Integers) -> Tensor {
        draw(DType::F32, shape, |mut generator, shape| Ok(generator.randn(shape)))
    }

    /// Integers spread evenly over `range`, from the default generator.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// assert_eq!(Tensor::randint(-1..2, [100]).abs().max().item(), 1.0);
    /// ```
    #[track_caller]
    pub fn randint(range: std::ops::Range<i64>, shape: impl Integers) -> Tensor {
        assert!(!range.is_empty(), "randint: the range {range:?} is empty");
        draw(DType::I64, shape, move |mut generator, shape| {
            Tensor::generate(&default_device(), shape, |_| generator.0.i64(range.clone()))
        })
    }

    /// The integers below `count`, shuffled by the default generator.
    #[track_caller]
    pub fn randperm(count: usize) -> Tensor {
        draw(DType::I64, [count], move |mut generator, _| Ok(generator.randperm(count)))
    }
}

/// From the default generator. A compiled function draws anew at each run.
#[track_caller]
fn draw(
    dtype: DType,
    shape: impl Integers,
    fill: impl Fn(Generator, &[usize]) -> Result<Tensor> + Send + Sync + 'static,
) -> Tensor {
    let shape = resolve_lengths(&shape.widen_all()).or_panic();
    Tensor::drawn(dtype, &shape.clone(), move || fill(default_generator(), &shape)).or_panic()
}
