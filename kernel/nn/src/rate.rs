//! A rate that may be changed at any time, even after a training step has been compiled.

use stridewise_tensor::tape::Setting;

/// Holds the field `rate` of an optimizer or a dropout, which dereference to this. That is how a
/// compiled function learns of `optimizer.rate *= 0.5`.
///
/// ```
/// # use stridewise_nn::Sgd;
/// let mut optimizer = Sgd::new(Vec::new(), 0.5);
/// optimizer.rate *= 0.5;
/// assert_eq!(optimizer.rate, 0.25);
/// ```
#[derive(Debug)]
pub struct Rate {
    /// An optimizer's learning rate, or the chance that a dropout zeroes an element.
    pub rate: f64,
    pub(crate) setting: Setting,
}

impl Rate {
    pub(crate) fn new(rate: f64) -> Rate {
        Rate { rate, setting: Setting::default() }
    }
}

/// Makes `owner.rate` reach the [`Rate`] in one of its fields, and notes each use.
macro_rules! has_rate {
    ($owner:ty, $($field:ident).+, $name:literal) => {
        impl std::ops::Deref for $owner {
            type Target = $crate::Rate;

            fn deref(&self) -> &$crate::Rate {
                self.$($field).+.setting.note_read();
                &self.$($field).+
            }
        }

        impl std::ops::DerefMut for $owner {
            fn deref_mut(&mut self) -> &mut $crate::Rate {
                self.$($field).+.setting.note_change($name);
                &mut self.$($field).+
            }
        }
    };
}
pub(crate) use has_rate;
