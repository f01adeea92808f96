//! A camera together with the size of its picture.

use glam::{Vec2, Vec3};

use crate::frame::Ray;
use crate::model::{Camera, Projection};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    pub camera: Camera,
    pub size: [u32; 2],
}

impl Lens {
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        self.camera.project(point, self.size)
    }

    pub fn ray(&self, place: Vec2) -> Ray {
        self.camera.ray(place, self.size)
    }

    /// The picture's right, its up, and the way back from the target.
    pub fn axes(&self) -> [Vec3; 3] {
        let back = (self.camera.position - self.camera.target).normalize_or(Vec3::Z);
        let right = self.camera.up.cross(back).normalize_or(Vec3::X);
        [right, back.cross(right), back]
    }

    pub fn toward_eye(&self, point: Vec3) -> Vec3 {
        match self.camera.projection {
            Projection::Perspective { .. } => (self.camera.position - point).normalize_or(Vec3::Z),
            Projection::Orthographic { .. } => self.axes()[2],
        }
    }

    /// How much of the world one pixel spans at a point's depth.
    pub fn pixel_size(&self, point: Vec3) -> f32 {
        let depth = (self.camera.position - point).dot(self.axes()[2]);
        let height = match self.camera.projection {
            Projection::Perspective { fov } => 2.0 * depth * (fov.to_radians() / 2.0).tan(),
            Projection::Orthographic { height } => height,
        };
        height / self.size[1] as f32
    }
}
