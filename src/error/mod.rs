//! What can go wrong, put into words that name the file, the place and the cause.

mod excerpt;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::hlsl::Diagnostics;
use crate::model::{MeshError, TextureError};
use crate::shader::{ShaderError, UniformError};

/// Why something could not be loaded, drawn or saved. Its text is meant to follow `error: `.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        #[source]
        cause: io::Error,
    },
    /// A file cannot be written. Whatever it held before is untouched.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        #[source]
        cause: io::Error,
    },
    /// A file was not saved, because another program has changed it since it was read.
    #[error("{} has been changed by another program, so it was not saved", path.display())]
    Changed {
        /// The file.
        path: PathBuf,
    },
    /// The system will not tell when files change.
    #[error("cannot watch for changed files: {0}")]
    Watch(String),
    /// A file as a whole is not what it should be.
    #[error("{}: {cause}", path.display())]
    Unusable {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// One place in a scene or a model is wrong.
    #[error("{}", without_prefix(report))]
    Located {
        /// The cause, `path:line:column`, and the line with a caret.
        report: String,
    },
    /// A hook cannot be compiled, or failed while it ran.
    #[error("{}", without_prefix(&.0.to_string()))]
    Shader(#[from] ShaderError),
    /// The GPU back end was demanded, and does not work.
    #[error("cannot draw on a GPU: {0}")]
    Gpu(String),
    /// A window cannot be opened, or drawn to.
    #[error("cannot show a window: {0}")]
    Window(String),
    /// The software back end cannot start, or cannot draw a frame.
    #[error("{}", without_prefix(&.0.to_string()))]
    Software(#[from] crate::soft::Error),
    /// Some vertices and triangles make no mesh.
    #[error(transparent)]
    Mesh(#[from] MeshError),
    /// Some pixels make no texture.
    #[error(transparent)]
    Texture(#[from] TextureError),
    /// A value does not fit a shader's uniform.
    #[error(transparent)]
    Uniform(#[from] UniformError),
    /// There is no such target, or a build does not fit it.
    #[error("{0}")]
    Target(String),
    /// A call was given what it cannot use, such as a stale handle or slices of unequal length.
    #[error("{0}")]
    Argument(String),
    /// An app's own input or output failed, and it passed that on with `?`.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// An app's own error; see [`Error::other`].
    #[error("{0}")]
    Other(#[source] Box<dyn std::error::Error + Send + Sync>),
}

/// What an app's methods, and most of the library's, return.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

impl Error {
    /// Wraps any error or message, so that an app can return it.
    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(error.into())
    }

    pub(crate) fn unusable(path: &Path, cause: impl fmt::Display) -> Self {
        Self::Unusable { path: path.to_owned(), cause: cause.to_string() }
    }

    /// An error at some bytes of a file's text. Only their first line is shown.
    pub(crate) fn at(path: &Path, text: &str, span: Range<usize>, cause: impl fmt::Display) -> Self {
        // A link that passes for a scene or a model may lead to a private file, which must not be quoted.
        let report = excerpt::report(path, text, span, &cause).filter(|_| crate::files::check_kind(path).is_ok());
        report.map_or_else(|| Self::unusable(path, cause), |report| Self::Located { report })
    }
}

fn without_prefix(report: &str) -> &str {
    report.strip_prefix("error: ").unwrap_or(report)
}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::Shader(diagnostics.into())
    }
}

/// The same as `Display`, because this is what a `main` that returns an error prints.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
