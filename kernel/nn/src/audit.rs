//! Mistakes in putting a model together, after which it would silently not train, or not be saved.

use std::collections::HashSet;

use stridewise_tensor::census::tensors_in;
use stridewise_tensor::{Error, Result, Tensor};

use crate::module::{are_tied, tensors_of};
use crate::{Module, Part};

/// Every parameter that the module holds must be among its parts, and no list be one layer repeated.
pub fn check_parts<M: Module + ?Sized>(module: &M) -> Result<()> {
    let listed = tensors_of(module.parts());
    let storages: HashSet<_> = listed.iter().map(|(_, tensor)| tensor.storage_id()).collect();
    let is_missing = |held: &Tensor| held.is_leaf() && !storages.contains(&held.storage_id());
    if let Some(missing) = tensors_in(module).into_iter().find(is_missing) {
        return Err(Error::new(format!(
            "the model holds a parameter of shape {:?} that is not among its parts",
            missing.shape()
        ))
        .note("so it would be neither trained nor saved")
        .note("in each `impl Module`, name every field with parameters: parts!(first, second);")
        .note("to keep a part from training, leave its parameters out of the optimizer's list"));
    }
    module.parts().into_iter().try_for_each(|(name, part)| check_lists(&name, part))
}

/// `vec![layer; 6]` clones the layer, and a clone shares its tensors.
fn check_lists(name: &str, part: Part) -> Result<()> {
    let children = match part {
        Part::Tensor(_) => Vec::new(),
        Part::Module(module) => module.parts(),
        Part::List(parts) => {
            let first_leaf = |part: &Part| {
                let tensors = tensors_of(vec![(String::new(), part.clone())]);
                tensors.into_iter().map(|(_, tensor)| tensor).find(Tensor::is_leaf)
            };
            let leaves = parts.iter().map(first_leaf).collect::<Option<Vec<_>>>();
            if let Some(leaves) = leaves.filter(|leaves| leaves.len() > 1)
                && leaves.iter().all(|leaf| are_tied(leaf, &leaves[0]))
            {
                let count = leaves.len();
                return Err(Error::new(format!("all {count} of {name} share their weights"))
                    .note(format!(
                        "vec![layer; {count}] clones one layer, and a clone shares its tensors"
                    ))
                    .note(format!(
                        "make each anew: (0..{count}).map(|_| Linear::new(..)).collect()"
                    ))
                    .note("to apply one layer many times, keep it once, and loop in forward"));
            }
            crate::part::numbered(parts)
        }
    };
    children.into_iter().try_for_each(|(child, part)| check_lists(&format!("{name}.{child}"), part))
}

/// A tracked tensor in a module is a parameter or a view of one. Any other gets no gradient.
pub fn check_leaves(state: &[(String, Tensor)]) -> Result<()> {
    let is_trained = |x: &Tensor| state.iter().any(|(_, it)| it.is_leaf() && it.shares_storage(x));
    match state.iter().find(|(_, x)| x.is_tracked() && !x.is_leaf() && !is_trained(x)) {
        Some((name, _)) => Err(computed(name)),
        None => Ok(()),
    }
}

/// Each must be able to get a gradient, and must get only one update from it.
pub fn check_optimizable(parameters: &[Tensor]) -> Result<()> {
    for (number, parameter) in parameters.iter().enumerate() {
        if parameter.is_tracked() && !parameter.is_leaf() {
            return Err(computed(&format!("parameter {number}")));
        }
        if let Some(first) = parameters[..number].iter().position(|it| are_tied(it, parameter)) {
            return Err(Error::new(format!("parameters {first} and {number} are the same tensor"))
                .note("so each step would update it twice")
                .note("a clone of a layer shares its tensors, and vec![layer; 6] makes clones"));
        }
    }
    Ok(())
}

fn computed(name: &str) -> Error {
    Error::new(format!("{name} was computed from a tracked tensor, so it would never be trained"))
        .note("only a leaf keeps a gradient, and the result of an op is no leaf")
        .note("call requires_grad() last: (Tensor::randn(shape) * 0.1).requires_grad()")
}
