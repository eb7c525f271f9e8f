//! XLA's layouts: an order of the axes, and tiles that cut the fastest of them into blocks.

use serde::{Deserialize, Serialize};

use super::digits::Digits;
use crate::strided::check_size;
use crate::words::joined;
use crate::{Error, MAX_RANK, Result};

/// The length of a tile along each of the last few axes. `None` is XLA's `*`, which merges an
/// axis into the next.
pub type Tile = Vec<Option<u64>>;

/// A tile's entries as XLA writes them.
pub fn tile_text(tile: &Tile, separator: &str) -> String {
    let entry = |entry: &Option<u64>| entry.map_or("*".to_owned(), |length| length.to_string());
    joined(tile.iter().map(entry), separator)
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tiled {
    pub shape: Vec<usize>,
    /// The axes, fastest first.
    pub minor_to_major: Vec<usize>,
    pub tiles: Vec<Tile>,
    /// The storage is rounded up to a multiple of this.
    pub alignment: u64,
}

impl Tiled {
    pub fn row_major(shape: &[usize]) -> Tiled {
        let minor_to_major = (0..shape.len()).rev().collect();
        Tiled { shape: shape.to_vec(), minor_to_major, tiles: Vec::new(), alignment: 1 }
    }

    pub fn digits(&self) -> Result<Digits> {
        self.check()?;
        let (mut digits, slowest_first) = self.cut();
        if digits.combinations() > i64::MAX as u64 {
            return Err(Error::limit("with its padding, it is past the limit of 2⁶³ elements"));
        }
        let mut stride = 1;
        for &digit in slowest_first.iter().rev() {
            digits.leaves[digit].stride = stride;
            stride *= digits.leaves[digit].length.max(1) as i64;
        }
        Ok(digits)
    }

    /// Cuts the axes tile by tile. Returns the digits, and their order from slowest to fastest.
    pub fn cut(&self) -> (Digits, Vec<usize>) {
        let mut digits = Digits::uncut(&self.shape, 0);
        let mut order: Vec<usize> = self.minor_to_major.iter().rev().copied().collect();
        for tile in &self.tiles {
            while order.len() < tile.len() {
                order.insert(0, digits.add(1));
            }
            let covered = order.split_off(order.len() - tile.len());
            let mut inner = Vec::new();
            for (place, (&digit, entry)) in covered.iter().zip(tile).enumerate() {
                match *entry {
                    None => digits.merge(digit, covered[place + 1]),
                    Some(length) => {
                        order.push(digit);
                        inner.push(digits.split(digit, length));
                    }
                }
            }
            order.extend(inner);
        }
        (digits, order)
    }

    pub fn size(&self, digits: &Digits) -> u128 {
        u128::from(digits.combinations()).next_multiple_of(self.alignment.into())
    }

    fn check(&self) -> Result<()> {
        check_size(&self.shape)?;
        let rank = self.shape.len();
        if self.minor_to_major.len() != rank
            || !(0..rank).all(|axis| self.minor_to_major.contains(&axis))
        {
            return Err(Error::new("the minor-to-major order must name each axis once"));
        }
        if self.tiles.len() > MAX_RANK || self.tiles.iter().any(|tile| tile.len() > MAX_RANK) {
            let limit = format!("the limit of {MAX_RANK} tiles, of {MAX_RANK} entries each");
            return Err(Error::new(format!("its tiles are past {limit}")));
        }
        let is_sound = |tile: &Tile| matches!(tile[..], [.., Some(_)]) && !tile.contains(&Some(0));
        if self.alignment == 0 || !self.tiles.iter().all(is_sound) {
            return Err(Error::new("a tile's lengths are at least 1, and it ends in one of them"));
        }
        Ok(())
    }
}
