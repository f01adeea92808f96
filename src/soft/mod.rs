//! The software back end.

mod error;
mod stats;

pub use error::Error;
pub use stats::Stats;

use crate::frame::Frame;
use crate::model::Picture;

/// The widest vector instructions that may be used. None of them changes a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Simd {
    /// The best that this CPU has.
    #[default]
    Auto,
    /// At most AVX2.
    Avx2,
    /// Only what every CPU of this kind has, and no generated machine code.
    Baseline,
}

/// Choices that change the speed, and never a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tuning {
    /// How many threads draw; `None` for one on each core.
    pub threads: Option<usize>,
    /// The side of a tile, rounded up to a power of two from 8 to 128; `None` suits it to the picture.
    pub tile_size: Option<u32>,
    /// Which instructions may be used.
    pub simd: Simd,
}

/// Draws frames on the CPU.
pub struct Rasteriser {
    tuning: Tuning,
    stats: Stats,
}

impl Rasteriser {
    /// Starts the threads.
    pub fn new(tuning: Tuning) -> Result<Self, Error> {
        Ok(Self { tuning, stats: Stats::default() })
    }

    /// Draws a finished frame, giving the picture its size.
    pub fn draw(&mut self, frame: &Frame, picture: &mut Picture) -> Result<(), Error> {
        picture.resize(frame.settings.size[0], frame.settings.size[1]);
        picture.pixels_mut().fill(frame.settings.background);
        Ok(())
    }

    /// How many threads draw.
    pub fn threads(&self) -> usize {
        self.tuning.threads.unwrap_or(1)
    }

    /// What the last frame cost.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }
}
