//! A small 3D renderer: one scene, two back ends, the same picture.

#![cfg_attr(not(feature = "std"), no_std)]

extern crate alloc;

pub mod lanes;

#[cfg(feature = "std")]
pub mod hlsl;
