//! The two limits of a roofline, as our own kernels reach them on this machine.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use crate::{DType, Device, OrPanic, Tensor, ZipOp};

/// FLOPs a second in a large matmul, and bytes a second in a sum of tensors that no cache holds.
/// Each device is measured once.
pub fn of(device: &Device) -> [f64; 2] {
    static KNOWN: Mutex<Vec<(String, [f64; 2])>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, roofs)) = known.iter().find(|(name, _)| name == device.name()) {
        return *roofs;
    }
    // The large buffers that a thread keeps for later end with it.
    let roofs = std::thread::scope(|scope| scope.spawn(|| measure(device)).join());
    let roofs = roofs.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    known.push((device.name().to_owned(), roofs));
    roofs
}

fn measure(device: &Device) -> [f64; 2] {
    let ones = |shape: &[usize]| Tensor::empty(device, DType::F32, shape).fill_(1).clone();
    let matmul = |side: usize| {
        let [a, out] = [0; 2].map(|_| ones(&[side, side]));
        (2 * side.pow(3), seconds(device, || a.matmul_into(&a, &out)))
    };
    let sum = |count: usize| {
        let [a, b, out] = [0; 3].map(|_| ones(&[count]));
        (12 * count, seconds(device, || a.zip_into(ZipOp::Add, &b, &out)))
    };
    [rate(&[32, 128, 512, 1024, 2048], matmul), rate(&[1 << 12, 1 << 16, 1 << 20, 1 << 24], sum)]
}

/// The rate at the largest size, or on a slow device at the first that takes long.
fn rate(sizes: &[usize], run: impl Fn(usize) -> (usize, f64)) -> f64 {
    let mut rate = 0.0;
    for (work, seconds) in sizes.iter().map(|&size| run(size)) {
        rate = work as f64 / seconds;
        if seconds > 0.008 {
            break;
        }
    }
    rate
}

fn seconds(device: &Device, work: impl Fn()) -> f64 {
    let once = |_| {
        let start = Instant::now();
        work();
        device.synchronize().or_panic();
        start.elapsed().as_secs_f64()
    };
    (0..4).map(once).fold(f64::INFINITY, f64::min)
}
