//! Light sources.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A light. Each kind reads only the fields that name it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Light {
    /// What shape of light it is.
    pub kind: LightKind,
    /// Colour times intensity.
    pub color: Vec3,
    /// The way a directional or spot light travels, of any length but zero.
    pub direction: Vec3,
    /// Where a point or spot light stands.
    pub position: Vec3,
    /// The distance at which a point or spot light has faded to nothing.
    pub range: f32,
    /// Whether a point or spot light fades as in glTF: with the square of the distance, from its colour at distance 1.
    // A baked file holds it apart, as it does `radius`.
    #[serde(skip)]
    pub inverse_square: bool,
    /// Degrees from a spot's axis within which it is at full strength.
    pub inner_angle: f32,
    /// Degrees from a spot's axis past which it is dark.
    pub outer_angle: f32,
    /// The size of its source, which softens its shadows: the radius of a point or spot light's sphere, or for a
    /// directional light the degrees from the middle of its disc to the rim, up to 45. The sun's is 0.27.
    // A baked file holds it apart, so that the record of a light stays as it was.
    #[serde(skip)]
    pub radius: f32,
    /// Whether it casts shadows.
    pub shadows: bool,
    /// The side of each of its shadow maps, in texels.
    pub shadow_size: u32,
    /// How far from the camera a directional light's shadows reach; `None` for the whole view.
    pub shadow_distance: Option<f32>,
}

/// The shapes of light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LightKind {
    /// The same from every side.
    Ambient,
    /// Parallel rays, like the sun's.
    Directional,
    /// From one point, in all directions.
    Point,
    /// From one point, in a cone.
    Spot,
}

impl LightKind {
    /// As a scene file spells them.
    pub const NAMES: [(&str, Self); 4] =
        [("ambient", Self::Ambient), ("directional", Self::Directional), ("point", Self::Point), ("spot", Self::Spot)];
}

impl Light {
    /// A white light of intensity 1 at the origin, shining down, with no shadows.
    pub const fn new(kind: LightKind) -> Self {
        Self {
            kind,
            color: Vec3::ONE,
            direction: Vec3::NEG_Y,
            position: Vec3::ZERO,
            range: 10.0,
            inverse_square: false,
            inner_angle: 20.0,
            outer_angle: 30.0,
            radius: 0.0,
            shadows: false,
            shadow_size: 2048,
            shadow_distance: None,
        }
    }
}
