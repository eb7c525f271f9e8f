//! `stridewise eval`: runs pasted PyTorch, and answers in words or as JSON.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde_json::{Map, Value, json};
use stridewise::{DType, Device, Tensor};
use stridewise::{attempt, layout::in_bytes};
use stridewise_script::{Copied, Line, MAX_SOURCE_BYTES, Origin, Report, Run};

use crate::streams;

const VERSION: u32 = 1;
/// The most numbers that the JSON lists, over all tensors.
const MAX_VALUES: u64 = 1 << 22;

#[derive(Args)]
pub struct Request {
    /// A snippet of PyTorch or NumPy, or - to read standard input
    #[arg(required_unless_present = "list")]
    file: Option<PathBuf>,
    /// List the functions and methods that are supported
    #[arg(long, exclusive = true)]
    list: bool,
    /// Whose kernels to run
    #[arg(long, default_value = "cpu")]
    device: DeviceName,
    /// Answer in JSON, with every tensor's values and gradient
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum DeviceName {
    /// SIMD and threads
    Cpu,
    /// Plain loops
    Reference,
    /// Shaders, on the GPU that `stridewise devices` marks
    #[cfg(feature = "gpu")]
    Gpu,
}

impl Request {
    pub fn run(&self) -> Result<()> {
        let Some(file) = &self.file else {
            return streams::answer(&stridewise_script::supported_names().join("\n"));
        };
        let device = match self.device {
            DeviceName::Cpu => Device::cpu(),
            DeviceName::Reference => Device::reference(),
            #[cfg(feature = "gpu")]
            DeviceName::Gpu => <Device as stridewise::gpu::GpuDevice>::try_gpu()?,
        };
        let run = stridewise_script::run(&streams::read(file, MAX_SOURCE_BYTES)?, &device);
        if !self.json {
            let lines = Vec::from_iter(run.lines.iter().flat_map(in_words));
            streams::answer(&lines.join("\n"))?;
        }
        match run.error {
            Some(error) => Err(error.into()),
            None if self.json => streams::answer_in_json(&as_json(&run)?),
            None => Ok(()),
        }
    }
}

fn in_words(line: &Line) -> Vec<String> {
    let times = if line.times > 1 { format!("   ({} times)", line.times) } else { String::new() };
    let mut words = vec![format!("{:>3}  {}{times}", line.number, line.text)];
    let size = |copy: &Copied| match copy.count {
        1 => in_bytes(copy.bytes.into()),
        count => format!("{} in {count} copies", in_bytes(copy.bytes.into())),
    };
    let mut copies = Vec::from_iter(&line.copies);
    let mut results = Vec::new();
    for report @ Report { origin, reason, .. } in &line.results {
        let origin = match origin {
            Origin::View => "view",
            Origin::Copy => "copy",
            Origin::New => "new",
            Origin::InPlace => "in place",
        };
        results.push(format!("       {}", facts(report)));
        let own =
            copies.iter().rposition(|copy| copy.reason == *reason).map(|at| copies.remove(at));
        let bytes = own.map(|copy| format!(" ({})", size(copy))).unwrap_or_default();
        results.push(format!("       {origin}: {reason}{bytes}"));
    }
    words.extend(
        copies.iter().map(|it| format!("       copy on the way: {} ({})", it.reason, size(it))),
    );
    words.extend(results);
    words.extend(line.notes.iter().map(|note| format!("       note: {note}")));
    // A script's own text may not steer the terminal.
    let printable = |text: &str| text.replace(|next: char| next.is_control() && next != '\t', " ");
    words.extend(line.printed.lines().map(|text| format!("     | {}", printable(text))));
    words
}

fn facts(Report { name, dtype, type_name, is_array, has_values, layout, .. }: &Report) -> String {
    let (shape, strides, offset) = (layout.shape(), layout.strides(), layout.start());
    let mut facts = name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
    facts += &format!("{type_name}, shape {shape:?}, strides {strides:?}");
    if *is_array {
        let bytes = strides.iter().map(|it| it.saturating_mul(dtype.bytes() as i64));
        facts += &format!(" (in bytes {:?})", Vec::from_iter(bytes));
    }
    facts += &format!(", offset {offset}");
    if layout.order_name() == Some("channels-last") {
        facts += ", channels-last";
    }
    if !has_values {
        facts += ", no values (too large)";
    }
    facts
}

fn as_json(run: &Run) -> Result<Value> {
    let (mut tensors, mut storages, mut room) = (Map::new(), Vec::new(), MAX_VALUES);
    for (name, tensor) in &run.tensors {
        let storage =
            storages.iter().position(|&id| id == tensor.storage_id()).unwrap_or_else(|| {
                storages.push(tensor.storage_id());
                storages.len() - 1
            });
        let entry = json!({
            "shape": tensor.shape(),
            "dtype": run.dtypes[name],
            "strides": tensor.strides(),
            "offset": tensor.storage_offset(),
            "storage": storage,
            "values": values(tensor, &mut room)?,
            "grad": tensor.try_grad().ok().map(|gradient| values(&gradient, &mut room)).transpose()?,
        });
        tensors.insert(name.clone(), entry);
    }
    let result = |report: &Report| {
        json!({
            "name": report.name,
            "dtype": report.type_name,
            "shape": report.layout.shape(),
            "strides": report.layout.strides(),
            "offset": report.layout.start(),
            "origin": report.origin,
            "reason": report.reason,
        })
    };
    let line = |line: &Line| {
        let results = Vec::from_iter(line.results.iter().map(result));
        json!({ "line": line.number, "times": line.times, "printed": line.printed, "results": results, "copies": line.copies, "notes": line.notes })
    };
    Ok(
        json!({ "version": VERSION, "lines": Vec::from_iter(run.lines.iter().map(line)), "tensors": tensors }),
    )
}

/// The elements in index order, or null if there is no room left for so many.
fn values(tensor: &Tensor, room: &mut u64) -> Result<Value> {
    let left = room.checked_sub(tensor.layout().count()).filter(|_| tensor.has_values());
    let Some(left) = left else { return Ok(Value::Null) };
    *room = left;
    let float = |value: f64| {
        if value.is_finite() { json!(value) } else { json!(value.to_string().to_lowercase()) }
    };
    Ok(match tensor.dtype() {
        DType::Bool => json!(attempt(|| tensor.to_vec::<bool>())?),
        DType::U8 | DType::I8 | DType::I16 | DType::I32 | DType::I64 => {
            json!(attempt(|| tensor.to_vec::<i64>())?)
        }
        DType::F16 | DType::BF16 | DType::F32 | DType::F64 => {
            attempt(|| tensor.to_vec())?.into_iter().map(float).collect()
        }
    })
}
