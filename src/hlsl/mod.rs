//! Compiles HLSL to a validated [`naga::Module`].

mod budget;
mod diagnostics;
mod interface;
mod write;

pub use budget::limit_loops;
pub use diagnostics::{Diagnostics, SourceMap};
pub use interface::{Compiled, Request, Resource, Source, Uniform, UniformKind, UserFunction, UserInterface};
pub use write::{WriteError, to_glsl, to_wgsl};

/// Compiles the prelude, the user's file and the host's main code into one module.
pub fn compile(_request: &Request<'_>) -> Result<Compiled, Diagnostics> {
    Err(SourceMap::default().error(naga::Span::UNDEFINED, "this build has no HLSL front end"))
}
