//! Shader functions, written in WGSL, run through `lanes` at every SIMD level.

mod control_flow;
mod equal_bits;
mod harness;
mod math;
mod promises;
