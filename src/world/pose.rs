//! An object's place as a scene file gives it, and Euler angles that have the same bits on every machine.

use glam::{DAffine3, DMat3, DVec3};
use serde::{Deserialize, Serialize};

/// An object's place in its parent's space. Angles are in degrees.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pose {
    /// Of its origin.
    pub position: DVec3,
    /// About X, then Y, then Z.
    pub rotation: DVec3,
    /// What is added to the rotation each second.
    pub spin: DVec3,
    /// Along its own axes.
    pub scale: DVec3,
}

/// A grid of copies, along the axes of the parent's space.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Repeat {
    pub count: [u32; 3],
    pub step: DVec3,
}

impl Repeat {
    pub const ONCE: Self = Self { count: [1; 3], step: DVec3::ZERO };
}

impl Pose {
    /// From its own space to its parent's, at this many seconds.
    pub(crate) fn at(&self, time: f32) -> DAffine3 {
        let matrix3 = scaled(rotation(self.rotation + self.spin * f64::from(time)), self.scale);
        DAffine3 { matrix3, translation: self.position }
    }
}

pub(super) fn scaled(axes: DMat3, scale: DVec3) -> DMat3 {
    DMat3::from_cols(axes.x_axis * scale.x, axes.y_axis * scale.y, axes.z_axis * scale.z)
}

/// About X, then Y, then Z.
pub(crate) fn rotation(degrees: DVec3) -> DMat3 {
    let wide = |degrees: f64| {
        let (sin, cos) = sin_cos(degrees);
        (f64::from(sin), f64::from(cos))
    };
    let (sx, cx) = wide(degrees.x);
    let (sy, cy) = wide(degrees.y);
    let (sz, cz) = wide(degrees.z);
    DMat3::from_cols(
        DVec3::new(cy * cz, cy * sz, -sy),
        DVec3::new(sx * sy * cz - cx * sz, sx * sy * sz + cx * cz, sx * cy),
        DVec3::new(cx * sy * cz + sx * sz, cx * sy * sz - sx * cz, cx * cy),
    )
}

/// Exact at every quarter turn, and as precise after a million turns as in the first.
///
/// It has no branch, since each object's angles fall in other quarters than the last one's.
#[inline]
pub(crate) fn sin_cos(degrees: f64) -> (f32, f32) {
    let quarters = (degrees * (1.0 / 90.0) + 0.5f64.copysign(degrees)) as i64;
    let x = (degrees - quarters as f64 * 90.0).to_radians();
    // Within an eighth of a turn, Taylor's series are well past a float's last bit by these terms.
    let series = |[a, b, c, d, e]: [f64; 5]| 1.0 - x * x * (a - x * x * (b - x * x * (c - x * x * (d - x * x * e))));
    let sin = (x * series([1.0 / 6.0, 1.0 / 120.0, 1.0 / 5040.0, 1.0 / 362_880.0, 1.0 / 39_916_800.0])) as f32;
    let cos = series([1.0 / 2.0, 1.0 / 24.0, 1.0 / 720.0, 1.0 / 40_320.0, 1.0 / 3_628_800.0]) as f32;
    let cycle = [sin, cos, -sin, -cos, sin];
    let quarter = (quarters & 3) as usize;
    (cycle[quarter], cycle[quarter + 1])
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;

    #[test]
    fn quarter_turns_are_exact() {
        assert_eq!(rotation(DVec3::new(90.0, 0.0, 0.0)) * DVec3::Y, DVec3::Z);
        assert_eq!(rotation(DVec3::new(0.0, -270.0, 0.0)) * DVec3::Z, DVec3::X);
        assert_eq!(rotation(DVec3::new(0.0, 0.0, 360_000_180.0)) * DVec3::X, DVec3::NEG_X);
    }

    #[test]
    fn rotation_is_about_x_then_y_then_z() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let degrees = DVec3::from([(); 3].map(|()| random.f64() * 2000.0 - 1000.0));
            let [x, y, z] = degrees.to_array().map(f64::to_radians);
            let expected = DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x);
            assert!(rotation(degrees).abs_diff_eq(DMat3::from_quat(expected), 1e-6), "{degrees}");
        }
    }
}
