//! A small 3D renderer: one scene, two back ends, the same picture.

#![cfg_attr(not(feature = "std"), no_std)]

extern crate alloc;

pub mod frame;
pub mod lanes;
pub mod model;
mod sample;
pub mod soft;

#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
mod files;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "std")]
mod renderer;
#[cfg(feature = "std")]
pub mod shader;

#[cfg(feature = "std")]
pub use error::Error;
pub use glam;
#[cfg(feature = "std")]
pub use renderer::{Backend, Description, Options, Purpose, Renderer, Simd, Stats};

#[cfg(feature = "std")]
pub mod hlsl;
