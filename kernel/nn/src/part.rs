//! The branches of a module's tree, and the macro that lists them.

use stridewise_tensor::Tensor;

use crate::Module;

/// Writes [`Module::parts`] and [`Module::for_each_place`] from the names of a struct's fields.
#[macro_export]
macro_rules! parts {
    ($($field:ident),* $(,)?) => {
        fn parts(&self) -> Vec<(String, $crate::Part<'_>)> {
            vec![$((stringify!($field).to_owned(), $crate::AsPart::as_part(&self.$field))),*]
        }

        fn for_each_place(&mut self, _visit: &mut dyn FnMut(&mut $crate::Tensor)) {
            $($crate::AsPart::visit_places(&mut self.$field, _visit);)*
        }
    };
}

/// A branch of a module's tree.
#[derive(Clone)]
pub enum Part<'a> {
    /// A parameter, or a tensor that is saved but not trained.
    Tensor(&'a Tensor),
    /// Another module.
    Module(&'a dyn Module),
    /// Parts that are named by their numbers.
    List(Vec<Part<'a>>),
}

impl Part<'_> {
    pub(crate) fn collect(self, name: String, found: &mut Vec<(String, Tensor)>) {
        let children = match self {
            Part::Tensor(tensor) => return found.push((name, tensor.clone())),
            Part::Module(module) => module.parts(),
            Part::List(parts) => numbered(parts),
        };
        children
            .into_iter()
            .for_each(|(child, part)| part.collect(format!("{name}.{child}"), found));
    }

    pub(crate) fn set_training(&self, is_training: bool) {
        match self {
            Part::Tensor(_) => {}
            Part::Module(module) => module.set_training(is_training),
            Part::List(parts) => parts.iter().for_each(|part| part.set_training(is_training)),
        }
    }
}

pub(crate) fn numbered<'a>(parts: impl IntoIterator<Item = Part<'a>>) -> Vec<(String, Part<'a>)> {
    parts.into_iter().enumerate().map(|(number, part)| (number.to_string(), part)).collect()
}

/// What a field must be for [`parts!`](crate::parts) to list it.
#[diagnostic::on_unimplemented(
    message = "a part is a tensor, a module, or a Vec, an array or an Option of those, not `{Self}`"
)]
pub trait AsPart {
    /// The field, as a branch.
    fn as_part(&self) -> Part<'_>;

    /// Shows `visit` the place of each tensor in it.
    fn visit_places(&mut self, visit: &mut dyn FnMut(&mut Tensor));
}

impl AsPart for Tensor {
    fn as_part(&self) -> Part<'_> {
        Part::Tensor(self)
    }

    fn visit_places(&mut self, visit: &mut dyn FnMut(&mut Tensor)) {
        visit(self);
    }
}

impl<M: Module> AsPart for M {
    fn as_part(&self) -> Part<'_> {
        Part::Module(self)
    }

    fn visit_places(&mut self, visit: &mut dyn FnMut(&mut Tensor)) {
        self.for_each_place(visit);
    }
}

impl<P: AsPart> AsPart for Vec<P> {
    fn as_part(&self) -> Part<'_> {
        Part::List(self.iter().map(P::as_part).collect())
    }

    fn visit_places(&mut self, visit: &mut dyn FnMut(&mut Tensor)) {
        self.iter_mut().for_each(|part| part.visit_places(visit));
    }
}

impl<P: AsPart> AsPart for Option<P> {
    fn as_part(&self) -> Part<'_> {
        self.as_ref().map_or(Part::List(Vec::new()), P::as_part)
    }

    fn visit_places(&mut self, visit: &mut dyn FnMut(&mut Tensor)) {
        self.iter_mut().for_each(|part| part.visit_places(visit));
    }
}

impl<P: AsPart, const N: usize> AsPart for [P; N] {
    fn as_part(&self) -> Part<'_> {
        Part::List(self.iter().map(P::as_part).collect())
    }

    fn visit_places(&mut self, visit: &mut dyn FnMut(&mut Tensor)) {
        self.iter_mut().for_each(|part| part.visit_places(visit));
    }
}
