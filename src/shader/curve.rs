//! The tone maps on their own, for light that is blended or filtered before it meets one.

use std::sync::OnceLock;

use super::{built_in, stages};
use crate::frame::Curve;
use crate::hlsl::{self, Compiled, Request};
use crate::lanes::Program;
use crate::model::ToneMap;

const FUNCTION: &str = "Curve";
const SOUND: &str = "the built-in shaders compile";

/// From a colour and an exposure to a colour between 0 and 1.
pub(crate) fn curve_program(curve: Curve) -> &'static Program {
    static PROGRAMS: [OnceLock<Program>; 4] = [const { OnceLock::new() }; _];
    let index = match curve {
        Curve::Heat => 0,
        Curve::ToneMap(ToneMap::None) => 1,
        Curve::ToneMap(ToneMap::Neutral) => 2,
        Curve::ToneMap(ToneMap::Aces) => 3,
    };
    PROGRAMS[index].get_or_init(|| stages::lower(&compile(curve), FUNCTION, |_| false, |_| true).expect(SOUND))
}

/// The same as a function named `Curve`.
#[cfg(feature = "gpu")]
pub(crate) fn curve_wgsl(curve: Curve) -> String {
    hlsl::to_wgsl(&compile(curve).module).expect(SOUND)
}

fn compile(curve: Curve) -> Compiled {
    let tone_map = if let Curve::ToneMap(tone_map) = curve { tone_map } else { ToneMap::None };
    let defines = [("HEAT", i32::from(curve == Curve::Heat)), ("TONE_MAP", tone_map as i32)];
    let request = Request { main: &built_in::CURVE, defines: &defines, exports: &[FUNCTION], ..Request::default() };
    hlsl::compile(&request).expect(SOUND)
}
