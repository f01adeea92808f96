//! Where objects stand at a given time.
//!
//! Poses are worked out in 64 bits, so that a model with map coordinates can be moved back to the origin exactly.

use alloc::vec::Vec;

use glam::{Affine3, DAffine3, DMat3, DVec3, Mat3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::frame::held;

/// An object's place in its parent's space. Angles are in degrees.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pose {
    pub(crate) parent: Option<usize>,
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

#[cfg(feature = "std")]
impl Repeat {
    pub const ONCE: Self = Self { count: [1; 3], step: DVec3::ZERO };
}

/// The poses of all objects, and their transforms at the time that was last set.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Poses {
    poses: Vec<Pose>,
    /// Those that spin or hang from one that does, parents first.
    moving: Vec<usize>,
    world: Vec<DAffine3>,
}

impl Poses {
    /// At time 0.
    #[cfg(feature = "std")]
    pub fn new(poses: Vec<Pose>, parents_first: &[usize]) -> Self {
        let mut is_moving = vec![false; poses.len()];
        let mut all = Self { world: vec![DAffine3::IDENTITY; poses.len()], moving: Vec::new(), poses };
        for &index in parents_first {
            all.update(index, 0.0);
            let Pose { parent, spin, .. } = all.poses[index];
            is_moving[index] = spin != DVec3::ZERO || parent.is_some_and(|parent| is_moving[parent]);
            all.moving.extend(is_moving[index].then_some(index));
        }
        all
    }

    #[cfg(feature = "std")]
    pub fn any_moves(&self) -> bool {
        !self.moving.is_empty()
    }

    pub fn len(&self) -> usize {
        self.poses.len()
    }

    pub fn heap_size(&self) -> usize {
        held(&self.poses) + held(&self.moving) + held(&self.world)
    }

    /// After this, [`Poses::pose_mut`] does not allocate.
    pub fn make_room_to_move(&mut self) {
        self.moving.reserve_exact(self.poses.len().saturating_sub(self.moving.len()));
    }

    /// From now on, every transform is worked out for each time that is set.
    pub fn pose_mut(&mut self, index: usize) -> Option<&mut Pose> {
        let Self { poses, moving, .. } = self;
        if moving.len() < poses.len() {
            moving.clear();
            moving.extend(0..poses.len());
            moving.sort_unstable_by_key(|&index| core::iter::successors(Some(index), |&at| poses[at].parent).count());
        }
        poses.get_mut(index)
    }

    pub fn set_time(&mut self, time: f32) {
        for turn in 0..self.moving.len() {
            self.update(self.moving[turn], time);
        }
    }

    /// The transform of each copy of an object whose meshes are relative to `origin`.
    pub fn copies(&self, index: usize, origin: DVec3, repeat: &Repeat) -> impl Iterator<Item = Affine3> + use<> {
        let world = &self.world[index];
        let (matrix3, first) = (world.matrix3.as_mat3(), world.transform_point3(origin).as_vec3());
        let axes = self.poses[index].parent.map_or(DMat3::IDENTITY, |parent| self.world[parent].matrix3);
        let Mat3 { x_axis, y_axis, z_axis } = scaled(axes, repeat.step).as_mat3();
        let [across, up, deep] = repeat.count;
        let (mut i, mut j, mut k, mut row) = (0, 0, 0, first);
        // A mapped range has a known length, so the frame copies from it in one tight loop.
        (0..across * up * deep).map(move |_| {
            if i == across {
                (i, j, k) = if j + 1 == up { (0, 0, k + 1) } else { (0, j + 1, k) };
                row = first + y_axis * j as f32 + z_axis * k as f32;
            }
            let translation: Vec3 = row + x_axis * i as f32;
            i += 1;
            Affine3 { matrix3, translation }
        })
    }

    fn update(&mut self, index: usize, time: f32) {
        let pose = &self.poses[index];
        let matrix3 = scaled(rotation(pose.rotation + pose.spin * f64::from(time)), pose.scale);
        let local = DAffine3 { matrix3, translation: pose.position };
        self.world[index] = pose.parent.map_or(local, |parent| self.world[parent] * local);
    }
}

/// Takes the unit square to a rectangle of the picture.
pub(crate) fn stretch(corner: Vec2, size: Vec2) -> Affine3 {
    Affine3 { translation: corner.extend(0.0), ..Affine3::from_scale(size.extend(1.0)) }
}

fn scaled(axes: DMat3, scale: DVec3) -> DMat3 {
    DMat3::from_cols(axes.x_axis * scale.x, axes.y_axis * scale.y, axes.z_axis * scale.z)
}

/// About X, then Y, then Z.
pub(crate) fn rotation(degrees: DVec3) -> DMat3 {
    let wide = |degrees: f64| {
        let (sin, cos) = sin_cos(degrees);
        (f64::from(sin), f64::from(cos))
    };
    let ((sx, cx), (sy, cy), (sz, cz)) = (wide(degrees.x), wide(degrees.y), wide(degrees.z));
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
    let (cycle, quarter) = ([sin, cos, -sin, -cos, sin], (quarters & 3) as usize);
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
