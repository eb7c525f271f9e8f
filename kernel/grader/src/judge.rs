//! The judge and the support crate, compiled once. After that, only rustc is needed.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Material, files};

#[derive(Serialize, Deserialize)]
pub struct Judge {
    /// Changes with the compiler and with the sources.
    pub fingerprint: u64,
    /// The compiler itself. Another folder may mean another toolchain to rustup.
    pub rustc: PathBuf,
    pub judge: PathBuf,
    pub support: PathBuf,
    /// The folders of what those depend on.
    pub dependencies: Vec<PathBuf>,
}

impl Judge {
    pub fn provide(material: &Material) -> Result<Judge> {
        let ask = |question: &str| {
            let answer = Command::new("rustc")
                .args(question.split(' '))
                .current_dir(&material.workspace)
                .output();
            let answer =
                answer.context("rustc is not on PATH: install Rust from https://rustup.rs")?;
            anyhow::Ok(String::from_utf8_lossy(&answer.stdout).trim().to_owned())
        };
        let (version, sysroot) = (ask("--version")?, ask("--print sysroot")?);
        let fingerprint = files::hash(&[&version, &sysroot, &newest_source(material)?]);
        let stamp = material.built.join("judge.json");
        let current = || {
            let judge: Judge = serde_json::from_str(&files::read(&stamp).ok()?).ok()?;
            (judge.fingerprint == fingerprint && judge.judge.exists()).then_some(judge)
        };
        if let Some(judge) = current() {
            return Ok(judge);
        }
        let locked = fs::create_dir_all(&material.built)
            .and_then(|()| File::create(material.built.join("lock")));
        let lock =
            locked.with_context(|| format!("cannot write to {}", material.built.display()))?;
        lock.lock()?;
        if let Some(judge) = current() {
            return Ok(judge);
        }
        let rustc = PathBuf::from(sysroot)
            .join("bin/rustc")
            .with_extension(std::env::consts::EXE_EXTENSION);
        let judge = build(material, fingerprint, rustc)?;
        files::write(&stamp, serde_json::to_string(&judge)?)?;
        Ok(judge)
    }
}

/// Only a checkout's sources ever change.
fn newest_source(material: &Material) -> Result<String> {
    let mut times = Vec::new();
    for part in [
        "kernel/layout",
        "kernel/trace",
        "kernel/tensor",
        "kernel/nn",
        "kernel/wgsl",
        "lessons/judge",
        "lessons/support",
    ] {
        for path in files::under(&material.workspace.join(part).join("src"))? {
            times.push(path.metadata()?.modified()?);
        }
    }
    Ok(format!("{:?}", times.iter().max()))
}

fn build(material: &Material, fingerprint: u64, rustc: PathBuf) -> Result<Judge> {
    files::remark("Compiling what the checks need. That takes a few minutes, once.");
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--package", "stridewise-judge", "--profile", "judge"]);
    cargo
        .args(["--message-format", "json-render-diagnostics", "--target-dir"])
        .arg(&material.built);
    let output = cargo
        .current_dir(&material.workspace)
        .stdin(Stdio::null())
        .output()
        .context("cargo is not on PATH")?;
    let complaints = String::from_utf8_lossy(&output.stderr);
    let complaints = complaints.lines().filter(|line| !line.trim_start().starts_with("Compiling"));
    ensure!(output.status.success(), "cargo failed:\n{}", Vec::from_iter(complaints).join("\n"));

    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let messages = messages.collect::<Result<Vec<_>, _>>()?;
    let products = |message: &Value| {
        let names = message["filenames"].as_array().into_iter().flatten();
        Vec::from_iter(names.filter_map(Value::as_str).map(PathBuf::from))
    };
    let library = |name: &str| {
        let own = messages.iter().filter(|it| it["target"]["name"] == name).flat_map(products);
        let mut own = own.filter(|path| path.extension().is_some_and(|it| it == "rlib"));
        own.next().with_context(|| format!("cargo built no {name}"))
    };
    let built =
        messages.iter().filter(|it| it["target"]["kind"][0] != "custom-build").flat_map(products);
    let mut dependencies = Vec::from_iter(built.filter_map(|path| Some(path.parent()?.to_owned())));
    dependencies.sort();
    dependencies.dedup();
    Ok(Judge {
        fingerprint,
        rustc,
        judge: library("judge")?,
        support: library("support")?,
        dependencies,
    })
}
