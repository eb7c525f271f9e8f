//! A shader sees a whole buffer of 32-bit words. A tensor that is anything else gets a stand-in.

use stridewise_layout::{Error, Result, Strided};
use stridewise_tensor::{DType, Tensor, attempt, no_grad};

use crate::{Number, Role, Shader, Slot};

/// Takes the place of a number that does not fit, in a buffer that is only written. If it is still
/// there afterwards, the shader has left that element alone.
const UNTOUCHED: i64 = 0x5eed_face;

/// A tensor, and what the shader gets for it.
pub struct Staged {
    pub seen: Tensor,
    /// Where the results go, if `seen` is a stand-in that the shader writes.
    home: Option<Tensor>,
    /// Which elements of `home` are too large for the shader.
    too_large: Option<Tensor>,
}

impl Staged {
    pub fn new(shader: &Shader, slot: &Slot, tensor: &Tensor) -> Result<Staged> {
        let (name, tensor) = (&slot.name, tensor.detach());
        let has_layout = shader.slots().iter().any(|it| it.name == format!("{name}_layout"));
        if !has_layout && !tensor.is_contiguous() {
            return Err(Error::new(format!(
                "`{name}` has {}, of which the shader knows nothing",
                tensor.layout()
            ))
            .note(format!(
                "declare `var<uniform> {name}_layout: Strided`, and index with offset_of"
            ))
            .note("or pass its contiguous(), or its storage() if the shader finds its own way"));
        }
        let is_part = !has_layout && tensor.numel() != tensor.storage().numel();
        let home = if is_part { tensor.clone() } else { tensor.storage() };
        let too_large = too_large(slot, &home)?;
        let seen = match &too_large {
            None if is_part => attempt(|| home.copy())?,
            None => return Ok(Staged { seen: tensor, home: None, too_large }),
            Some(mask) => {
                if shader.reads(slot) && self::too_large(slot, &tensor)?.is_some() {
                    let number = slot.form.number_at(0).name();
                    return Err(Error::new(format!(
                        "`{name}` has a number that does not fit {number}"
                    ))
                    .note("a shader sees an i64 tensor as integers of 32 bits"));
                }
                let fitted = attempt(|| home.masked_fill(mask, UNTOUCHED))?;
                if is_part {
                    fitted
                } else {
                    attempt(|| fitted.as_layout(tensor.layout().clone()))?
                }
            }
        };
        Ok(Staged { seen, home: (slot.role == Role::Output).then_some(home), too_large })
    }

    /// Brings what the shader wrote back to the tensor.
    pub fn finish(self) -> Result<()> {
        let Some(home) = self.home else { return Ok(()) };
        let layout = Strided::row_major(home.shape())?;
        attempt(|| {
            let mut values = self.seen.storage().as_layout(layout);
            if let Some(too_large) = self.too_large {
                values = (values.equal(UNTOUCHED) & too_large).if_else(&home, values);
            }
            no_grad(|| home.assign(values));
        })
    }
}

/// Which elements do not fit the slot's integers, if any does not.
fn too_large(slot: &Slot, tensor: &Tensor) -> Result<Option<Tensor>> {
    if tensor.dtype() != DType::I64 {
        return Ok(None);
    }
    let lowest = if slot.form.number_at(0) == Number::I32 { i32::MIN.into() } else { 0_i64 };
    attempt(|| {
        let mask = tensor.less(lowest) | tensor.greater(lowest + i64::from(u32::MAX));
        mask.to_vec().contains(&true).then_some(mask)
    })
}
