//! Layer norm and RMS norm. Each is one kernel, and so is the gradient of its input.

use super::formula::in_one_pass;
use crate::backend::{Expression, Fused, MapOp};
use crate::{Operand, Tensor, run_op};

#[derive(Clone, Copy)]
struct Norm {
    is_centred: bool,
    length: f64,
    epsilon: f64,
}

impl Norm {
    /// Each row with a mean square of 1, and the factor that made it so.
    fn unit(self, x: Expression) -> [Expression; 2] {
        let x = if self.is_centred { x - x.sum() / self.length } else { x };
        let factor = 1.0 / ((x * x).sum() / self.length + self.epsilon).map(MapOp::Sqrt);
        [x * factor, factor]
    }

    /// The norm undoes any change along the row itself, and if it centres, any shift. So the gradient
    /// loses its parts in those directions.
    fn gradient<'a>(self, x: Expression<'a>, g: Expression<'a>) -> Expression<'a> {
        let [unit, factor] = self.unit(x);
        let across = g - unit * ((g * unit).sum() / self.length);
        (if self.is_centred { across - g.sum() / self.length } else { across }) * factor
    }
}

impl Tensor {
    /// Gives each row of floats a mean square of 1, and if `is_centred`, first a mean of 0. Then it
    /// multiplies by the weight and adds the bias, which have this dtype and a row's shape.
    #[doc(hidden)]
    #[track_caller]
    pub fn normalize_rows(
        &self,
        is_centred: bool,
        [weight, bias]: [Option<&Tensor>; 2],
        epsilon: f64,
    ) -> Tensor {
        let name = if is_centred { "layer_norm" } else { "rms_norm" };
        run_op(name, &[self], || {
            self.check_float()?;
            let length = self.shape().last().map_or(1.0, |&length| length as f64);
            let norm = Norm { is_centred, length, epsilon };
            let weight = &weight.cloned().unwrap_or_else(|| 1.0.promote(self));
            // A backend without this kernel still needs only one pass for the formula.
            let kernel = Fused::Normalize { is_centred, epsilon };
            let y = match bias {
                Some(bias) => kernel.apply([self, weight, bias], |inputs| {
                    Ok(in_one_pass(inputs, |[x, w, b]| norm.unit(x)[0] * w + b))
                }),
                None => kernel.apply([self, weight], |inputs| {
                    Ok(in_one_pass(inputs, |[x, w]| norm.unit(x)[0] * w))
                }),
            }?;
            let inputs = [self, weight, bias.unwrap_or(weight)];
            let inputs = &inputs[..2 + usize::from(bias.is_some())];
            if !y.needs_node(inputs) {
                return Ok(y);
            }
            let (x, w) = (self.save(), weight.save());
            Ok(y.record(name, inputs, move |g, input| match input {
                0 => in_one_pass([x.get(), w.get(), g], |[x, w, g]| norm.gradient(x, g * w)),
                1 => in_one_pass([x.get(), g], |[x, g]| g * norm.unit(x)[0]),
                _ => g.clone(),
            }))
        })
    }
}
