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
    println!("| Rung | Requests | Transactions | Workgroup requests | Barriers | Worst conflict |");
    println!("|---|---|---|---|---|---|");
    for rung in GpuRung::LADDERS.concat() {
        let costs = rung.trial(64)?.step(&Stepper::new())?.costs;
        let (storage, shared) = (costs.storage, costs.workgroup);
        let worst = if shared.ways > 1 { format!("{}-way", shared.ways) } else { "none".into() };
        println!(
            "| {rung} | {} | {} | {} | {} | {worst} |",
            storage.requests, storage.transactions, shared.requests, costs.most_barriers
        );
    }
    Ok(())
}
