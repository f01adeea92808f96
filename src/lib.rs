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
#[cfg(feature = "std")]
pub mod shader;

#[cfg(feature = "std")]
pub use error::Error;
pub use glam;

#[cfg(feature = "std")]
pub mod hlsl;
