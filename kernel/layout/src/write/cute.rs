//! CuTe and Mojo, which hold every layout in which each axis adds its own part of the offset.

use super::Translation;
use crate::model::nested::{Nested, Tree};
use crate::words::joined;
use crate::{Error, Layout, Result};

/// The lowest number that Mojo's `IntTuple` can hold.
const MOJO_LOWEST: i64 = -0xFFFE;

pub fn text(Nested { tree, start, swizzle }: &Nested) -> String {
    if swizzle.is_none() && *start == 0 {
        return tree.to_string();
    }
    let [bits, base, shift] = swizzle.unwrap_or_default().into();
    format!("Sw<{bits},{base},{shift}> o {start} o {tree}")
}

pub fn cute(layout: &Layout) -> Result<Translation> {
    let nested = layout.to_nested()?;
    Ok(Translation { text: text(&nested), note: note(layout, &nested)? })
}

pub fn mojo(layout: &Layout) -> Result<Translation> {
    let nested = layout.to_nested()?;
    let tree = nested.tree.replace_leaves(&mut |mut leaf| {
        // Such a stride is never used, and -1 would mean something else.
        if leaf.stride < 0 && (leaf.length == 1 || layout.count() == 0) {
            leaf.stride = 0;
        }
        Tree::Leaf(leaf)
    });
    if let Some(leaf) =
        tree.leaves().iter().find(|leaf| leaf.stride == -1 || leaf.stride < MOJO_LOWEST)
    {
        let reason = if leaf.stride == -1 { "it means UNKNOWN_VALUE" } else { "it is too low" };
        return Err(Error::new(format!(
            "an IntTuple cannot hold stride {}: {reason}",
            leaf.stride
        )));
    }
    let is_flat = tree.children().iter().all(|mode| matches!(mode, Tree::Leaf(_)));
    let plain = layout.to_strided().ok().filter(|strided| {
        is_flat && layout.swizzle.is_none() && strided.rank() > 0 && !strided.is_empty()
    });
    let lengths = joined(layout.shape(), ", ");
    let mut text = match plain {
        Some(strided) if strided.is_contiguous() => format!("Layout.row_major({lengths})"),
        Some(strided) if strided.is_column_major() => format!("Layout.col_major({lengths})"),
        _ => {
            let half = |pick| tree.half(pick, |parts| format!("IntTuple({})", parts.join(", ")));
            format!(
                "Layout({}, {})",
                half(|leaf| leaf.length.into()),
                half(|leaf| leaf.stride.into())
            )
        }
    };
    if nested.swizzle.is_some() || nested.start != 0 {
        let swizzle: [i64; 3] = nested.swizzle.unwrap_or_default().into();
        let start = if nested.start == 0 { String::new() } else { format!("[{}]", nested.start) };
        text = format!("ComposedLayout{start}({text}, Swizzle({}))", joined(swizzle, ", "));
    }
    Ok(Translation { text, note: note(layout, &nested)? })
}

fn note(layout: &Layout, nested: &Nested) -> Result<Option<String>> {
    Ok(if nested.tree.count()? != layout.count() {
        Some(format!(
            "its shape includes the padding: only the first {:?} holds data",
            layout.shape()
        ))
    } else {
        let is_only_start = nested.swizzle.is_none() && nested.start != 0;
        is_only_start.then(|| {
            "the empty swizzle only carries the start, which a kernel would add to its pointer"
                .to_owned()
        })
    })
}
