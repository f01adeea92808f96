//! Why the software back end could not draw.

use alloc::format;
use core::fmt;

use crate::frame::Surface;
use crate::frame::signature::{NAN_COLOR, NAN_POSITION};
use crate::lanes::{Fault, LOOP_BUDGET};

/// Why the software back end could not start, or could not finish a frame.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system would not start the threads.
    #[cfg(feature = "std")]
    #[error("cannot start the drawing threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    /// A hook's loops passed their budget, or its `assert` failed. The message shows the place.
    #[cfg(feature = "std")]
    #[error(transparent)]
    Hook(crate::hlsl::Diagnostics),
    /// A hook's loops passed their budget, or its `assert` failed.
    #[cfg(not(feature = "std"))]
    #[error("{0}")]
    Hook(alloc::string::String),
    /// The shadow maps are too large together.
    #[error("the shadow maps would take {0} MiB, and the limit is 4096; lower `shadow_size`")]
    ShadowMemory(u64),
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
