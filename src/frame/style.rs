//! The switches that hold for a whole frame.

use super::{LightLayout, Lighting};
use crate::model::ToneMap;

/// What all the surfaces of a frame are compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Style {
    /// Whether colour is linear, as in the frame's settings.
    pub linear: bool,
    /// The curve for linear colour.
    pub tone_map: ToneMap,
    /// With `false`, uv is linear across the screen.
    pub perspective_correct: bool,
    /// Whether shaders leave out what a board does without.
    pub(crate) is_board: bool,
    /// Whether lit surfaces look up how much of the light from all around reaches them.
    pub(crate) has_occlusion: bool,
    /// Whether they can take part in refining it.
    pub(crate) may_refine: bool,
    pub(crate) has_fog: bool,
    /// Whether that fog is the frame's, which may change for free, and not the one in each surface's uniforms.
    pub(crate) has_frame_fog: bool,
    /// Whether the frame's clip planes cut objects.
    pub(crate) is_clipped: bool,
    /// Whether every pixel is known to have full alpha, so that a post need not read that in order to keep it.
    pub(crate) is_opaque: bool,
    pub(crate) instrumentation: Instrumentation,
    pub(crate) lights: LightLayout,
}

/// What the software back end's shaders work out besides a colour. It changes no pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "std"), expect(dead_code, reason = "a board compiles no shaders"))]
pub(crate) enum Instrumentation {
    None,
    /// A colour that is NaN stops the frame.
    NanCheck,
    /// They tell a probe all that they know, faults included, and no pixel's fault stops the frame.
    Trace,
}

impl Style {
    /// Display colour with correct perspective. Lights may move and change colour within one style, but another number
    /// or kind of them, or of shadows, may need another.
    pub fn new(lighting: &Lighting) -> Self {
        Self {
            linear: false,
            tone_map: ToneMap::None,
            perspective_correct: true,
            is_board: false,
            has_occlusion: false,
            may_refine: false,
            has_fog: false,
            has_frame_fog: false,
            is_clipped: false,
            is_opaque: false,
            instrumentation: Instrumentation::None,
            lights: lighting.layout(),
        }
    }
}
