//! Joins a hook to the built-in shading, and compiles the result for both back ends.

mod hook;
mod library;
mod maps;
mod material;
mod pair;
mod stages;
mod style;
mod uniforms;
mod variant;

use std::path::PathBuf;

pub use hook::Hook;
pub(crate) use library::Shaders;
pub use library::{Library, SurfaceRequest, Usage};
pub(crate) use style::Instrumentation;
pub use style::Style;
pub use uniforms::{UniformError, Uniforms};
#[cfg(feature = "gpu")]
pub(crate) use variant::Attributes;
pub(crate) use variant::Variant;

#[doc(inline)]
pub use crate::hlsl::{Diagnostics, Uniform, UniformKind, WriteError};

/// Why a hook cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ShaderError {
    /// Its file cannot be read.
    #[error("cannot read the hook {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// It defines neither function.
    #[error(
        "{} is not a hook: it defines neither `float3 Displace(float3 position, float3 normal)` nor \
         `float4 Shade(Fragment f)`, nor the pair `VSMain` and `PSMain`",
        .0.display()
    )]
    NoHook(PathBuf),
    /// It is not valid HLSL, or cannot run.
    #[error(transparent)]
    Source(#[from] Diagnostics),
    /// It cannot be translated.
    #[error(transparent)]
    Write(#[from] WriteError),
}
