//! One model for every notation: cut the index into digits, multiply each by a stride, add them
//! up, and perhaps swizzle the sum.
//!
//! A strided layout has one digit for each axis. A nested one (`nested.rs`) has several. A tiled
//! one (`tiled.rs`) also rounds lengths up, which is padding. All three come down to `digits.rs`.

pub(crate) mod algebra;
pub(crate) mod compare;
mod composition;
pub(crate) mod digits;
pub(crate) mod element;
pub(crate) mod inverse;
pub(crate) mod levels;
pub(crate) mod mode;
pub(crate) mod nested;
pub(crate) mod padding;
pub(crate) mod search;
pub(crate) mod swizzle;
pub(crate) mod tiled;

use serde::{Deserialize, Serialize};

use self::digits::Digits;
use self::element::ElementType;
use self::mode::{Leaf, Mode};
use self::nested::Nested;
use self::search::SMALL;
use self::swizzle::Swizzle;
use self::tiled::Tiled;
use crate::{Error, OrPanic, PerAxis, Result, Strided, indices, unravel};

/// Where each index lives: by strides, nested strides, padded tiles or a swizzle.
///
/// Its size and single look-ups take no longer for a huge layout than for a small one.
///
/// ```
/// # use stridewise_layout::Layout;
/// let tiled = Layout::parse("f32[3,5]{1,0:T(2,2)}")?;
/// assert_eq!((tiled.count(), tiled.size(), tiled.bytes()), (15, 24, Some(96)));
/// assert_eq!(tiled.offset_of(&[2, 3]), 17);
/// # Ok::<(), stridewise_layout::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Source", into = "Source")]
pub struct Layout {
    pub(crate) form: Form,
    element: Option<ElementType>,
    shape: PerAxis<usize>,
    pub(crate) digits: Digits,
    /// Left out if it would change no offset.
    pub(crate) swizzle: Option<Swizzle>,
    /// What each axis adds to the unswizzled offset, if that can be said of each axis alone.
    pub(crate) modes: Option<Vec<Mode>>,
    size: u64,
}

/// A layout as it was written.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Form {
    Strided(Strided),
    Nested(Nested),
    Tiled(Tiled),
}

impl Layout {
    pub(crate) fn new(form: Form, element: Option<ElementType>) -> Result<Layout> {
        let (shape, digits) = match &form {
            Form::Strided(strided) => (strided.shape().into(), Digits::of_strided(strided)),
            Form::Nested(nested) => nested.digits()?,
            Form::Tiled(tiled) => (tiled.shape[..].into(), tiled.digits()?),
        };
        let is_empty = shape.contains(&0);
        let swizzle = match &form {
            Form::Nested(Nested { swizzle: Some(swizzle), .. }) if !is_empty => {
                Some(*swizzle).filter(|swizzle| swizzle.acts_up_to(digits.extremes().1 as i64))
            }
            _ => None,
        };
        let modes = digits.modes(&shape);
        let mut layout = Layout { form, element, shape, digits, swizzle, modes, size: 0 };
        let size = match &layout.form {
            _ if is_empty => 0,
            Form::Tiled(tiled) => tiled.size(&layout.digits),
            _ => layout.highest_offset()? as u128 + 1,
        };
        layout.size = within_limit(size, "elements")?;
        if let Some(element) = &layout.element {
            within_limit(element.bytes_for(layout.size), "bytes")?;
        }
        Ok(layout)
    }

    /// The same layout, over elements of another type.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// assert_eq!(Layout::parse("(2,3):(3,1)")?.with_element("bf16".parse()?)?.bytes(), Some(12));
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn with_element(self, element: ElementType) -> Result<Layout> {
        Layout::new(self.form, Some(element))
    }

    /// The type of the elements, if one was given.
    pub fn element(&self) -> Option<&ElementType> {
        self.element.as_ref()
    }

    /// The length of each axis, without padding.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The number of indices. CuTe calls this the size.
    pub fn count(&self) -> u64 {
        self.shape.iter().map(|&length| length as u64).product()
    }

    /// The elements of storage that it needs, padding included. CuTe calls this the cosize.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The bytes of storage that it needs, if the dtype is known.
    pub fn bytes(&self) -> Option<u64> {
        Some(self.element.as_ref()?.bytes_for(self.size) as u64)
    }

    /// Where `index` lives. Panics unless it is within the shape.
    #[track_caller]
    pub fn offset_of(&self, index: &[usize]) -> i64 {
        self.try_offset_of(index).or_panic()
    }

    /// Like [`Layout::offset_of`], but returns the error.
    pub fn try_offset_of(&self, index: &[usize]) -> Result<i64> {
        let refusal = || Error::new(format!("index {index:?} is outside shape {:?}", self.shape));
        if index.len() != self.shape.len() {
            return Err(refusal().note("an index has one position for each axis"));
        }
        if let Some(axis) = (0..index.len()).find(|&axis| index[axis] >= self.shape[axis]) {
            let length = self.shape[axis];
            return Err(
                refusal().note(format!("axis {axis} has {length} positions, counted from 0"))
            );
        }
        Ok(self.swizzled(self.digits.offset_of(index)))
    }

    /// The offset of every element, last index fastest.
    pub fn offsets(&self) -> impl Iterator<Item = i64> {
        indices(&self.shape).map(|index| self.offset_of(&index))
    }

    /// A swizzle undoes itself, so this serves in both directions.
    pub(crate) fn swizzled(&self, offset: i64) -> i64 {
        self.swizzle.map_or(offset, |swizzle| swizzle.apply(offset))
    }

    /// The form that a tensor has, or the reason why no strides give these offsets.
    ///
    /// ```
    /// # use stridewise_layout::Layout;
    /// assert_eq!(Layout::parse("[2,4,16]{1,0,2}")?.to_strided()?.strides(), [4, 1, 8]);
    /// assert!(Layout::parse("[4,4]{1,0:T(2,2)}")?.to_strided().is_err());
    /// # Ok::<(), stridewise_layout::Error>(())
    /// ```
    pub fn to_strided(&self) -> Result<Strided> {
        match &self.form {
            Form::Strided(strided) => Ok(strided.clone()),
            _ => {
                self.strides_of_modes().or_else(|why| self.strides_by_trial(&self.shape).ok_or(why))
            }
        }
    }

    /// A swizzle or uneven tiles may happen to act like strides, which only trying each index
    /// shows.
    pub(crate) fn strides_by_trial(&self, shape: &[usize]) -> Option<Strided> {
        if !(1..=SMALL).contains(&self.count()) {
            return None;
        }
        let offset =
            |position: i64| self.offset_of(&unravel(position as u64 % self.count(), &self.shape));
        let steps = Strided::row_major(shape).ok()?;
        let strides = Vec::from_iter(steps.strides().iter().map(|&step| offset(step) - offset(0)));
        let guess = Strided::new(shape, &strides, offset(0)).ok();
        guess.filter(|guess| guess.offsets().eq(self.offsets()))
    }

    fn strides_of_modes(&self) -> Result<Strided> {
        let mut strides = PerAxis::from_elem(0, self.shape.len());
        // An axis that never moves gets the stride that it would have in row-major order.
        let mut span = 1_i64;
        for (axis, mode) in self.unswizzled_modes()?.iter().enumerate().rev() {
            strides[axis] = match mode.leaves()[..] {
                [] => span,
                [Leaf { stride, .. }] => stride,
                [Leaf { length, stride }, ..] => {
                    return Err(Error::new(format!(
                        "axis {axis} has no single stride: it moves {stride} at each step, but \
                         jumps at position {length}"
                    )));
                }
            };
            span = strides[axis].saturating_abs().saturating_mul(self.shape[axis].max(1) as i64);
        }
        Strided::new(&self.shape, &strides, self.digits.start)
    }

    pub(crate) fn modes(&self) -> Result<&[Mode]> {
        self.modes.as_deref().ok_or_else(|| {
            Error::new("its tiles merge axes or cut a tile unevenly, which strides cannot follow")
        })
    }

    pub(crate) fn unswizzled_modes(&self) -> Result<&[Mode]> {
        match self.swizzle {
            Some(_) => Err(Error::new("a swizzle XORs bits of the offset, and strides only add")),
            None => self.modes(),
        }
    }
}

fn within_limit(size: u128, unit: &str) -> Result<u64> {
    let refusal = |_| Error::limit(format!("the storage is past the limit of 2⁶³ {unit}"));
    i64::try_from(size).map(i64::unsigned_abs).map_err(refusal)
}

impl From<Strided> for Layout {
    fn from(strided: Strided) -> Layout {
        Layout::new(Form::Strided(strided), None).expect("a strided layout is within the limits")
    }
}

impl From<&Strided> for Layout {
    fn from(strided: &Strided) -> Layout {
        strided.clone().into()
    }
}

/// What a link holds. It becomes a layout only through [`Layout::new`].
#[derive(Serialize, Deserialize)]
struct Source {
    #[serde(flatten)]
    form: Form,
    element: Option<ElementType>,
}

impl TryFrom<Source> for Layout {
    type Error = Error;

    fn try_from(Source { form, element }: Source) -> Result<Layout> {
        Layout::new(form, element)
    }
}

impl From<Layout> for Source {
    fn from(Layout { form, element, .. }: Layout) -> Source {
        Source { form, element }
    }
}
