//! What each thing that the cost model counts takes on a machine.

use serde::{Deserialize, Serialize};
use stridewise_tensor::{Device, Generator, Result, Sliding, Tensor, keepdim};

use crate::{Cost, compile};

/// The time for one of each of the things that a [`Cost`] counts, in picoseconds.
///
/// ```
/// # use stridewise_compile::{Prices, compile};
/// let cost = compile(|[x]| x.exp(), [&[16, 16]]).program().cost();
/// assert_eq!(Prices::default().seconds(cost), cost.seconds());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "`Cost` says what each is")]
pub struct Prices {
    pub kernel: u64,
    pub byte: u64,
    pub line: u64,
    pub operation: u64,
}

/// Round numbers for two cores of one CPU. With these, a function compiles alike on every machine.
impl Default for Prices {
    fn default() -> Prices {
        Prices { kernel: 200_000, byte: 10, line: 400, operation: 8 }
    }
}

type Sample = (fn([&Tensor; 2]) -> Tensor, usize);

/// Functions of two square matrices, each with its side. Each leans on one or two of the prices.
/// The last three have short axes, as real models do, and on those no kernel is at its best.
const SAMPLES: [Sample; 12] = [
    (|[a, b]| a + b, 4),
    (|[a, b]| a.matmul(b), 4),
    (|[a, b]| a + b, 1024),
    (|[a, b]| (a * b + 1.0).relu(), 1024),
    (|[a, _]| a.exp(), 1024),
    (|[a, _]| a.sum_over(keepdim(0)), 1024),
    (|[a, b]| a + b.t(), 1024),
    (|[a, _]| a.t().contiguous(), 1024),
    (|[a, b]| a.matmul(b), 384),
    (|[a, _]| a.view([-1, 8]).t().contiguous(), 1024),
    (|[a, b]| a.view([64, -1]).matmul(&b.view([-1, 64]).narrow(1, 0, 12)), 768),
    (|[a, b]| a.view([-1, 8, 32, 32]).conv2d(&filters_from(b), None, &Sliding::new()), 512),
];

fn filters_from(matrix: &Tensor) -> Tensor {
    matrix.view([-1]).narrow(0, 0, 8 * 8 * 9).view([8, 8, 3, 3])
}

impl Prices {
    /// The predicted time.
    pub fn seconds(self, cost: Cost) -> f64 {
        self.picoseconds(cost) as f64 / 1e12
    }

    pub(crate) fn picoseconds(self, cost: Cost) -> u64 {
        let prices = [self.kernel, self.byte, self.line, self.operation];
        let parts =
            counts(cost).into_iter().zip(prices).map(|(count, price)| count.saturating_mul(price));
        parts.fold(0, u64::saturating_add)
    }

    /// The prices that best predict a few small functions on `device`. Timing those takes under
    /// a second, and needs a clock, which WASM lacks.
    pub fn measure(device: &Device) -> Result<Prices> {
        let time = |&(function, side): &Sample| {
            let [a, b] = [1, 2].map(|seed| Generator::new(seed).rand([side, side]).to(device));
            let nodes = compile(function, [&a, &b]).timed([&a, &b])?;
            Ok((nodes.iter().map(|node| node.1).sum(), nodes.iter().map(|node| node.2).sum()))
        };
        Ok(Prices::fitted_to(&SAMPLES.iter().map(time).collect::<Result<Vec<_>>>()?))
    }

    /// The prices that fit these costs, each with its seconds: by least squared relative error, and then
    /// scaled so that predictions average out at the true times.
    pub fn fitted_to(timings: &[(Cost, f64)]) -> Prices {
        // Divided by its time, each row should come to 1.
        let timed = timings.iter().filter(|(_, seconds)| *seconds > 0.0);
        let rows = Vec::from_iter(
            timed.map(|&(cost, seconds)| counts(cost).map(|it| it as f64 / (seconds * 1e12))),
        );
        // Coordinate descent, since no price may be negative.
        let mut prices = [0.0; 4];
        let predicted = |row: &[f64; 4], prices: [f64; 4]| -> f64 {
            row.iter().zip(prices).map(|(count, price)| count * price).sum()
        };
        for one in (0..4).cycle().take(8000) {
            let miss = |row| 1.0 - predicted(row, prices);
            let pull: f64 = rows.iter().map(|row| row[one] * miss(row)).sum();
            let stiffness: f64 = rows.iter().map(|row| row[one] * row[one]).sum();
            prices[one] = (prices[one] + pull / stiffness).max(0.0);
        }
        // Relative error punishes guessing too high without limit, and too low by at most 1.
        let scale =
            rows.iter().map(|row| predicted(row, prices).recip()).sum::<f64>() / rows.len() as f64;
        let [kernel, byte, line, operation] = prices.map(|price| (price * scale).round() as u64);
        Prices { kernel, byte, line, operation }
    }
}

fn counts(cost: Cost) -> [u64; 4] {
    [cost.kernels, cost.bytes, cost.lines, cost.operations]
}
