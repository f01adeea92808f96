//! Where the picture is taken from.

use glam::camera::rh::view::look_to_affine3;
use glam::{Affine3, Vec2, Vec3};

use super::Ray;

/// Rows count from the top.
const DOWNWARD: Vec2 = Vec2::new(1.0, -1.0);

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

impl Camera {
    /// The ray that is seen at a place in a picture of this size, in pixels from its top left. Its direction has unit
    /// length.
    pub fn ray(&self, place: Vec2, size: [u32; 2]) -> Ray {
        let eye_space = EyeSpace::new(&self.relative_to(self.position), size);
        let world_from_eye = eye_space.eye_from_world.inverse();
        let [start, further] = [0.0, 1.0].map(|depth| eye_space.point_at(place, depth));
        let direction = world_from_eye.transform_vector3(further - start).normalize_or(Vec3::NEG_Z);
        Ray { origin: world_from_eye.transform_point3(start) + self.position, direction }
    }

    /// Where a point shows in a picture of this size, in pixels from its top left; `None` if it is behind the camera.
    pub fn project(&self, point: Vec3, size: [u32; 2]) -> Option<Vec2> {
        let eye_space = EyeSpace::new(&self.relative_to(self.position), size);
        let seen = eye_space.eye_from_world.transform_point3(point - self.position);
        (seen.z < 0.0).then(|| eye_space.place_of(seen))
    }

    /// The same camera, in a space that counts from a point of this one.
    pub(crate) fn relative_to(&self, origin: Vec3) -> Self {
        Self { position: self.position - origin, target: self.target - origin, ..*self }
    }
}

/// How a camera's own space, in which it looks along -Z, lies over its picture.
#[derive(Clone, Copy)]
pub(crate) struct EyeSpace {
    pub eye_from_world: Affine3,
    pub is_perspective: bool,
    /// Half the view's sides: at distance 1 with perspective, else everywhere.
    pub half_size: Vec2,
    /// Where its axis meets the picture.
    centre: Vec2,
    /// One pixel to the right and down, where `half_size` is measured.
    pixel: Vec2,
}

impl EyeSpace {
    pub fn new(camera: &Camera, size: [u32; 2]) -> Self {
        let direction = (camera.target - camera.position).normalize_or(Vec3::NEG_Z);
        let (is_perspective, half_height) = match camera.projection {
            Projection::Perspective { fov } => (true, libm::tanf(fov.to_radians() / 2.0)),
            Projection::Orthographic { height } => (false, height / 2.0),
        };
        let [width, height] = size.map(|side| side as f32);
        let half_size = Vec2::new(width / height, 1.0) * half_height;
        let centre = Vec2::new(width, height) / 2.0;
        Self {
            eye_from_world: look_along(camera.position, direction, camera.up),
            is_perspective,
            half_size,
            centre,
            pixel: half_size / centre * DOWNWARD,
        }
    }

    /// The same when the picture shows only a part of clip space, which `crop` scales and moves to fill it.
    #[cfg(feature = "std")]
    pub fn cropped(self, crop: &glam::Mat4) -> Self {
        let scale = Vec2::new(crop.x_axis.x, crop.y_axis.y);
        let shift = Vec2::new(crop.w_axis.x, crop.w_axis.y) * DOWNWARD;
        Self { centre: self.centre * (1.0 + shift), pixel: self.pixel / scale, ..self }
    }

    /// The point that shows at a place, in pixels from the top left, and lies this far ahead.
    pub fn point_at(&self, place: Vec2, depth: f32) -> Vec3 {
        ((place - self.centre) * self.pixel_at(depth)).extend(-depth)
    }

    /// Where a point shows.
    pub fn place_of(&self, point: Vec3) -> Vec2 {
        self.centre + point.truncate() / self.pixel_at(-point.z)
    }

    /// One pixel to the right and down, this far ahead.
    fn pixel_at(&self, depth: f32) -> Vec2 {
        self.pixel * if self.is_perspective { depth } else { 1.0 }
    }
}

/// From the world to the space of an eye that looks along -Z.
pub(crate) fn look_along(eye: Vec3, direction: Vec3, up: Vec3) -> Affine3 {
    let is_across = |up: &Vec3| direction.cross(*up).length_squared() > 1e-10;
    let up = [up.normalize_or_zero(), Vec3::NEG_Z].into_iter().find(is_across).unwrap_or(Vec3::Y);
    look_to_affine3(eye, direction, up)
}
