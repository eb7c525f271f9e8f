//! What the GPU benchmark needs beside its timings.

use stridewise::gpu::{Adapter, AdapterKind};
use stridewise::prelude::*;

pub fn describe() -> stridewise::Result<()> {
    let adapter = Adapter::preferred()?;
    let is_software = adapter.kind == AdapterKind::Software;
    println!("{}", serde_json::json!({ "name": adapter.to_string(), "software": is_software }));
    Ok(())
}

pub fn ladder_costs() -> stridewise::Result<()> {
    println!("| Rung | Transactions | Workgroup requests | Bank conflicts | Worst conflict |");
    println!("|---|---|---|---|---|");
    for rung in GpuRung::LADDERS.concat() {
        let costs = rung.trial(64)?.step(&Stepper::new())?.costs;
        let (transactions, shared) = (costs.storage.transactions, costs.workgroup);
        let worst = if shared.ways > 1 { format!("{}-way", shared.ways) } else { "none".into() };
        println!(
            "| {rung} | {transactions} | {} | {} | {worst} |",
            shared.requests, shared.conflicts
        );
    }
    Ok(())
}
