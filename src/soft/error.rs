//! Why the software back end could not draw.

use alloc::format;
use core::fmt;

use crate::frame::signature::{NAN_COLOR, NAN_POSITION};
use crate::frame::{ShaderFault, Surface, TooManySteps};
use crate::lanes::{Fault, LOOP_BUDGET};

/// Why the software back end could not start, or could not finish a frame.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system would not start the threads.
    #[cfg(feature = "std")]
    #[error("cannot start the drawing threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    /// A hook's loops passed their budget, or its `assert` failed. The message shows the place.
    #[error("{0}")]
    Hook(ShaderFault),
    /// The shadow maps are too large together.
    #[error("the shadow maps would take {0} MiB, and the limit is 4096; lower `shadow_size`")]
    ShadowMemory(u64),
    /// The system would not give the memory for an image.
    #[error("the system refused the {mebibytes} MiB of memory for {what}")]
    Memory {
        /// The image, in words.
        what: &'static str,
        /// What was asked for.
        mebibytes: usize,
    },
    /// The frame is too far along for its buffers.
    #[error(transparent)]
    Steps(#[from] TooManySteps),
    /// The frame is in a board's format, and has a pass that needs more than shadow maps and the picture.
    #[error("a board has no buffers, posts on light, `uSceneColor`, `uSceneDepth` or `uSceneNormal`")]
    NotForBoards,
}

/// What a hook was working on.
pub(crate) enum Place {
    Vertex(u32),
    Pixel([u32; 2]),
    ShadowTexel([u32; 2]),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vertex(index) => write!(f, "vertex {index}"),
            Self::Pixel([x, y]) => write!(f, "pixel {x},{y}"),
            Self::ShadowTexel([x, y]) => write!(f, "texel {x},{y} of a shadow map"),
        }
    }
}

impl Error {
    /// For the number of bytes that an allocation failed with.
    pub(crate) fn refused(what: &'static str) -> impl Fn(usize) -> Self {
        move |bytes| Self::Memory { what, mebibytes: bytes.div_ceil(1 << 20) }
    }

    #[cold]
    pub(crate) fn in_hook(surface: &Surface, fault: Fault, place: Place) -> Self {
        let message = format!("this loop passed the budget of {LOOP_BUDGET} iterations at {place}");
        Self::Hook(surface.shader.describe_fault(fault.span, message))
    }

    /// For a fault that a program gave as a result.
    #[cold]
    pub(crate) fn raised(surface: &Surface, code: u32, place: Place) -> Self {
        let cause = match code {
            NAN_COLOR => "the colour is NaN",
            NAN_POSITION => "the position is NaN",
            _ => "this assertion failed",
        };
        let span = surface.shader.programs.fault_places.get(code as usize - 1).cloned().unwrap_or_default();
        Self::Hook(surface.shader.describe_fault(span, format!("{cause} at {place}")))
    }
}
