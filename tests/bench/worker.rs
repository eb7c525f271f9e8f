//! The loop that each Rust library's worker runs: one request per line in, its times out.

use std::collections::HashMap;
use std::error::Error;
use std::hint::black_box;
use std::time::Instant;
use std::{fs, io};

use safetensors::SafeTensors;
use serde_json::{Value, json};

/// Each array's shape and values, by name.
pub type Arrays = HashMap<String, (Vec<usize>, Vec<f32>)>;
/// The work to time. Its result is allocated and freed on the clock.
pub type Work<T> = Box<dyn FnMut() -> T>;

/// `prepare` gets an op's name, its inputs and a number of training steps. `wait` returns once
/// the device has done all its work.
pub fn serve<T>(
    prepare: impl Fn(&str, Arrays, usize) -> Option<Work<T>>,
    values: impl Fn(T) -> Vec<f32>,
    wait: impl Fn(),
) -> Result<(), Box<dyn Error>> {
    for line in io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let text = |field: &str| request[field].as_str().unwrap_or_default();
        let number = |field: &str| request[field].as_f64().unwrap_or_default();
        let Some(mut work) = prepare(text("op"), read(text("inputs"))?, number("steps") as usize)
        else {
            println!("null");
            continue;
        };
        if !text("output").is_empty() {
            let bytes = values(work()).into_iter().flat_map(f32::to_le_bytes);
            fs::write(text("output"), Vec::from_iter(bytes))?;
        }
        wait();
        let (begun, mut repeats, mut times) = (Instant::now(), 1, Vec::new());
        while times.len() < number("samples") as usize
            || begun.elapsed().as_secs_f64() < number("seconds")
        {
            let start = Instant::now();
            (0..repeats).for_each(|_| drop(black_box(work())));
            wait();
            match start.elapsed().as_secs_f64() {
                seconds if seconds < number("shortest") => repeats *= 2,
                seconds => times.push(seconds * 1e3 / f64::from(repeats)),
            }
        }
        drop(work);
        println!("{}", json!(times));
    }
    Ok(())
}

fn read(path: &str) -> Result<Arrays, Box<dyn Error>> {
    let bytes = fs::read(path)?;
    let arrays = SafeTensors::deserialize(&bytes)?.tensors().into_iter().map(|(name, view)| {
        let values = view.data().as_chunks().0.iter().map(|&four| f32::from_le_bytes(four));
        (name, (view.shape().to_vec(), values.collect()))
    });
    Ok(arrays.collect())
}
