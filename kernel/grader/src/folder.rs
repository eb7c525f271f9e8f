//! A learner's course folder. No lesson or answer in it is ever overwritten.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::course::{Course, WEIGHTS};
use crate::exercise::{Exercise, SETTINGS, SYMPTOMS};
use crate::{Material, cells, files};

pub const MARKER: &str = ".stridewise-course.json";
const VERSION: u64 = 1;
/// What is ours to replace.
pub const OURS: &str = ".stridewise";

const MANIFEST: &str = r#"# This is for your editor, and for `cargo doc --open -p stridewise-support`.
# `stridewise check` does not read it.
[package]
name = "exercises"
edition = "2024"

[lib]
path = ".stridewise/lib.rs"

[dependencies]
stridewise-support = { path = ".stridewise/support" }

[workspace]
"#;

/// The course folder that `start` is in.
pub fn around(start: &Path) -> Option<PathBuf> {
    start.ancestors().find(|folder| folder.join(MARKER).exists()).map(Path::to_owned)
}

/// The exercises of a course folder, an instructor's among them.
pub fn course_of(material: &Material, folder: &Path) -> Result<Course> {
    let marker = files::read(&folder.join(MARKER))?;
    let marker: serde_json::Value = serde_json::from_str(&marker).with_context(|| {
        format!("{MARKER} is damaged: delete it, and run `stridewise new` on its folder")
    })?;
    let version = &marker["version"];
    ensure!(
        *version == VERSION,
        "the course folder has format {version}, and this Stridewise knows only format {VERSION}"
    );
    let private = folder.join(OURS).join("exercises");
    Course::load(material, private.is_dir().then_some(&private))
}

/// Writes whatever `folder` does not have yet, and gives the name of the first notebook.
pub fn fill(
    material: &Material,
    folder: &Path,
    private: Option<&Path>,
    is_solved: bool,
) -> Result<String> {
    let given = private.map(|private| Course::load(material, Some(private))).transpose()?;
    files::add(&folder.join(MARKER), format!("{{\"version\": {VERSION}}}\n"))?;
    let mut course = course_of(material, folder)?;
    let ours = folder.join(OURS);
    if let Some((given, private)) = given.zip(private) {
        hand_out(&given, private, &ours.join("exercises"))?;
        course = given;
    }

    let mut modules = "#![allow(unused)]\n".to_owned();
    for exercise in &course.exercises {
        files::add(
            &folder.join(exercise.path()),
            if is_solved { exercise.solution() } else { exercise.stub() },
        )?;
        if exercise.extension == "rs" {
            modules +=
                &format!("#[path = \"../{}\"]\npub mod r#{};\n", exercise.path(), exercise.name);
        }
    }
    files::write(&ours.join("lib.rs"), modules)?;
    files::add(&folder.join("Cargo.toml"), MANIFEST)?;
    files::add(&folder.join(".gitignore"), "/target\n/.stridewise/results\n.ipynb_checkpoints\n")?;
    let support = material.workspace.join("lessons/support");
    for path in crate::answers::files_under(&support)? {
        files::write(
            &ours.join("support").join(path.strip_prefix(&support)?),
            files::read(&path)?,
        )?;
    }
    for name in &course.notebooks {
        let own = course.exercises.iter().filter(|it| course.notebook_of(it) == Some(name));
        let own =
            Vec::from_iter(own.map(|it| (it, if is_solved { it.solution() } else { it.stub() })));
        files::add(
            &folder.join(name),
            cells::with_exercises(&files::read(&material.lessons.join(name))?, &own)?,
        )?;
    }
    course.notebooks.into_iter().next().context("this build holds no lessons")
}

/// Copies an instructor's exercises, less their solutions, wrong answers and hidden checks.
fn hand_out(course: &Course, private: &Path, to: &Path) -> Result<()> {
    let private = std::path::absolute(private)?;
    for exercise in course.exercises.iter().filter(|it| it.folder.starts_with(&private)) {
        let Exercise { name, folder, extension, .. } = exercise;
        let (mut settings, to) = (exercise.settings.clone(), to.join(name));
        settings.mistakes.values_mut().for_each(|mistake| mistake.edits.clear());
        ensure!(
            exercise.stub().trim() != exercise.solution().trim(),
            "the solution of {name} has no `// begin answer`, so it would be handed out"
        );
        files::write(&to.join("solution").with_extension(extension), exercise.stub())?;
        for name in ["check.rs", SYMPTOMS].into_iter().filter(|name| folder.join(name).exists()) {
            files::write(&to.join(name), files::read(&folder.join(name))?)?;
        }
        files::write(&to.join(SETTINGS), toml::to_string(&settings)?)?;
    }
    if private.join(WEIGHTS).exists() {
        files::write(&to.join(WEIGHTS), files::read(&private.join(WEIGHTS))?)?;
    }
    Ok(())
}
