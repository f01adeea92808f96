//! Haze between the camera and what it sees.

use glam::Vec4;

/// Exponential fog, which may thin with height.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fog {
    /// What far things fade to, as a surface would give it. Alpha is ignored.
    pub color: Vec4,
    /// About the share of light that is lost in a unit of distance.
    pub density: f32,
    /// The distance from the camera at which it begins.
    pub start: f32,
    /// Where it has that density, if it thins upward.
    pub height: f32,
    /// The rise over which its density falls by a factor of e.
    pub falloff: Option<f32>,
}

impl Fog {
    /// Even fog that begins at the camera.
    pub const fn new(color: Vec4, density: f32) -> Self {
        Self { color, density, start: 0.0, height: 0.0, falloff: None }
    }

    /// One over its falloff, as shaders take that; 0 for even fog.
    pub(crate) fn thinning(&self) -> f32 {
        self.falloff.map_or(0.0, f32::recip)
    }
}
