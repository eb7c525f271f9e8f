//! A shader with all that it needs to run, as plain data, which can go into a link.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stridewise_layout::{Error, Result, Strided};

use crate::interface::describe_layout;
use crate::{Role, Run, Settings, Shader, Slot, Stepper};

/// A shader and its arguments.
///
/// ```
/// # use stridewise_wgsl::{Stepper, Trial};
/// let source = "@group(0) @binding(0) var<storage> a: array<f32>;
///               @group(0) @binding(1) var<storage, read_write> out: array<f32>;
///               @compute @workgroup_size(1) fn main() { out[0] = a[1] + a[2]; }";
/// let run = Trial::new(source, [1, 1, 1], 3).step(&Stepper::new())?;
/// assert_eq!(run.variables[1].values(), [3.0, 0.0, 0.0]);
/// # Ok::<(), stridewise_layout::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// The WGSL.
    pub source: String,
    /// How many workgroups run, along x, y and z.
    pub workgroups: [u32; 3],
    /// How many numbers are in each buffer that `buffers` does not list.
    pub length: u32,
    /// The buffers that have a shape or contents of their own, by name.
    pub buffers: BTreeMap<String, Contents>,
    /// The numbers for its uniforms.
    pub settings: Settings,
}

/// One buffer of a [`Trial`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contents {
    /// The tensor that it holds.
    pub layout: Strided,
    /// Its bits. With none, an input counts 0, 1, 2 and so on, and an output is all zeros.
    pub words: Option<Vec<u32>>,
}

impl Trial {
    /// The most numbers in all its buffers together.
    pub const MAX_WORDS: u64 = 1 << 22;

    /// A trial in which each buffer holds `length` numbers.
    pub fn new(source: &str, workgroups: [u32; 3], length: u32) -> Trial {
        let (buffers, settings) = (BTreeMap::new(), Settings::new());
        Trial { source: source.to_owned(), workgroups, length, buffers, settings }
    }

    /// The layout of the buffer called `name`.
    fn layout_of(&self, name: &str) -> Result<Strided> {
        match self.buffers.get(name) {
            Some(contents) => Ok(contents.layout.clone()),
            None => Strided::row_major(&[self.length as usize]),
        }
    }

    /// Runs it. What the shader does wrong is no error, but among the findings.
    pub fn step(&self, stepper: &Stepper) -> Result<Run> {
        let shader = Shader::parse(&self.source)?;
        let (mut settings, mut buffers) = (self.settings.clone(), Vec::new());
        let mut total = 0;
        for slot in shader.buffers() {
            describe_layout(&mut settings, &slot.name, &self.layout_of(&slot.name)?);
            buffers.push(self.fill(slot, &mut total)?);
        }
        stepper.run(&shader, buffers, &settings, self.workgroups)
    }

    pub(crate) fn check_size(words: u64) -> Result<()> {
        if words <= Trial::MAX_WORDS {
            return Ok(());
        }
        Err(Error::new(format!(
            "the stepper takes {} numbers in all its buffers",
            Trial::MAX_WORDS
        ))
        .note("a small input shows the same mistakes"))
    }

    fn fill(&self, slot: &Slot, total: &mut u64) -> Result<Vec<u32>> {
        let given = self.buffers.get(&slot.name).and_then(|contents| contents.words.as_ref());
        let needed = self.layout_of(&slot.name)?.storage_needed();
        let length = given.map_or(needed, |words| words.len() as u64);
        *total = total.saturating_add(length);
        Trial::check_size(*total)?;
        let counting = |word: u32| slot.form.number_at(word).word(word.into());
        Ok(match given {
            Some(words) => words.clone(),
            None if slot.role == Role::Input => (0..length as u32).map(counting).collect(),
            None => vec![0; length as usize],
        })
    }
}
