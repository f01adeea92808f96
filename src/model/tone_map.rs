//! The curves that bring linear colour into range.

use serde::{Deserialize, Serialize};

/// How linear colour above 1 is brought into range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ToneMap {
    /// It is cut off.
    #[default]
    None,
    /// Khronos PBR Neutral.
    Neutral,
    /// A film-like curve.
    Aces,
}

impl ToneMap {
    /// As a scene file spells them.
    pub const NAMES: [(&str, Self); 3] = [("none", Self::None), ("neutral", Self::Neutral), ("aces", Self::Aces)];

    /// The light that it shows as a colour. Near white that grows without bound, so there it is too little.
    pub(crate) fn undo(self, shown: glam::Vec3) -> glam::Vec3 {
        match self {
            Self::None => shown,
            Self::Neutral => {
                let least = shown.min_element();
                shown + if least < 0.04 { 0.4 * libm::sqrtf(least) - least } else { 0.04 }
            }
            Self::Aces => shown.map(|shown| {
                let shown = shown.min(0.85);
                let [a, b, c] = [2.51 - 2.43 * shown, 0.03 - 0.59 * shown, -0.14 * shown];
                (libm::sqrtf(b * b - 4.0 * a * c) - b) / (2.0 * a * 0.6)
            }),
        }
    }
}
