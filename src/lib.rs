//! A small 3D renderer: one scene, two back ends, the same picture.
//!
//! twinlight draws through wgpu where there is a GPU, and through its own rasteriser where there is none. Surfaces
//! are customised with hooks: short HLSL functions that run on both.
//!
//! ```
//! use twinlight::{Options, Scene};
//!
//! let text = r##"
//!     [render]
//!     size = [64, 48]
//!
//!     [[object]]
//!     primitive = "sphere"
//!     shading = "unlit"
//!     tint = "#ff8000"
//! "##;
//! let picture = Scene::from_text("ball.toml", text)?.render(0.0, &Options::default())?;
//! assert_eq!(picture.pixel(32, 24), Some([255, 128, 0, 255]));
//! # Ok::<(), twinlight::Error>(())
//! ```
//!
//! A [`Scene`] fills a [`frame::Frame`] for some [`Moment`], and a [`Renderer`] draws that into a
//! [`model::Picture`]. To draw without a scene file, make [`model`] data (or [`import`] it), get its surfaces from a
//! [`shader::Library`], and fill the frame yourself. [`testing`] holds pictures to stored ones.
//!
//! | feature | adds |
//! | --- | --- |
//! | `std` | threads, files, scenes and the HLSL compiler; without it the crate is `no_std` with `alloc` |
//! | `gpu` | the wgpu back end |
//! | `window` | the viewer |
//! | `cli` | the `twinlight` command |
//!
//! All are on by default. Warnings, such as a model's missing image, go to the [`log`] crate.

#![cfg_attr(not(feature = "std"), no_std)]

extern crate alloc;

pub mod frame;
mod hints;
pub mod lanes;
pub mod model;
#[cfg(feature = "std")]
mod motion;
mod sample;
pub mod soft;
mod transpose;

#[cfg(feature = "std")]
pub mod app;
#[cfg(feature = "std")]
mod compare;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
mod files;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "std")]
pub mod hlsl;
#[cfg(feature = "std")]
pub mod import;
#[cfg(feature = "std")]
mod memo;
#[cfg(feature = "std")]
pub mod prelude;
#[cfg(feature = "std")]
mod renderer;
#[cfg(feature = "std")]
mod scene;
#[cfg(feature = "std")]
pub mod shader;
#[cfg(feature = "std")]
pub mod testing;
#[cfg(feature = "std")]
mod watch;

#[cfg(feature = "window")]
pub use app::viewer::view;
#[cfg(feature = "std")]
pub use app::{App, Engine};
#[cfg(feature = "ui")]
pub use egui;
#[cfg(feature = "std")]
pub use error::{Error, Result};
pub use glam;
#[cfg(feature = "std")]
pub use renderer::{Backend, Description, Options, Purpose, Renderer, Simd, Stats};
#[cfg(feature = "std")]
pub use scene::{Moment, Scene, Survey, Up, Viewpoint, document, document::Document};
#[cfg(feature = "std")]
pub use watch::Watcher;
#[cfg(feature = "gpu")]
pub use wgpu;
