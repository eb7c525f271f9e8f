//! The stepper in place of a GPU. It is slow, but it needs no driver, and it lets nothing pass.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytemuck::{cast_slice, cast_slice_mut};
use stridewise_layout::{Error, Result};
use stridewise_tensor::{Device, f16};

use super::{Space, Stepper};
use crate::{Dispatch, Limits, Memory, Number, Runner, Slot, Window, device_on};

/// A NaN, so that reading what was never written shows.
const UNWRITTEN: u32 = 0x7fc0_dead;
const MAX_WORDS: u64 = 1 << 26;

struct StandIn {
    limits: Limits,
    refuses_notes: bool,
}

impl Stepper {
    /// A device that runs the GPU's kernels in the stepper. Any finding is an error there.
    ///
    /// ```
    /// # use stridewise_tensor::Tensor;
    /// # use stridewise_wgsl::Stepper;
    /// assert_eq!(Tensor::ones([300]).to(&Stepper::device()).sum().item(), 300.0);
    /// ```
    pub fn device() -> Device {
        Stepper::device_within(Limits::default())
    }

    /// The same, with other limits. Small ones make small tensors take the paths of large ones.
    pub fn device_within(limits: Limits) -> Device {
        // Devices of one name count as one, and a tensor does not move between them.
        let name = match (limits.subgroup_size, limits.matrix_side) {
            (0, 0) => "stepper".to_owned(),
            (lanes, side) => format!("stepper with subgroups of {lanes} and matrices of {side}"),
        };
        device_on(&name, StandIn { limits, refuses_notes: false })
            .expect("it has room for a few words")
    }

    /// A device on which it is an error, too, to do what only some GPUs can.
    #[doc(hidden)]
    pub fn strict_device() -> Device {
        let runner = StandIn { limits: Limits::default(), refuses_notes: true };
        device_on("stepper", runner).expect("it has room for a few words")
    }
}

fn words_of(memory: &Memory) -> MutexGuard<'_, Vec<u32>> {
    let words: &Mutex<Vec<u32>> = memory.downcast_ref().expect("the stepper made this buffer");
    words.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Runner for StandIn {
    fn limits(&self) -> Limits {
        self.limits
    }

    fn allocate(&self, words: u64) -> Result<Memory> {
        if words > MAX_WORDS {
            return Err(Error::new("a tensor in the stepper has at most 256 MiB"));
        }
        Ok(Arc::new(Mutex::new(vec![UNWRITTEN; words as usize])))
    }

    fn write(&self, memory: &Memory, words: &[u32]) -> Result<()> {
        words_of(memory)[..words.len()].copy_from_slice(words);
        Ok(())
    }

    fn read(&self, memory: &Memory, words: u64) -> Result<Vec<u32>> {
        Ok(words_of(memory)[..words as usize].to_vec())
    }

    fn dispatch(
        &self,
        &Dispatch { shader, windows, settings, workgroups, .. }: &Dispatch,
    ) -> Result<()> {
        let Limits { window_words, alignment_words, .. } = self.limits;
        self.limits.check_workgroups(workgroups)?;
        let seen = |(Window { memory, words }, slot): (&Window, &Slot)| {
            if words.end - words.start > window_words || words.start % alignment_words != 0 {
                return Err(Error::new(format!(
                    "no GPU within {:?} could bind words {words:?}",
                    self.limits
                )));
            }
            let words = &words_of(memory)[words.start as usize..words.end as usize];
            Ok(match slot.form.number_at(0) == Number::F16 {
                true => {
                    cast_slice::<u32, f16>(words).iter().map(|it| it.to_f32().to_bits()).collect()
                }
                false => words.to_vec(),
            })
        };
        let buffers = windows.iter().zip(shader.buffers()).map(seen).collect::<Result<_>>()?;
        let mut stepper = Stepper::new().steps(16 * Stepper::STEPS).quiet();
        if self.limits.subgroup_size > 0 {
            stepper = stepper.subgroup_size(self.limits.subgroup_size);
        }
        let (run, _) = stepper.run_once(shader, buffers, settings, workgroups)?;
        let notes = run.notes.iter().filter(|_| self.refuses_notes).cloned();
        if let Some(problem) = run.findings.iter().map(ToString::to_string).chain(notes).next() {
            return Err(Error::new(problem));
        }
        let buffers = run.variables.iter().filter(|variable| variable.space == Space::Storage);
        for (Window { memory, words }, buffer) in
            windows.iter().zip(buffers).filter(|it| it.1.is_written)
        {
            let words = &mut words_of(memory)[words.start as usize..words.end as usize];
            if buffer.number_at(0) == Number::F16 {
                let halves = cast_slice_mut::<u32, f16>(words).iter_mut().zip(&buffer.words);
                halves.for_each(|(half, &word)| *half = f16::from_f32(f32::from_bits(word)));
            } else {
                words.copy_from_slice(&buffer.words);
            }
        }
        Ok(())
    }
}
