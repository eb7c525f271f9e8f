//! Patterns such as `b (h d) -> b h d`, in the notation of einops (Rogozhnikov, 2022). Each comes
//! down to the same steps: split the axes, put them in order, and merge them again.

use crate::{Error, MAX_RANK, Outcome, Result, Strided, ViewOp};

/// What a pattern does to one shape.
///
/// ```
/// # use stridewise_layout::{Einops, Strided};
/// let merge = Einops::new("h w -> (w h)", &[2, 3], &[])?;
/// assert!(merge.why_copy(&Strided::row_major(&[2, 3])?)?.is_some());
/// assert!(merge.why_copy(&Strided::column_major(&[2, 3])?)?.is_none());
/// # Ok::<(), stridewise_layout::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Einops {
    /// Gives each name its own axis, in the order of the right side. Names that it lacks go last.
    pub before: Vec<ViewOp>,
    /// The names that only the left side has, whose axes are then reduced.
    pub reduced: Vec<String>,
    /// The names that only the right side has.
    pub repeated: Vec<String>,
    /// Adds the axes that are repeated, and merges those in brackets.
    pub after: Vec<ViewOp>,
}

/// The names in each axis. A number stands for an axis of that length, which has no twin.
type Side = Vec<Vec<String>>;

impl Einops {
    /// `lengths` has those of the names that the shape leaves open.
    pub fn new(pattern: &str, shape: &[usize], lengths: &[(&str, usize)]) -> Result<Einops> {
        let [left, right] = pattern.split("->").collect::<Vec<_>>()[..] else {
            return Err(Error::new("a pattern has one ->, as in `h w -> w h`"));
        };
        let left_axes = side(left, 0)?;
        let dots = shape.len().saturating_sub(left_axes.len());
        if right.contains("...") && !left.contains("...") {
            return Err(Error::new("... is on the right of the pattern, but not on its left"));
        }
        let (left, right) = (side(left, dots)?, side(right, dots)?);
        if left.len() != shape.len() {
            return Err(Error::shape(format!(
                "the pattern has {} axes on its left, but the shape is {shape:?}",
                left.len()
            )));
        }
        let (old, new) = (left.concat(), right.concat());
        if let Some((stranger, _)) =
            lengths.iter().find(|(name, _)| !old.iter().chain(&new).any(|it| it == name))
        {
            return Err(Error::new(format!("the pattern has no axis called {stranger:.40}")));
        }
        let given = |name: &String| {
            name.parse().ok().or(lengths.iter().find(|it| it.0 == name).map(|it| it.1))
        };
        let mut split = Vec::new();
        for (names, &length) in left.iter().zip(shape) {
            split.extend(factors(names, length, given)?);
        }
        let source =
            |name: &String| old.iter().position(|it| it == name && name.parse::<usize>().is_err());
        let length = |name: &String| {
            let found = source(name).map(|axis| split[axis]).or(given(name));
            found.ok_or_else(|| {
                Error::shape(format!("{name} is only on the right, and is given no length"))
            })
        };
        let kept = Vec::from_iter(new.iter().flat_map(source));
        let reduced = Vec::from_iter((0..old.len()).filter(|axis| !kept.contains(axis)));
        let wide = new.iter().map(length).collect::<Result<Vec<_>>>()?;
        Strided::row_major(&wide)?;
        let mut rest = &wide[..];
        let merged = right
            .iter()
            .map(|names| rest.split_off(..names.len()).unwrap_or_default().iter().product());
        let merged = Vec::from_iter(merged);

        let signed = |numbers: &[usize]| Vec::from_iter(numbers.iter().map(|&it| it as i64));
        let order = [&kept[..], &reduced].concat();
        let added = Vec::from_iter((0..new.len()).filter(|&axis| source(&new[axis]).is_none()));
        let before = [
            (split != shape).then(|| ViewOp::Reshape(signed(&split))),
            (!order.is_sorted()).then(|| ViewOp::Permute(signed(&order))),
        ];
        let last = [
            (!added.is_empty()).then(|| ViewOp::Expand(signed(&wide))),
            (merged != wide).then(|| ViewOp::Reshape(signed(&merged))),
        ];
        let new_axes = added.iter().map(|&axis| ViewOp::Unsqueeze(axis as i64));
        Ok(Einops {
            before: before.into_iter().flatten().collect(),
            reduced: reduced.iter().map(|&axis| old[axis].clone()).collect(),
            repeated: added.iter().map(|&axis| new[axis].clone()).collect(),
            after: new_axes.chain(last.into_iter().flatten()).collect(),
        })
    }

    /// All the steps, for a pattern that reduces nothing.
    pub fn steps(&self) -> Result<impl Iterator<Item = &ViewOp>> {
        match self.reduced.first() {
            Some(name) => Err(Error::shape(format!("{name} is only on the left of the pattern"))
                .note("to do away with an axis, use reduce")),
            None => Ok(self.before.iter().chain(&self.after)),
        }
    }

    /// Refuses a pattern that repeats.
    pub fn without_repeats(self) -> Result<Einops> {
        match self.repeated.first() {
            Some(name) => Err(Error::shape(format!("{name} is only on the right of the pattern"))
                .note("to add an axis, use repeat")),
            None => Ok(self),
        }
    }

    /// Why the steps copy a tensor that has this layout. With nothing, they give a view.
    pub fn why_copy(&self, layout: &Strided) -> Result<Option<String>> {
        let mut layout = layout.clone();
        for step in self.steps()? {
            match layout.apply(step, 0)? {
                Outcome::View(next) => layout = next,
                Outcome::Copy { reason, .. } => {
                    return Ok(Some(format!("{step} of {layout}: {reason}")));
                }
            }
        }
        Ok(None)
    }
}

/// `...` stands for so many `dots`, which are named by their numbers.
fn side(text: &str, dots: usize) -> Result<Side> {
    let spaced = text.replace('(', " ( ").replace(')', " ) ").replace("...", " ... ");
    let (mut axes, mut group, mut seen): (Side, Option<Vec<String>>, Vec<&str>) =
        Default::default();
    for (count, word) in spaced.split_whitespace().enumerate() {
        let is_number = word.parse::<usize>().is_ok();
        let is_name = word.chars().all(|it| it.is_alphanumeric() || it == '_')
            && !word.starts_with(char::is_numeric);
        let axes_of_word = match word {
            _ if count > 3 * MAX_RANK => {
                return Err(Error::limit(format!(
                    "the pattern is past the limit of {MAX_RANK} axes"
                )));
            }
            "(" if group.is_none() => {
                group = Some(Vec::new());
                continue;
            }
            ")" if group.is_some() => {
                axes.extend(group.take());
                continue;
            }
            "(" | ")" => return Err(Error::new("brackets come in pairs, and do not nest")),
            _ if seen.contains(&word) && !is_number => {
                return Err(Error::new(format!("{word:.40} is twice on one side of the pattern")));
            }
            "..." => (0..dots).map(|number| vec![format!("axis {number} of ...")]).collect(),
            "1" => vec![Vec::new()],
            _ if is_number || is_name => vec![vec![word.to_owned()]],
            _ => {
                return Err(Error::new(format!("`{word:.40}` is no name for an axis"))
                    .note("names have spaces between them, and no commas"));
            }
        };
        seen.push(word);
        match &mut group {
            Some(names) => names.extend(axes_of_word.concat()),
            None => axes.extend(axes_of_word),
        }
    }
    if group.is_some() { Err(Error::new("a bracket is never closed")) } else { Ok(axes) }
}

/// The length of each of the `names` into which one axis is split. One may be left to be worked out.
fn factors(
    names: &[String],
    length: usize,
    given: impl Fn(&String) -> Option<usize>,
) -> Result<Vec<usize>> {
    let known = names.iter().flat_map(&given).fold(1, usize::saturating_mul);
    let group = format!("({})", names.join(" "));
    let rest = match names.iter().filter(|name| given(name).is_none()).count() {
        0 if known == length => 1,
        1 if known > 0 && length.is_multiple_of(known) => length / known,
        0 => {
            return Err(Error::shape(format!(
                "{group} comes to {known}, but its axis has length {length}"
            )));
        }
        1 => {
            return Err(Error::shape(format!(
                "{group} has length {length}, which is no multiple of {known}"
            )));
        }
        _ => {
            return Err(Error::shape(format!("{group} can be split in many ways"))
                .note("give the lengths of all its names but one"));
        }
    };
    Ok(names.iter().map(|name| given(name).unwrap_or(rest)).collect())
}
