//! Which boxes a view can see.

use glam::{Vec3, Vec4};

use crate::frame::{Pass, View};
use crate::model::Bounds;

/// The view is widened by this share, so that rounding never drops what touches its edge.
const SLACK: f32 = 1e-3;

/// Six planes and two that pass everything, to fill whole vector registers.
type PerPlane = [f32; 8];

/// The planes around a view. A point is inside where each gives zero or more.
pub(super) struct Frustum {
    normals: [PerPlane; 3],
    offsets: PerPlane,
}

impl Frustum {
    pub fn of(pass: &Pass) -> Self {
        let [width, height] = pass.view.size.map(|side| side as f32 / 2.0);
        let sides = pass.scissor.map(|sides| sides.map(f32::from));
        let reach = |[left, top, right, bottom]: [f32; 4]| {
            [1.0 - left / width, 1.0 - top / height, right / width - 1.0, bottom / height - 1.0]
        };
        Self::new(&pass.view, sides.map_or([1.0; 4], reach))
    }

    /// It reaches so far to each side in clip space.
    fn new(view: &View, [left, top, right, bottom]: [f32; 4]) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| view.clip_from_world.row(row));
        // Where depth is held to a limit, what lies past that plane is flattened onto it and still drawn.
        let far = if view.depth_limits[0] > 0.0 { Vec4::W } else { z };
        let side = |reach: f32| w * (reach + SLACK);
        let near = if view.depth_limits[1] < f32::MAX { Vec4::W } else { side(1.0) - z };
        let planes = [side(right) - x, side(left) + x, side(top) - y, side(bottom) + y, far, near, Vec4::W, Vec4::W];
        let [x, y, z, offsets] = [0, 1, 2, 3].map(|axis| planes.map(|plane| plane[axis]));
        Self { normals: [x, y, z], offsets }
    }

    /// Where a box may be moved to, and still reach into this frustum. Its copies then cost no more than points.
    #[inline]
    pub fn around(&self, shape: Bounds) -> Self {
        let mut offsets = self.offsets;
        for (axis, normals) in self.normals.iter().enumerate() {
            for (offset, normal) in offsets.iter_mut().zip(normals) {
                let ends = [normal * shape.min[axis], normal * shape.max[axis]];
                *offset += if ends[0] > ends[1] { ends[0] } else { ends[1] };
            }
        }
        Self { offsets, ..*self }
    }

    /// When in doubt, as with NaN, the point is not outside.
    #[inline]
    pub fn excludes(&self, point: Vec3) -> bool {
        let [x, y, z] = &self.normals;
        let distance =
            |plane: usize| x[plane] * point.x + y[plane] * point.y + z[plane] * point.z + self.offsets[plane];
        // With no early exit, the planes are tested side by side.
        (0..self.offsets.len()).fold(false, |is_outside, plane| is_outside | (distance(plane) < 0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::{Frame, Lighting, Settings};
    use crate::model::Camera;

    #[test]
    fn a_box_with_a_point_in_view_is_kept_and_most_others_are_not() {
        let mut frame = Frame::default();
        frame.begin(Settings::default(), &Lighting::default());
        frame.finish(&Camera { near: Some(1.0), far: Some(8.0), ..Camera::default() });
        let frustum = Frustum::new(&frame.camera, [1.0; 4]);
        let mut random = fastrand::Rng::with_seed(1);
        let mut point = |reach: f32| (Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0) * reach;
        let mut seen = 0;
        let mut kept = 0;
        for _ in 0..5000 {
            let corners = [point(1.0), point(1.0)];
            let place = point(10.0);
            let is_seen = corners.iter().any(|corner| {
                let clip = frame.camera.clip_from_world * (corner + place).extend(1.0);
                clip.x.abs().max(clip.y.abs()) <= clip.w && (0.0..=clip.w).contains(&clip.z)
            });
            let is_kept = !frustum.around(Bounds::around(corners)).excludes(place);
            assert!(is_kept || !is_seen, "{corners:?} at {place}");
            seen += u32::from(is_seen);
            kept += u32::from(is_kept);
        }
        assert!(seen > 100 && kept < seen * 2, "{seen} seen, {kept} kept");
    }
}
