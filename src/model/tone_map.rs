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
}
