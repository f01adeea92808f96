//! The HLSL compiler: what programs mean, and what is said of wrong ones.

mod errors;
mod harness;
mod host;
mod intrinsics;
mod language;
mod limits;
mod loops;
mod preprocessor;
