//! wasm-bindgen, at the version in `Cargo.lock`. It is apart from the command, so that lesson one
//! need not wait for it to be compiled.

mod likeness;
mod reorder;

use std::path::Path;
use std::{env, fs};

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let [wasm, folder] = &Vec::from_iter(env::args_os().skip(1))[..] else {
        bail!("give the WASM file, and then the folder to write into");
    };
    // A classic script: JupyterHub refuses a module, which is fetched without its XSRF token.
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(wasm)
        .out_name("visualizer")
        .no_modules(true)?
        .demangle(false)
        .remove_producers_section(true)
        .generate(folder)?;
    let written = Path::new(folder).join("visualizer_bg.wasm");
    Ok(fs::write(&written, reorder::for_gzip(&fs::read(&written)?)?)?)
}
