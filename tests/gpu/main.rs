//! The GPU back end, on whichever adapter wgpu's environment variables choose.

#![cfg(feature = "gpu")]
#![cfg(test)]

mod batching;
mod drivers;
mod formats;
mod hooks;
mod pbr;
mod pictures;
mod recovery;
mod stage;
