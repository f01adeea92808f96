//! The software back end: a tiled rasteriser whose pixels depend on neither threads, tile size nor SIMD level.
//!
//! `bin` culls the meshlets of all of a frame's passes, and lists each in the tiles that it reaches. Then the passes run
//! in turn, with their tiles shared out among the threads. In a `tile`:
//!
//! 1. `geometry` projects, culls and sets up each meshlet's triangles, near to far.
//! 2. `raster` walks them in 4x4 blocks, into a depth buffer and a visibility buffer of triangle ids.
//! 3. `shade` packs the pixels that stay visible, and shades each once.
//! 4. `output` stores or blends the colours, and resolves the samples into the render target.

pub(crate) mod bin;
pub(crate) mod error;
pub(crate) mod geometry;
#[cfg(feature = "std")]
mod helpers;
mod images;
pub(crate) mod output;
pub(crate) mod pass;
pub(crate) mod raster;
mod rasteriser;
mod shade;
pub(crate) mod stats;
mod threads;
mod tile;
mod tile_buffers;
mod tuning;
pub(crate) mod workers;

pub use error::Error;
pub use rasteriser::Rasteriser;
#[cfg(feature = "std")]
pub(crate) use shade::probe::{Hit, Probe};
pub use stats::Stats;
pub use tuning::{Simd, Tuning};
