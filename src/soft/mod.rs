//! The software back end: a tiled rasteriser whose pixels depend on neither threads, tile size nor SIMD level.
//!
//! A frame runs in stages, each shared out among the threads:
//!
//! 1. `bin` displaces and culls clusters of triangles, and lists each in the tiles that it reaches.
//! 2. Each tile of each shadow map is drawn, keeping only depth.
//! 3. Each tile of the picture is drawn (`tile`). Its clusters are projected (`project`), culled (`cull`), set up (`setup`) and walked
//!    in 4x4 blocks (`raster`), near to far, keeping depth and a triangle's id (`visibility`). The pixels that stay visible
//!    are packed (`fragments`) and shaded once each (`shade`), unless their whole triangle has one colour (`facets`).
//! 4. Each post hook draws over the result in the same way.
//!
//! The geometry (`project`, `clip`, `shape`) is written once, for eight lanes or one (`width`). With one lane, `board` takes
//! a frame in a board's format through it in strips and in fixed memory.

mod batch;
mod bin;
mod blocks;
pub(crate) mod board;
mod canvas;
mod clip;
mod color;
mod cull;
mod depth;
mod displace;
mod error;
mod facets;
mod format;
mod fragments;
mod grid;
#[cfg(feature = "std")]
mod helpers;
mod holes;
mod interpolate;
mod lane_sets;
mod opened;
mod pass;
mod piece;
mod preview;
#[cfg_attr(not(feature = "std"), expect(dead_code, reason = "only `testing` reads what is found"))]
mod probe;
mod project;
mod raster;
mod rasteriser;
mod setup;
mod shade;
mod shape;
mod slots;
mod stats;
mod target;
mod tile;
mod tuning;
mod visibility;
mod width;
mod workers;

pub use error::Error;
#[cfg(feature = "std")]
pub(crate) use probe::{Hit, Probe};
pub use rasteriser::Rasteriser;
pub use stats::Stats;
pub use tuning::{Simd, Tuning};
