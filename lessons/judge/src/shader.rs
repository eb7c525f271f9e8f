//! Shaders are graded in the stepper, so no grade depends on a GPU or on luck with a race.

use serde_json::json;
use stridewise_tensor::Tensor;
use stridewise_wgsl::{Costs, Shader, Stepper};

use crate::verdict::in_words;
use crate::{Case, Failure, Verdict, close, plain, require};

const STEPS: u64 = 40_000_000;

impl Case {
    /// Runs so many workgroups of a shader on its buffers, with these uniforms. It fails on any
    /// finding, or unless the last buffer then holds `want`.
    pub fn step(
        &mut self,
        source: &str,
        buffers: &[(&str, &Tensor)],
        uniforms: &[(&str, usize)],
        workgroups: [usize; 2],
        want: &Tensor,
    ) -> Verdict<Costs> {
        let shader = Shader::parse(source)?;
        self.note("workgroups", &format!("{workgroups:?}"));
        uniforms.iter().for_each(|(name, number)| self.note(name, &number.to_string()));
        for (name, tensor) in buffers {
            let mut words = in_words(tensor);
            if source.contains(&format!("{name}_layout")) || !tensor.is_contiguous() {
                let (layout, storage) = (plain(tensor.layout()), in_words(&tensor.storage()));
                words += &format!("\n    with {layout:?}, in storage {storage}");
            }
            self.note(name, &words);
        }
        self.announce("the shader, with", &[]);

        let call = shader.on(buffers.iter().map(|(_, tensor)| *tensor)).workgroups(workgroups);
        let call =
            uniforms.iter().fold(call, |call, &(name, number)| call.with(name, number as f64));
        let scene = json!({ "trial": call.trial()? });
        let run = stridewise_tensor::attempt(|| call.step_with(&Stepper::new().steps(STEPS)))?;
        let verdict = match run.findings.first() {
            Some(finding) => {
                let variable = finding.address.as_deref().and_then(|it| it.split('[').next());
                let has_other_barrier = source.contains("storageBarrier()");
                Err(Failure::new(finding.to_string())
                    .showing(format!("{:?} {variable:?} {has_other_barrier}", finding.kind)))
            }
            None => close(buffers[buffers.len() - 1].1, want),
        };
        (self.scene, self.threads_at_work) = (scene, run.threads_at_work);
        // The line may have been left beside a finished answer.
        if run.threads_at_work == 0 && source.lines().any(|line| line.trim() == "// todo") {
            return Err(Failure::new(crate::trial::TODO));
        }
        verdict.map(|()| run.costs)
    }

    /// Fails unless at least so many threads wrote something in the last [step](Case::step).
    pub fn kept_busy(&self, threads: usize) -> Verdict {
        let at_work = self.threads_at_work;
        let message = format!(
            "The result is right, but of {threads} threads, only {at_work} wrote anything."
        );
        require(at_work >= threads as u64, message)
    }
}
