//! Axis-aligned boxes.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3, Vec3};
use serde::{Deserialize, Serialize};

/// An axis-aligned box. It is empty when `min` is above `max` on some axis.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
pub struct Bounds {
    /// The least coordinates.
    pub min: Vec3,
    /// The greatest coordinates.
    pub max: Vec3,
}

impl Bounds {
    /// The bits of an index choose the far side along X, Y and Z.
    pub(crate) fn corners(self) -> [Vec3; 8] {
        core::array::from_fn(|corner| Vec3::select([1, 2, 4].map(|bit| corner & bit != 0).into(), self.max, self.min))
    }

    /// Holds nothing, and leaves a union as it is.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box around the points.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// Whether the box holds no point at all. A flat box is not empty.
    #[inline]
    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The smallest box around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle of the box.
    #[inline]
    pub fn centre(self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// From the middle to the `max` corner.
    #[inline]
    pub fn half_size(self) -> Vec3 {
        self.max * 0.5 - self.min * 0.5
    }

    /// The point of the box that is nearest to another.
    #[inline]
    pub(crate) fn nearest_to(self, point: Vec3) -> Vec3 {
        point.max(self.min).min(self.max)
    }

    /// 0 for a point inside.
    #[inline]
    pub(crate) fn distance(self, point: Vec3) -> f32 {
        point.distance(self.nearest_to(point))
    }

    /// The box with every side moved out by `margin`.
    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The smallest box around this one once it is transformed.
    #[inline]
    pub fn transformed(self, transform: &Affine3) -> Self {
        if self.is_empty() {
            return self;
        }
        let centre = transform.transform_point3(self.centre());
        let half_size = transform.matrix3.abs() * self.half_size();
        Self { min: centre - half_size, max: centre + half_size }
    }
}
