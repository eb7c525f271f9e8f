//! XLA has no strides, only an order of the axes and tiles. But a tile can move any digit of an
//! index to the fast end, and can pad it. So tiles can sort digits into any order, with gaps.

use super::Translation;
use crate::OrderBy;
use crate::model::Form;
use crate::model::mode::Leaf;
use crate::model::tiled::{Tile, Tiled, tile_text};
use crate::words::joined;
use crate::{ElementType, Error, Layout, MAX_RANK, Result};

pub fn text(tiled: &Tiled, element: Option<&ElementType>) -> String {
    let tiles = tiled.tiles.iter().map(|tile| format!("({})", tile_text(tile, ",")));
    let attributes = [
        (!tiled.tiles.is_empty()).then(|| format!("T{}", joined(tiles, ""))),
        (tiled.alignment > 1).then(|| format!("L({})", tiled.alignment)),
        element
            .filter(|element| element.is_packed())
            .map(|element| format!("E({})", element.bits())),
    ];
    let attributes = joined(attributes.into_iter().flatten(), "");
    let braces = match (joined(&tiled.minor_to_major, ","), attributes) {
        (order, attributes) if !attributes.is_empty() => format!("{{{order}:{attributes}}}"),
        (order, _) if order.is_empty() => order,
        (order, _) => format!("{{{order}}}"),
    };
    let name = element.and_then(ElementType::names).map_or("", |names| names.xla);
    format!("{name}[{}]{braces}", joined(&tiled.shape, ","))
}

pub fn write(layout: &Layout) -> Result<Translation> {
    let tiled = match &layout.form {
        Form::Tiled(tiled) => tiled.clone(),
        _ => derive(layout)?,
    };
    let (element, note) = match layout.element().filter(|element| element.names().is_some()) {
        Some(element) => (element.clone(), None),
        None => {
            let (name, _, note) = layout.element_as(|names| names.xla)?;
            (name.parse()?, note)
        }
    };
    // Rounding up the last rows, or assuming a type, can take it past a limit.
    let checked = Layout::new(Form::Tiled(tiled), Some(element))?;
    Ok(Translation { text: checked.to_string(), note })
}

/// One digit of an axis.
struct Digit {
    axis: usize,
    /// Its place in that axis, from the lowest.
    place: usize,
    stride: i64,
    /// Its length so far, and the length that it must be padded to.
    length: u64,
    wanted: u64,
}

fn derive(layout: &Layout) -> Result<Tiled> {
    let mut tiled = Tiled::row_major(layout.shape());
    if layout.count() == 0 {
        return Ok(tiled);
    }
    let mut digits = slowest_first(layout)?;
    let of_axis = |axis: usize| {
        let mut own: Vec<_> =
            (0..digits.len()).filter(|&digit| digits[digit].axis == axis).collect();
        own.order_by(|&digit| std::cmp::Reverse(digits[digit].place));
        own
    };
    // Axes of length 1 keep their row-major places, and the others are sorted among the rest.
    let mut moving: Vec<_> =
        (0..layout.shape().len()).filter(|&axis| layout.shape()[axis] > 1).collect();
    moving.order_by(|&axis| of_axis(axis)[0]);
    for axis in tiled.minor_to_major.iter_mut().filter(|axis| layout.shape()[**axis] > 1) {
        *axis = moving.pop().expect("there is one for each axis that moves");
    }
    let mut entries: Vec<_> =
        tiled.minor_to_major.iter().rev().map(|&axis| of_axis(axis)).collect();
    while let Some(tile) = next_tile(&mut entries, &mut digits) {
        if tile.len() > MAX_RANK || tiled.tiles.len() == MAX_RANK {
            return Err(Error::new("sorting its digits would take more tiles than the limit"));
        }
        tiled.tiles.push(tile);
    }
    if let Some(fastest) = digits.last().filter(|fastest| fastest.stride > 1) {
        // A new digit of length 1, padded, spreads the elements out.
        tiled.tiles.extend([vec![Some(1)], vec![Some(fastest.stride as u64)]]);
    }
    Ok(tiled)
}

fn slowest_first(layout: &Layout) -> Result<Vec<Digit>> {
    let mut digits = Vec::new();
    for (axis, mode) in layout.unswizzled_modes()?.iter().enumerate() {
        for (place, &Leaf { length, stride }) in mode.leaves().iter().enumerate() {
            if stride <= 0 {
                let flaw = if stride == 0 { "is broadcast" } else { "runs backwards" };
                return Err(Error::new(format!(
                    "axis {axis} {flaw}, which no order or tile can do"
                )));
            }
            digits.push(Digit { axis, place, stride, length, wanted: length });
        }
    }
    if layout.digits.start != 0 {
        return Err(Error::new(format!(
            "an array always starts at offset 0, not {}",
            layout.digits.start
        )));
    }
    digits.order_by(|digit| -digit.stride);
    for faster in 1..digits.len() {
        let (slow, fast) = (digits[faster - 1].stride, digits[faster].stride);
        digits[faster].wanted = (slow / fast) as u64;
        if digits[faster].wanted < digits[faster].length {
            return Err(Error::new(format!(
                "strides {fast} and {slow} overlap or interleave, which no order or tile can do"
            )));
        }
        if slow % fast != 0 {
            return Err(Error::new(format!(
                "tiles pad by whole steps, and stride {slow} is no multiple of {fast}"
            )));
        }
    }
    Ok(digits)
}

/// `entries` are XLA's list of extents, each as the digits that it is made of, highest first. The
/// tile leaves behind those that are already in order and padded, and moves the rest to the end.
fn next_tile(entries: &mut Vec<Vec<usize>>, digits: &mut [Digit]) -> Option<Tile> {
    let (mut staying, mut reached) = (vec![0; entries.len()], 0);
    (0..digits.len()).find(|&digit| {
        let entry = entries.iter().position(|entry| entry.contains(&digit)).expect("none is lost");
        let above = entries[entry].iter().take_while(|&&other| other != digit).count();
        let is_settled = entry >= reached
            && above == staying[entry]
            && digits[digit].length == digits[digit].wanted;
        // A digit that is out of place is freed from any above it, so that it can move alone.
        (staying[entry], reached) = (above + usize::from(is_settled), entry);
        !is_settled
    })?;
    let first = (0..entries.len()).find(|&entry| staying[entry] < entries[entry].len())?;
    let mut tile = Vec::new();
    for entry in first..entries.len() {
        let moved = entries[entry].split_off(staying[entry]);
        if let Some(&highest) = moved.first().filter(|_| staying[entry] == 0) {
            digits[highest].length = digits[highest].wanted;
        }
        tile.push(Some(moved.iter().map(|&digit| digits[digit].length).product()));
        entries.push(moved);
    }
    Some(tile)
}
