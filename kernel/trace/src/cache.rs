//! The shape of a cache. Memory moves in lines, and a line may sit only in the one set that its
//! address picks. So a cache can be nearly empty, and still have no room for the lines in use.

use std::collections::HashMap;

use stridewise_layout::{Error, Result};

const MAX_LEVELS: usize = 4;

/// Levels of set-associative cache, nearest first. Each evicts its least recently used line.
///
/// ```
/// # use stridewise_trace::{Cache, CacheLevel};
/// let tiny = Cache::new(16, [CacheLevel { bytes: 128, ways: 2, is_shared: false }])?;
/// assert_eq!(tiny.sets(0), 4);
/// # Ok::<(), stridewise_layout::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cache {
    line_bytes: usize,
    levels: Vec<CacheLevel>,
}

/// One level of a [`Cache`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheLevel {
    /// Its capacity.
    pub bytes: usize,
    /// How many lines each set holds.
    pub ways: usize,
    /// Whether there is one for all threads, rather than one for each.
    pub is_shared: bool,
}

impl Cache {
    /// A cache with lines of `line_bytes`.
    pub fn new(line_bytes: usize, levels: impl Into<Vec<CacheLevel>>) -> Result<Cache> {
        let levels = levels.into();
        if !(4..=4096).contains(&line_bytes) || !line_bytes.is_power_of_two() {
            return Err(Error::new(format!("a line cannot have {line_bytes} bytes"))
                .note("it has a power of two, from 4 to 4096"));
        }
        if !(1..=MAX_LEVELS).contains(&levels.len()) {
            let count = levels.len();
            return Err(Error::new(format!("a cache has 1 to {MAX_LEVELS} levels, not {count}")));
        }
        for &CacheLevel { bytes, ways, .. } in &levels {
            if !(1..=1024).contains(&ways) {
                return Err(Error::new(format!("a set has 1 to 1024 ways, not {ways}")));
            }
            if bytes == 0 || !bytes.is_multiple_of(ways * line_bytes) {
                return Err(Error::new(format!("{bytes} bytes are no whole number of sets")).note(
                    format!(
                        "a set of {ways} lines of {line_bytes} bytes has {}",
                        ways * line_bytes
                    ),
                ));
            }
        }
        Ok(Cache { line_bytes, levels })
    }

    /// Lines of 64 bytes; for each thread 32 KiB and 1 MiB in 8 ways; and a shared 16 MiB in 16.
    pub fn typical() -> Cache {
        let level = |bytes, ways, is_shared| CacheLevel { bytes, ways, is_shared };
        let levels =
            vec![level(1 << 15, 8, false), level(1 << 20, 8, false), level(1 << 24, 16, true)];
        Cache { line_bytes: 64, levels }
    }

    /// The size of a line.
    pub fn line_bytes(&self) -> usize {
        self.line_bytes
    }

    /// The levels, nearest first.
    pub fn levels(&self) -> &[CacheLevel] {
        &self.levels
    }

    /// The number of sets at `level`, where 0 is the nearest.
    pub fn sets(&self, level: usize) -> usize {
        self.levels[level].bytes / self.levels[level].ways / self.line_bytes
    }

    /// The set at `level` in which the byte at `address` must sit.
    pub fn set_of(&self, level: usize, address: u64) -> usize {
        (address / self.line_bytes as u64 % self.sets(level) as u64) as usize
    }

    /// Says which levels can hold a column of `count` elements that are `stride` apart, so that a
    /// walk down the next column finds its lines still there.
    ///
    /// ```
    /// let cache = stridewise_trace::Cache::typical();
    /// assert!(cache.explain_stride(2048, 4, 2048).contains("L2 thrashes"));
    /// assert!(cache.explain_stride(2049, 4, 2048).contains("L2 keeps them all"));
    /// ```
    pub fn explain_stride(&self, stride: u32, element_bytes: u8, count: u16) -> String {
        let (step, line) = (u64::from(stride) * u64::from(element_bytes), self.line_bytes as u64);
        let mut starts = Vec::from_iter((0..count).map(|at| u64::from(at) * step / line * line));
        starts.dedup();
        let lines = starts.len();
        let mut text =
            format!("A stride of {stride} is {step} bytes, and the column has {lines} lines.");
        for (level, CacheLevel { ways, .. }) in self.levels.iter().enumerate() {
            let (sets, mut crowds) = (self.sets(level), HashMap::<usize, usize>::new());
            for &start in &starts {
                *crowds.entry(self.set_of(level, start)).or_default() += 1;
            }
            let (used, fullest) = (crowds.len(), crowds.into_values().max().unwrap_or(0));
            let verdict = match fullest <= *ways {
                true => "keeps them all".to_owned(),
                false if lines > sets * ways => {
                    format!("is too small, with room for {}", sets * ways)
                }
                false => format!("thrashes, though it has room for {}", sets * ways),
            };
            text += &format!(
                "\nL{} {verdict}:\n  its sets repeat every {} bytes, so the lines fall into {used} of \
                 the {sets}, up to {fullest} in one, and a set holds {ways}",
                level + 1,
                sets as u64 * line,
            );
        }
        text
    }
}
