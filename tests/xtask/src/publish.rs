//! What goes out to people who have no checkout: the archive, the wheels and the site.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::checks::REQUIREMENTS;
use crate::workspace::{Workspace, run};

/// The crates that `stridewise` hands on to its users, each after those that it uses.
const LIBRARY: [&str; 10] =
    ["-layout", "-trace", "-tensor", "-wgsl", "-gpu", "-nn", "-xla", "-compile", "-figure", ""];

/// The command, with the visualizer and the library beside it, so that its user compiles neither.
pub fn packages(workspace: &Workspace, out: &Path) -> Result<()> {
    let library = workspace.set_up()?;
    let name = format!("stridewise-{}-{}", env!("CARGO_PKG_VERSION"), workspace.host()?);
    let (stage, program) = (workspace.folder("dist"), workspace.built("stridewise"));
    let contents = stage.join(&name);
    _ = fs::remove_dir_all(&stage);
    run(workspace.command(&program, "viz --export").arg(contents.join("visualizer")))?;
    copy_folder(&library, &contents.join("library"))?;
    // That a cell ran here says nothing of the user's machine.
    fs::remove_file(contents.join("library").join("tried"))?;
    fs::copy(contents.join("visualizer/version.txt"), contents.join("library/version.txt"))?;
    let papers = ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE"]
        .map(|name| workspace.source(name));
    for file in papers.iter().chain([&program]) {
        fs::copy(file, contents.join(file.file_name().context("a file has a name")?))?;
    }
    copy_folder(&workspace.source("docs"), &contents.join("docs"))?;

    fs::create_dir_all(out)?;
    let kind = if cfg!(windows) { "zip" } else { "tar.gz" };
    let archive = std::path::absolute(out.join(format!("{name}.{kind}")))?;
    run(workspace.command("tar", "-caf").arg(&archive).arg("-C").arg(&stage).arg(&name))?;
    println!("{}", archive.display());

    let mut wheels =
        workspace.command(workspace.python("python", REQUIREMENTS)?, "tests/wheels.py");
    run(wheels.arg(env!("CARGO_PKG_VERSION")).arg(&contents).arg(std::path::absolute(out)?))
}

/// The visualizer, the API reference, the manual, and the lessons with their outputs.
pub fn site(workspace: &Workspace, out: &Path) -> Result<()> {
    let out = std::path::absolute(out)?;
    ensure!(
        out.read_dir().map_or(true, |mut entries| entries.next().is_none()),
        "{} is not empty: delete it, or choose another folder with --out",
        out.display()
    );
    workspace.set_up()?;
    run(workspace
        .command(workspace.built("stridewise"), "viz --export")
        .arg(out.join("visualizer")))?;

    let reference = workspace.folder("reference");
    _ = fs::remove_dir_all(reference.join("doc"));
    // One at a time, since rustdoc links only to crates whose pages are there already.
    for part in LIBRARY {
        let features = if part.is_empty() { "--features gpu" } else { "" };
        let arguments = format!("doc --locked --no-deps --lib -p stridewise{part} {features}");
        let mut rustdoc = workspace.command("cargo", &arguments);
        run(rustdoc.arg("--target-dir").arg(&reference).env("RUSTDOCFLAGS", "-D warnings"))?;
    }
    copy_folder(&reference.join("doc"), &out.join("api"))?;

    let python = workspace.python("python", REQUIREMENTS)?;
    run(workspace.command(python, "tests/website.py").arg(&out))?;
    println!("{}", out.display());
    Ok(())
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in from.read_dir()? {
        let entry = entry?;
        match entry.path().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name()))?,
            false => _ = fs::copy(entry.path(), to.join(entry.file_name()))?,
        }
    }
    Ok(())
}
