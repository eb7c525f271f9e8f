//! The worker for the library that its argument names.

mod with_candle;
mod with_ndarray;
#[path = "../../worker.rs"]
mod worker;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    match std::env::args().nth(1).as_deref() {
        Some("candle") => worker::serve(with_candle::prepare, with_candle::values, || {}),
        Some("ndarray") => {
            worker::serve(with_ndarray::prepare, |result| result.iter().copied().collect(), || {})
        }
        _ => Err("name candle or ndarray".into()),
    }
}
