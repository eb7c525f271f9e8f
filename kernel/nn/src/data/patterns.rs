//! Points of two classes in the square from -1 to 1, from easy to hard.

use std::f32::consts::{PI, TAU};

use stridewise_tensor::{Generator, Tensor};

use super::Dataset;

/// A way to divide the plane into two classes of about equal size.
///
/// ```
/// # use stridewise_nn::data::Pattern;
/// assert_eq!(Pattern::Spiral.sample(50, 7).inputs.shape(), [50, 2]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pattern {
    /// Class 1 is the right half. One input is enough.
    Split,
    /// Class 1 is above the falling diagonal. One straight line is enough.
    Diagonal,
    /// Class 1 is an upright band in the middle, which takes two lines.
    Band,
    /// Class 1 is where x and y differ in sign.
    Xor,
    /// Class 1 is a disc in the middle.
    Circle,
    /// Two arms, wound around each other.
    Spiral,
}

impl Pattern {
    /// All six, easiest first.
    pub const ALL: &[Pattern] = &[
        Pattern::Split,
        Pattern::Diagonal,
        Pattern::Band,
        Pattern::Xor,
        Pattern::Circle,
        Pattern::Spiral,
    ];

    /// `count` points, always the same for the same `seed`.
    pub fn sample(self, count: usize, seed: u64) -> Dataset {
        let mut random = Generator::new(seed);
        let (points, labels): (Vec<[f32; 2]>, Vec<i64>) =
            (0..count).map(|_| self.draw(&mut random)).unzip();
        Dataset {
            inputs: Tensor::new(points.concat(), [count, 2]),
            labels: Tensor::new(labels, [count]),
        }
    }

    fn draw(self, random: &mut Generator) -> ([f32; 2], i64) {
        let mut point = [(); 2].map(|()| 2.0 * random.uniform() - 1.0);
        let [x, y] = point;
        let class = match self {
            Pattern::Split => x > 0.0,
            Pattern::Diagonal => x + y > 0.0,
            Pattern::Band => x.abs() < 0.5,
            Pattern::Xor => (x > 0.0) != (y > 0.0),
            Pattern::Circle => x * x + y * y < 2.0 / PI,
            Pattern::Spiral => {
                // Here x picks the arm and how far along it the point is, and y scatters it.
                let along = x.abs().sqrt();
                let radius = x.signum() * (0.08 + 0.86 * along + 0.05 * y);
                let angle = 1.25 * TAU * along;
                point = [radius * angle.cos(), radius * angle.sin()];
                x > 0.0
            }
        };
        (point, class.into())
    }
}
