//! Where a scene is seen from, as a person would say it.

use glam::DVec3;

/// Changes to a scene's camera. What is `None` stays as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewpoint {
    /// Degrees around the scene from its front, toward its right. With this or `elevation`, the camera is fitted.
    pub azimuth: Option<f32>,
    /// Degrees above the horizon, from -90 to 90.
    pub elevation: Option<f32>,
    /// The vertical field of view in degrees, above 0 and below 180.
    pub fov: Option<f32>,
    /// Magnifies the picture; above 0.
    pub zoom: Option<f32>,
}

/// Which of a model's own axes points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    /// +X.
    X,
    /// +Y, as in glTF.
    #[default]
    Y,
    /// +Z, as in most CAD programs and scanners. The model's front is then -Y.
    Z,
    /// -X.
    NegativeX,
    /// -Y.
    NegativeY,
    /// -Z.
    NegativeZ,
}

impl Up {
    /// The rotation, in degrees, that takes this axis to +Y.
    pub(crate) fn rotation(self) -> DVec3 {
        match self {
            Self::X => DVec3::Z * 90.0,
            Self::Y => DVec3::ZERO,
            Self::Z => DVec3::X * -90.0,
            Self::NegativeX => DVec3::Z * -90.0,
            Self::NegativeY => DVec3::Z * 180.0,
            Self::NegativeZ => DVec3::X * 90.0,
        }
    }
}
