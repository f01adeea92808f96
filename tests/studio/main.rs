//! The studio, driven as its users drive it: without a window, and in a real one.

#![cfg(test)]

mod buffers;
mod headless;
mod lost_work;
mod scripts;
mod user;
#[cfg(target_os = "linux")]
mod window;
