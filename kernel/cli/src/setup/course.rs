//! The learner's folder of lessons. Files are only ever added to it.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::material;

const MARKER: &str = ".stridewise-course.json";
const VERSION: u64 = 1;

/// Writes each lesson that `folder` does not have yet.
pub fn fill(folder: &Path) -> Result<()> {
    let fill = || {
        fs::create_dir_all(folder)?;
        add(folder, MARKER, format!("{{\"version\": {VERSION}}}\n").as_bytes())?;
        let marker: serde_json::Value = serde_json::from_slice(&fs::read(folder.join(MARKER))?)
            .with_context(|| {
                format!("{MARKER} is damaged; delete it, and it will be written again")
            })?;
        let version = &marker["version"];
        ensure!(
            *version == VERSION,
            "it has format {version}, and this Stridewise knows only format {VERSION}"
        );
        material::lessons().try_for_each(|(name, content)| add(folder, name, content))
    };
    fill().with_context(|| format!("the course folder {}", folder.display()))
}

/// Half a file would later pass for the learner's own work, so it is written aside and moved in.
fn add(folder: &Path, name: &str, content: &[u8]) -> Result<()> {
    if fs::symlink_metadata(folder.join(name)).is_err() {
        let mut staged =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        staged.write_all(content)?;
        staged.persist_noclobber(folder.join(name))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edited_lesson_is_kept_and_a_deleted_one_returns() {
        let folder = tempfile::tempdir().unwrap();
        fill(folder.path()).unwrap();
        let lessons: Vec<_> = material::lessons()
            .map(|(name, content)| (folder.path().join(name), content))
            .collect();
        fs::write(&lessons[0].0, "my answers").unwrap();
        fs::remove_file(&lessons[1].0).unwrap();
        fill(folder.path()).unwrap();
        assert_eq!(fs::read(&lessons[0].0).unwrap(), b"my answers");
        assert_eq!(fs::read(&lessons[1].0).unwrap(), lessons[1].1);
    }

    #[test]
    fn a_folder_from_a_newer_version_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(MARKER), r#"{"version": 2}"#).unwrap();
        assert!(format!("{:#}", fill(folder.path()).unwrap_err()).contains("format 2"));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
