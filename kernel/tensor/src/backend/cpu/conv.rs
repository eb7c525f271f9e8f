//! Convolution as a matrix product whose right factor is never written down.
//!
//! Lay a padded image out flat. Then "the pixel one down and two across, for every window" is
//! that same flat image, from a later start. So each row of the matrix of windows is only an
//! offset, which is just what the microkernel takes. Windows that would wrap around an edge are
//! computed too, and thrown away.
//!
//! The plain version, which does write that matrix down, is `convolve_by_columns` in `ops/conv.rs`.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use stridewise_trace::Off;

use super::copy::copy_run;
use super::matmul::rectangles;
use super::microkernel::{self, Float, Panels, Target, widths};
use super::{dots, reduce_rows, threads};
use crate::ReduceOp;
use crate::backend::memory::Memory;
use crate::typed::View;

/// About how many elements one band's input and output take together. They should stay in L2.
const BAND: usize = 1 << 16;
const WORTH_SHARING: usize = 1 << 19;
/// The widest vector, in elements.
const LINE: usize = 16;

/// The sizes of a convolution with stride 1. Each padding is less than its window.
#[derive(Clone, Copy)]
pub struct Convolution {
    pub level: Level,
    pub examples: usize,
    pub channels: usize,
    pub filters: usize,
    pub sides: [usize; 2],
    pub window: [usize; 2],
    pub padding: [usize; 2],
}

impl Convolution {
    pub fn out_sides(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.sides[axis] + 2 * self.padding[axis] + 1 - self.window[axis])
    }

    /// The rows of a padded image, and the length of each. The padding after one row is also the
    /// padding before the next, and likewise between the images of a batch.
    fn period_and_pitch(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.sides[axis] + self.padding[axis])
    }

    fn depth(&self) -> usize {
        self.channels * self.window[0] * self.window[1]
    }

    fn band_rows(&self) -> usize {
        (BAND / (self.channels + self.filters)).max(16 * LINE).div_ceil(self.period_and_pitch()[1])
    }

    fn work(&self) -> usize {
        let places = self.examples * self.out_sides().iter().product::<usize>();
        places.saturating_mul(self.filters * (self.depth() + 16))
    }

    /// All slices are row-major.
    pub fn forward<T: Float>(&self, out: &mut [T], x: &[T], weight: &[T], bias: &[T]) {
        let ([height, width], [period, pitch]) = (self.out_sides(), self.period_and_pitch());
        let jobs = threads::jobs_for(self.work(), WORTH_SHARING);
        let rows =
            height.div_ceil(height.div_ceil(self.band_rows()).max(jobs.div_ceil(self.examples)));
        let bands = rectangles(out, height * width, [self.filters, rows * width]);
        let mut bands = Vec::from_iter(bands);
        let (each, weight) =
            (bands.len().div_ceil(jobs), View::new(weight, (self.filters, self.depth())));

        threads::for_each(bands.chunks_mut(each), |bands| {
            let mut frame = Frame::new(self, rows);
            let mut sums = Memory::stale(self.filters * frame.places);
            let mut sums = Vec::from_iter(sums.chunks_mut(frame.places));
            for ([example, band], out) in bands {
                let (top, rows) = (*example * period + *band * rows, out[0].len() / width);
                frame.fill(x, top..top + rows);
                let columns = 0..(rows * pitch).next_multiple_of(LINE);
                let target = Target { rows: &mut sums, columns, is_begun: false };
                let pitch_of_panels = widths::<T>(self.level)[1];
                let panels =
                    Panels { values: &frame.values, starts: &frame.starts, pitch: pitch_of_panels };
                microkernel::multiply(self.level, Off, target, weight, panels);

                dispatch!(self.level, _ => {
                    for ((out, sums), &bias) in out.iter_mut().zip(&mut sums).zip(bias) {
                        sums.iter_mut().for_each(|sum| *sum += bias);
                        for (out, sums) in out.chunks_mut(width).zip(sums.chunks(pitch)) {
                            copy_run(out, sums);
                        }
                    }
                });
            }
        });
    }

    /// Each weight's gradient is the dot product of the result's gradient with a shifted image.
    pub fn weight_gradient<T: Float>(&self, out: &mut [T], x: &[T], gradient: &[T]) {
        let ([period, pitch], size) = (self.period_and_pitch(), out.len());
        let all_rows = self.examples * period;
        let rows = self.band_rows().min(all_rows);
        // The number of partial sums depends on sizes alone, so threads do not change the rounding.
        let jobs = (self.work() / WORTH_SHARING).min((1 << 24) / size).clamp(1, 8);
        let share = all_rows.div_ceil(jobs);
        let mut partial = Memory::stale(size * all_rows.div_ceil(share));
        partial.fill(T::ZERO);

        threads::for_each(partial.chunks_mut(size).enumerate(), |(job, totals)| {
            let mut totals = Vec::from_iter(totals.chunks_mut(self.depth()));
            let mut frame = Frame::new(self, rows.min(share));
            let mut spread = Memory::stale(self.filters * frame.places);
            let end = all_rows.min((job + 1) * share);
            for top in (job * share..end).step_by(rows) {
                let rows = top..end.min(top + rows);
                let length = (rows.len() * pitch).next_multiple_of(LINE);
                frame.fill(x, rows.clone());
                self.lay_out(&mut spread, gradient, (self.filters, self.out_sides()), [0, 0], rows);
                let from_gradient = |filter| &spread[filter * frame.places..][..length];
                let from_picture = |tap: usize| &frame.values[frame.starts[tap]..][..length];
                dots::add(self.level, &mut totals, &from_gradient, &from_picture);
            }
        });
        out.fill(T::ZERO);
        let partial = View::new(&*partial, (partial.len() / size, size));
        reduce_rows::across(self.level, ReduceOp::Sum, out, partial);
    }

    /// Copies `rows` of each plane of `source` to `planes`, as if the batch were one tall, padded
    /// image.
    fn lay_out<T: Float>(
        &self,
        planes: &mut [T],
        source: &[T],
        (count, [height, width]): (usize, [usize; 2]),
        [above, before]: [usize; 2],
        rows: Range<usize>,
    ) {
        let ([period, pitch], plane) = (self.period_and_pitch(), planes.len() / count);
        planes.fill(T::ZERO);
        for example in rows.start / period..self.examples.min(rows.end.div_ceil(period)) {
            let first = example * period + above;
            let wanted = rows.start.max(first)..rows.end.min(first + height);
            for (number, plane) in planes.chunks_mut(plane).enumerate() {
                let image = &source[(example * count + number) * height * width..];
                for row in wanted.clone() {
                    let slots = &mut plane[(row - rows.start) * pitch + before..][..width];
                    copy_run(slots, &image[(row - first) * width..]);
                }
            }
        }
    }
}

/// Some rows of every channel, padded.
struct Frame<'a, T: Float> {
    sizes: &'a Convolution,
    values: Memory<T>,
    /// For each weight of a filter, where its shifted image starts.
    starts: Vec<usize>,
    /// How many windows there is room for.
    places: usize,
}

impl<'a, T: Float> Frame<'a, T> {
    fn new(sizes: &'a Convolution, rows: usize) -> Frame<'a, T> {
        let ([_, pitch], [tall, wide]) = (sizes.period_and_pitch(), sizes.window);
        let places = (rows * pitch).next_multiple_of(LINE);
        let plane = (places + (tall - 1) * pitch + wide - 1).next_multiple_of(LINE);
        let start = |tap: usize| tap / wide / tall * plane + tap / wide % tall * pitch + tap % wide;
        let starts = (0..sizes.depth()).map(start).collect();
        Frame { sizes, values: Memory::stale(sizes.channels * plane), starts, places }
    }

    /// Takes in what the windows that start in `rows` can see.
    fn fill(&mut self, x: &[T], rows: Range<usize>) {
        let Convolution { channels, sides, window, padding, .. } = *self.sizes;
        let seen = rows.start..rows.end + window[0] - 1;
        self.sizes.lay_out(&mut self.values, x, (channels, sides), padding, seen);
    }
}
