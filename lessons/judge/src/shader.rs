//! Shaders are graded in the stepper, so no grade depends on a GPU or on luck with a race.

use serde_json::json;
use stridewise_tensor::Tensor;
use stridewise_wgsl::{Costs, Shader, Stepper};

use crate::verdict::in_words;
use crate::{Case, Failure, Verdict, close};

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
            let layout = if tensor.is_contiguous() {
                String::new()
            } else {
                format!(", {}", tensor.layout())
            };
            self.note(name, &(in_words(tensor) + &layout));
        }
        self.announce("the shader, with", &[]);

        if source.lines().any(|line| line.trim() == "// todo") {
            return Err(Failure::new(crate::trial::TODO));
        }
        let call = shader.on(buffers.iter().map(|(_, tensor)| *tensor)).workgroups(workgroups);
        let call =
            uniforms.iter().fold(call, |call, &(name, number)| call.with(name, number as f64));
        let scene = json!({ "trial": call.trial()? });
        let run = call.try_step(&Stepper::new().steps(STEPS))?;
        let verdict = match run.findings.first() {
            Some(finding) => {
                let variable = finding.address.as_deref().and_then(|it| it.split('[').next());
                Err(Failure::new(finding.to_string())
                    .showing(format!("{:?} {variable:?}", finding.kind)))
            }
            None => close(buffers[buffers.len() - 1].1, want),
        };
        self.scene = scene;
        verdict.map(|()| run.costs)
    }
}
