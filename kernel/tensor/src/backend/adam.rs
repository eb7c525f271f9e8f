//! What a backend is told about a step of Adam. The formula is in `ops/adam.rs`.

/// The numbers that govern one step of Adam (Kingma and Ba, 2014).
///
/// The state that a step updates is the parameter, the running mean of its gradient, and the
/// running mean of its gradient's square.
#[derive(Clone, Copy, Debug)]
pub struct AdamStep {
    /// The learning rate.
    pub rate: f64,
    /// How much of each running mean survives a step.
    pub betas: [f64; 2],
    /// Keeps the divisor above zero.
    pub epsilon: f64,
    /// Which step this is, counting from 1.
    pub number: u64,
}

impl AdamStep {
    /// The means start at zero, so early ones are too small by these factors.
    pub fn biases(&self) -> [f64; 2] {
        self.betas.map(|beta| 1.0 - beta.powf(self.number as f64))
    }
}
