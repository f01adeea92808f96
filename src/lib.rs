//! A small 3D renderer: one scene, two back ends, the same picture.
//!
//! twinlight draws through wgpu where there is a GPU, and through its own rasteriser where there is none. Surfaces
//! are customised with hooks: short HLSL functions that run on both.
//!
//! An [`App`] says what to draw, and the [`Engine`] runs it: in a window with `Engine::run`, or as here without one.
//!
//! ```
//! use twinlight::prelude::*;
//!
//! let mut engine = Engine::new(Config { size: [64, 48], ..Config::default() });
//! let cube = engine.add_primitive(Primitive::Cube)?;
//! let mut spin = |engine: &mut Engine| {
//!     let turn = Affine3::from_rotation_y(engine.time());
//!     let orange = Object { tint: vec4(1.0, 0.6, 0.0, 1.0), ..Object::new(cube) };
//!     engine.canvas(&View { lights: &[], ..View::default() }).draw(orange, turn)
//! };
//! assert_eq!(engine.step(&mut spin)?.pixel(32, 24), Some([255, 153, 0, 255]));
//! # Ok::<(), Error>(())
//! ```
//!
//! A [`Scene`] is a file of objects, lights and a camera, or a model on its own:
//!
//! ```
//! use twinlight::Scene;
//!
//! let scene = Scene::from_text("ball.toml", "render.size = [64, 48]\nobject = [{ primitive = 'sphere' }]")?;
//! assert_eq!(scene.render(0.0, &scene.options())?.pixel(32, 24), Some([255; 4]));
//! # Ok::<(), twinlight::Error>(())
//! ```
//!
//! | to | use |
//! | --- | --- |
//! | write a program | [`app`], through the [`prelude`] |
//! | change and save scene files | [`Document`] |
//! | draw in bulk, with depth, normals, ids and calibrated cameras | [`headless`] |
//! | hold pictures to stored ones | [`testing`] |
//! | do without the engine | a [`frame::Frame`] of [`model`] data and a [`shader::Library`]'s surfaces, and a [`Renderer`] |
//!
//! | feature | adds |
//! | --- | --- |
//! | `std` | threads, files, scenes, the HLSL compiler and headless apps; without it the crate is `no_std` with `alloc` |
//! | `gpu` | the wgpu back end |
//! | `run` | `Engine::run`, which opens a window |
//! | `ui` | egui in any app, and any app in egui |
//! | `window` | `run` and `ui`, with the system's clipboard and input methods |
//! | `studio` | `Studio`, the app that `twinlight view` runs, and `window` |
//! | `cli` | the `twinlight` command |
//!
//! All are on by default, for the sake of the command. Most apps want `default-features = false` with `run` and `gpu`.
//! Warnings, such as a model's missing image, go to the [`log`] crate.

#![cfg_attr(not(feature = "std"), no_std)]
#![warn(missing_debug_implementations)]

extern crate alloc;
#[cfg(feature = "cli")]
extern crate self as twinlight;

pub mod baked;
mod board;
mod debug;
pub mod frame;
mod hints;
pub mod model;
mod sample;
pub mod soft;
pub mod target;
mod transpose;
mod world;

#[cfg(feature = "std")]
pub mod analysis;
#[cfg(feature = "std")]
pub mod app;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "std")]
mod compare;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
pub mod files;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "std")]
pub mod import;
#[cfg(feature = "std")]
mod limits;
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
#[cfg(feature = "studio")]
mod studio;
#[cfg(feature = "std")]
mod tables;
#[cfg(feature = "std")]
pub mod testing;
#[cfg(feature = "std")]
mod watch;

#[cfg(feature = "std")]
use twinlight_hlsl as hlsl;
use twinlight_lanes as lanes;

#[cfg(feature = "std")]
pub use app::{App, Engine};
#[cfg(feature = "ui")]
pub use egui;
#[cfg(feature = "std")]
pub use error::{Error, Result};
pub use glam;
#[cfg(feature = "std")]
pub use renderer::{Backend, Description, Options, Outputs, Purpose, Renderer, Shot, Simd, Stats};
#[cfg(feature = "std")]
pub use scene::{Moment, Named, Scene, Survey, Up, Viewpoint, document, document::Document, headless};
#[cfg(feature = "studio")]
pub use studio::Studio;
#[cfg(feature = "std")]
pub use watch::Watcher;
#[cfg(feature = "gpu")]
pub use wgpu;
#[cfg(feature = "run")]
pub use winit;

/// Runs the code in the tour as tests.
#[cfg(all(doctest, feature = "window", feature = "gpu"))]
#[doc = include_str!("../docs/library.md")]
struct Tour;

#[cfg(all(doctest, feature = "window", feature = "gpu"))]
#[doc = include_str!("../docs/library-models.md")]
struct ModelsPage;

#[cfg(all(doctest, feature = "window", feature = "gpu"))]
#[doc = include_str!("../docs/library-drawing.md")]
struct DrawingPage;
