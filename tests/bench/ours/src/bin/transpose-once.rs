//! One transpose, for cachegrind to watch. With `--model`, it prints our own count of L1 misses.
//!
//! Usage: `transpose-once SIDE TILE [--model]`, where a tile of 0 means the naive kernel.

use std::hint::black_box;

use stridewise::ladder::transpose;
use stridewise::prelude::*;

/// The model starts each buffer on a page.
const PAGE: usize = 1024;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [side, tile, flags @ ..] = &arguments[..] else {
        return Err("give a side and a tile".into());
    };
    let (side, tile): (usize, usize) = (side.parse()?, tile.parse()?);
    if flags == ["--model"] {
        let rung = if tile == 0 { Rung::NaiveTranspose } else { Rung::TiledTranspose };
        println!("{}", Cache::typical().replay(&rung.trace(side, tile.max(1))?).levels[0].misses());
        return Ok(());
    }
    let (mut out, x) = (vec![0.0; side * side + PAGE], vec![1.0; side * side + PAGE]);
    let [to, from] = [&out, &x].map(|memory| memory.as_ptr().align_offset(4 * PAGE));
    run_transpose(&mut out[to..][..side * side], &x[from..][..side * side], side, tile);
    black_box(out);
    Ok(())
}

#[inline(never)]
fn run_transpose(out: &mut [f32], x: &[f32], side: usize, tile: usize) {
    let (out, x) = (View::new(out, (side, side)), View::new(x, (side, side)));
    if tile == 0 { transpose::naive(Off, out, x) } else { transpose::tiled(Off, out, x, tile) }
}
