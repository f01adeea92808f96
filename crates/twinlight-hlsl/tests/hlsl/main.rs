//! The compiler: what programs mean, and what is said of wrong ones.

mod drivers;
mod editor;
mod errors;
mod glsl;
mod harness;
mod host;
mod inputs;
mod intrinsics;
mod language;
mod limits;
mod loops;
mod preprocessor;
