//! Formatting, lints and tests, with the quickest first.

use std::path::Path;

use anyhow::Result;

use crate::workshop::{Unavailable, Workshop, run};

pub const REQUIREMENTS: &str = "tests/requirements.txt";

pub fn all(workshop: &Workshop, no_skips: bool) -> Result<()> {
    workshop.cargo("fmt --all --check")?;
    workshop.check_format_of_exercises()?;
    workshop.cargo("clippy --locked --workspace --all-targets -- -D warnings")?;
    workshop.cargo("clippy --locked -p stridewise-cli --no-default-features -- -D warnings")?;
    let [for_libraries, for_command] = match workshop.gpu_driver() {
        Err(cause) if cause.is::<Unavailable>() && !no_skips => {
            eprintln!("\nSKIPPED every GPU test: {cause}");
            ["--exclude stridewise-gpu --exclude bench-ours", "-- --skip on_the_gpu"]
        }
        found => found.map(|()| ["--features stridewise/gpu", ""])?,
    };
    workshop.cargo(&format!(
        "test --locked --workspace --exclude stridewise-cli --exclude stridewise-jupyter \
         --features stridewise/download {for_libraries}"
    ))?;
    let wasm_path = workshop.set_up()?;
    // These two are tested as a release build, so that evcxr is compiled only once.
    workshop.cargo(&format!("test --locked --release --tests {for_command}"))?;
    workshop.lint_for_browser(&wasm_path)?;

    let python = match workshop.python("python", REQUIREMENTS) {
        Err(cause) if cause.is::<Unavailable>() && !no_skips => {
            eprintln!("\nSKIPPED every notebook and browser test: {cause}");
            return Ok(());
        }
        python => python?,
    };
    for check in ["-m ruff format --check tests", "-m ruff check tests"] {
        run(&mut workshop.command(&python, check))?;
    }
    run(&mut workshop.command(&python, "-m mypy --config-file tests/pyproject.toml"))?;
    let arguments = Vec::from_iter(no_skips.then(|| "--no-skips".to_owned()));
    run_pytest(workshop, &python, "tests/notebook", &arguments)
}

/// Runs the Python tests in `folder` against a fresh build.
pub fn pytest(workshop: &Workshop, folder: &str, arguments: &[String]) -> Result<()> {
    workshop.set_up()?;
    run_pytest(workshop, &workshop.python("python", REQUIREMENTS)?, folder, arguments)
}

/// PyTorch is a large download, so these stay out of `all`.
pub fn peers(workshop: &Workshop, arguments: &[String]) -> Result<()> {
    workshop.cargo("build --locked --release --bins --example convert")?;
    let mut pytest = workshop.command(workshop.python_with_peers()?, "-m pytest tests/peers");
    // The fixtures one folder up need a browser.
    run(pytest.args(["--quiet", "--confcutdir", "tests/peers"]).args(arguments))
}

fn run_pytest(workshop: &Workshop, python: &Path, folder: &str, extra: &[String]) -> Result<()> {
    let mut pytest = workshop.command(python, "-m pytest");
    match workshop.chromium() {
        Ok(chromium) => pytest.env("CHROMIUM", chromium),
        Err(cause) => pytest.env("CHROMIUM_PROBLEM", cause.to_string()),
    };
    pytest.envs(workshop.gpu_driver().err().map(|cause| ("GPU_PROBLEM", cause.to_string())));
    run(pytest.arg(folder).args(extra))
}
