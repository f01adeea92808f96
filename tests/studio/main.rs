//! The studio, driven as its users drive it: without a window, and in a real one.

#![cfg(test)]

mod buffers;
mod editor;
mod glsl;
mod headless;
mod lost_work;
#[cfg(feature = "gpu")]
mod refused;
mod scenes;
mod scripts;
mod starting;
mod user;
#[cfg(target_os = "linux")]
mod window;
