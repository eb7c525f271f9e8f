//! Moving a whole module to another device, or to another dtype.

use stridewise_tensor::{Error, Result, Tensor, attempt};

use crate::Module;
use crate::module::are_tied;

/// All copies are made before any is put in place, so that a failure changes nothing.
pub fn replace<M: Module + ?Sized>(
    module: &mut M,
    convert: impl Fn(&Tensor) -> Tensor,
) -> Result<()> {
    let (state, mut places) = (module.state(), 0);
    module.for_each_place(&mut |_| places += 1);
    if places != state.len() {
        return Err(Error::new(format!(
            "only {places} of the model's {} tensors can be moved",
            state.len()
        ))
        .note("list a module's fields with parts!, or write for_each_place beside parts"));
    }
    let mut moves: Vec<(Tensor, Tensor)> = Vec::new();
    for (name, old) in state {
        if moves.iter().any(|(moved, _)| are_tied(moved, &old)) {
            continue;
        }
        let new = attempt(|| convert(&old.detach())).map_err(|error| error.during(&name))?;
        if new.shares_storage(&old) {
            continue;
        }
        if old.is_tracked() && !old.is_leaf() {
            return Err(Error::new(format!(
                "{name} was computed from a parameter, so it cannot move"
            ))
            .note("keep the parameter itself, and compute this in forward"));
        }
        let new = if old.is_leaf() { attempt(|| new.requires_grad())? } else { new };
        moves.push((old, new));
    }
    module.for_each_place(&mut |place| {
        if let Some((_, new)) = moves.iter().find(|(old, _)| are_tied(old, place)) {
            *place = new.clone();
        }
    });
    Ok(())
}
