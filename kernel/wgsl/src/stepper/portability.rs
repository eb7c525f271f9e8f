//! What the stepper lets a shader do, but some GPUs do not.

use super::{Space, Variable};

/// A sentence for each.
pub fn notes(
    variables: &[Variable],
    threads: usize,
    line_with_infinity: Option<u32>,
) -> Vec<String> {
    let shared = variables.iter().filter(|variable| variable.space == Space::Workgroup);
    let bytes: usize =
        shared.map(|variable| variable.word_bytes() as usize * variable.words.len()).sum();
    let memory = (bytes > 16 << 10).then(|| {
        format!(
            "a workgroup uses {} KiB of memory. Metal and Direct3D 12 stop at 32 KiB, and WebGPU by \
             default at 16.",
            bytes.div_ceil(1024)
        )
    });
    let size = (threads > 256)
        .then(|| format!("a workgroup has {threads} threads. WebGPU by default stops at 256."));
    let infinity = line_with_infinity.map(|line| {
        format!(
            "line {line} computes with an infinity or a NaN. WGSL lets a GPU assume that there is \
             none, and Metal does."
        )
    });
    [memory, size, infinity].into_iter().flatten().collect()
}
