//! What a renderer is asked for, and what it says of itself.

use std::fmt;

use super::Simd;
use crate::Error;
use crate::soft::workers::Workers;
use crate::soft::{Rasteriser, Tuning};

/// How to draw. Only the back end can change a pixel; the rest change speed alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Which back end draws.
    pub backend: Backend,
    /// How many threads the software back end uses; `None` is one for each core.
    pub threads: Option<usize>,
    /// The side of the software back end's tiles, in pixels.
    pub tile_size: Option<u32>,
    /// The widest vector instructions that the software back end may use.
    pub simd: Simd,
}

impl Options {
    /// The most threads that a scene file or the command line may ask for.
    pub const MAX_THREADS: usize = Workers::MOST;

    pub(crate) fn rasteriser(&self) -> Result<Rasteriser, Error> {
        let Self { threads, tile_size, simd, .. } = *self;
        Ok(Rasteriser::new(Tuning { threads, tile_size, simd })?)
    }
}

/// Which back end draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// A hardware GPU for a window or a sequence, if there is one; else software.
    #[default]
    Auto,
    /// Any adapter, even one that a driver emulates on the CPU. It is an error if none works.
    Gpu,
    /// Any adapter, or software if none works.
    PreferGpu,
    /// The software rasteriser.
    Software,
}

/// How much a renderer will draw, which decides whether starting a GPU is worth its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// One picture.
    Still,
    /// Many frames.
    Sequence,
}

/// What a renderer draws with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// `gpu` or `software`.
    pub backend: &'static str,
    /// The name of the GPU and its driver's interface, or of the rasteriser.
    pub adapter: String,
    /// How many of our threads draw.
    pub threads: usize,
}

impl fmt::Display for Description {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.backend, self.threads) {
            ("gpu", _) => write!(formatter, "the GPU back end, on {}", self.adapter),
            (_, 1) => write!(formatter, "the software back end, on 1 thread"),
            (_, threads) => write!(formatter, "the software back end, on {threads} threads"),
        }
    }
}

/// What the last frame cost.
#[derive(Clone, Debug, Default)]
pub struct Stats {
    /// The milliseconds of each stage.
    pub stages: Vec<(&'static str, f64)>,
    /// How many there were of each thing that the back end counts.
    pub counts: Vec<(&'static str, u64)>,
    /// GPU only: the draw commands that were recorded.
    pub draw_calls: Option<u64>,
    /// GPU only: the milliseconds that the CPU took from the finished [`Frame`](crate::frame::Frame) to its submission.
    pub cpu_ms: Option<f64>,
}

impl Stats {
    /// The count of this name, if the back end keeps one.
    pub fn count(&self, name: &str) -> Option<u64> {
        self.counts.iter().find(|(known, _)| *known == name).map(|(_, count)| *count)
    }
}
