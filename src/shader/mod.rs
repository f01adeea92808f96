//! Joins a hook to the built-in shading, and compiles the result for both back ends.

mod built_in;
mod code;
mod compile;
mod curve;
mod effects;
mod entries;
mod hook;
#[cfg(test)]
#[cfg(feature = "gpu")]
pub(crate) mod layout_tests;
mod library;
mod maps;
mod material;
mod pair;
mod reads;
mod screen;
mod stages;
mod textures;
mod uniforms;
mod variant;

use std::path::PathBuf;

pub(crate) use code::{CHANNELS, is_common};
#[cfg(feature = "gpu")]
pub(crate) use curve::curve_wgsl;
pub(crate) use curve::{curve_program, light_shown_as};
pub use hook::Hook;
pub(crate) use hook::Showing;
pub(crate) use library::Shaders;
pub use library::{Library, SurfaceRequest, Usage};
pub use uniforms::{UniformError, Uniforms};
use variant::Variant;

pub(crate) use crate::frame::Instrumentation;
#[doc(inline)]
pub use crate::frame::Style;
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
    /// It defines no function that could be called.
    #[error("{} is not a hook: it {}", .0.display(), entries::wanted_of(.0))]
    NoHook(PathBuf),
    /// It reads the scene where that is not drawn yet.
    #[error("{} reads `{name}`, which only the `Shade` of a post, or of an object with `alpha = \"blend\"`, can", path.display())]
    SceneRead {
        /// The hook's file.
        path: PathBuf,
        /// The texture.
        name: &'static str,
    },
    /// It is not valid, or cannot run.
    #[error(transparent)]
    Source(#[from] Diagnostics),
    /// It cannot be translated.
    #[error(transparent)]
    Write(#[from] WriteError),
}
