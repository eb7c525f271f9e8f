//! Declares a module for each exercise's solution, check and variant.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let mut modules = String::new();
    for entry in fs::read_dir(env::var("CARGO_MANIFEST_DIR")?)? {
        let (folder, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        let name = name.display();
        let [solution, shader, check, variant] =
            ["solution.rs", "solution.wgsl", "check.rs", "variant.rs"]
                .map(|file| folder.join(file));
        if !check.exists() {
            continue;
        }
        modules += &match shader.exists() {
            true => {
                format!("mod {name} {{ pub const SOURCE: &str = include_str!({shader:?}); }}\n")
            }
            false => format!("#[path = {solution:?}] pub mod {name};\n"),
        };
        let check = format!("use crate::{name} as answer; #[path = {check:?}] pub mod check;");
        modules += &format!("pub mod {name}_check {{ {check} }}\n");
        if variant.exists() {
            modules += &format!("#[path = {variant:?}] pub mod {name}_variant;\n");
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("modules.rs"), modules)?)
}
