//! Where the picture is taken from.

use glam::Vec3;

/// A point of view. Whatever is not set is `Camera::default()`'s: on +Z, looking at the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where the eye is.
    pub position: Vec3,
    /// The point in the middle of the picture.
    pub target: Vec3,
    /// Which way is up. Looking straight along it, the camera picks another.
    pub up: Vec3,
    /// How the view widens with distance.
    pub projection: Projection,
    /// The distance of the near plane; `None` fits it to the scene.
    pub near: Option<f32>,
    /// The distance of the far plane; `None` fits it to the scene.
    pub far: Option<f32>,
}

/// How a camera's view widens with distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Far things look smaller.
    Perspective {
        /// The vertical field of view in degrees, above 0 and below 180.
        fov: f32,
    },
    /// Parallel rays.
    Orthographic {
        /// World units seen from the bottom of the picture to its top.
        height: f32,
    },
}

impl Default for Camera {
    fn default() -> Self {
        let projection = Projection::Perspective { fov: 60.0 };
        Self { position: Vec3::Z * 3.0, target: Vec3::ZERO, up: Vec3::Y, projection, near: None, far: None }
    }
}
