//! The handles that move, turn and scale what is selected: where they are, and what dragging one means.

use std::f32::consts::TAU;

use glam::{Affine3, DMat3, DVec3, EulerRot, Vec2, Vec3};

use super::lens::Lens;
use crate::document::Value;

/// An axis's length, and how near the pointer must come to a handle, in points.
const LENGTH: f32 = 84.0;
const REACH: f32 = 8.0;
const RING_SEGMENTS: usize = 64;
/// Where a plane's square begins and ends along its two axes.
const SQUARE: [f32; 2] = [0.28, 0.48];
const ANGLE_STEP: f64 = 15.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Move,
    Rotate,
    Scale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Axis(usize),
    /// Square to this axis.
    Plane(usize),
    Centre,
}

/// The key that a gizmo changes, and what it holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    Position(DVec3),
    /// Degrees about X, then Y, then Z.
    Rotation(DVec3),
    Direction(DVec3),
    Scale(DVec3),
}

#[derive(Clone, Copy, Debug)]
pub struct Gizmo {
    pub lens: Lens,
    /// Pixels of the lens's picture in a point.
    pub pixels_per_point: f32,
    /// To the world from the space whose axes the handles follow. Its origin is the gizmo's.
    pub space: Affine3,
    pub quantity: Quantity,
}

impl Quantity {
    pub fn key(self) -> &'static str {
        match self {
            Self::Position(_) => "position",
            Self::Rotation(_) => "rotation",
            Self::Direction(_) => "direction",
            Self::Scale(_) => "scale",
        }
    }

    pub fn mode(self) -> Mode {
        match self {
            Self::Position(_) => Mode::Move,
            Self::Rotation(_) | Self::Direction(_) => Mode::Rotate,
            Self::Scale(_) => Mode::Scale,
        }
    }
}

impl Gizmo {
    /// Each handle that can be seen, as points of the picture: a line, a ring, a square or one point.
    pub fn shapes(&self) -> Vec<(Handle, Vec<Vec2>)> {
        let mode = self.quantity.mode();
        let toward_eye = self.lens.toward_eye(self.space.translation);
        let mut shapes = Vec::new();
        for index in 0..3 {
            let [axis, across, up] = [0, 1, 2].map(|turn| self.axis((index + turn) % 3));
            let facing = axis.dot(toward_eye).abs();
            match mode {
                Mode::Rotate => shapes.push((Handle::Axis(index), ring(axis, toward_eye))),
                _ if facing < 0.98 => shapes.push((Handle::Axis(index), vec![axis * 0.18, axis])),
                _ => {}
            }
            if mode == Mode::Move && facing > 0.25 {
                let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, y)| across * SQUARE[x] + up * SQUARE[y]);
                shapes.push((Handle::Plane(index), corners.into()));
            }
        }
        shapes.extend((mode != Mode::Rotate).then(|| (Handle::Centre, vec![Vec3::ZERO])));
        let length = self.world_length();
        let project = |offset: Vec3| self.lens.project(self.space.translation + offset * length);
        let projected =
            |(handle, points): (_, Vec<_>)| Some((handle, points.into_iter().map(project).collect::<Option<_>>()?));
        shapes.into_iter().filter_map(projected).collect()
    }

    pub fn handle_at(&self, pointer: Vec2) -> Option<Handle> {
        let distance = |(handle, points): (Handle, Vec<Vec2>)| {
            let distance = match handle {
                Handle::Axis(_) => {
                    points.windows(2).map(|line| to_line(pointer, line[0], line[1])).fold(f32::MAX, f32::min)
                }
                Handle::Plane(_) if surrounds(&points, pointer) => 0.0,
                Handle::Plane(_) => f32::MAX,
                Handle::Centre => pointer.distance(points[0]) / 1.5,
            };
            (handle, distance / self.pixels_per_point)
        };
        let near = self.shapes().into_iter().map(distance).filter(|(_, distance)| *distance < REACH);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(handle, _)| handle)
    }

    /// The key's value once a handle has been dragged between two points, with no more digits than a pixel tells apart.
    /// `None` if the drag means nothing, as beyond a plane's horizon.
    pub fn dragged(&self, handle: Handle, [from, to]: [Vec2; 2], snaps: bool) -> Option<Value> {
        let value = match self.quantity {
            Quantity::Position(old) => {
                let to_local = self.space.matrix3.inverse();
                let shift = (to_local * (self.grip(handle, to)? - self.grip(handle, from)?)).as_dvec3();
                let point = (to_local * self.axis(0)).length() * self.world_length() / LENGTH;
                let digits = -f64::from(point).log10().floor() as i32 - i32::from(snaps) * 2;
                let is_moved =
                    |axis| handle != Handle::Plane(axis) && !matches!(handle, Handle::Axis(own) if own != axis);
                let moved = |axis| if is_moved(axis) { rounded(old[axis] + shift[axis], digits) } else { old[axis] };
                DVec3::from([0, 1, 2].map(moved))
            }
            Quantity::Rotation(old) => nearest_angles(self.turn(handle, [from, to], snaps)? * rotation(old), old),
            Quantity::Direction(old) => {
                (self.turn(handle, [from, to], snaps)? * old.try_normalize()?).map(|it| rounded(it, 3))
            }
            Quantity::Scale(old) => {
                let factor = self.stretch(handle, [from, to])?;
                let factor = if snaps { (factor * 4.0).round().max(1.0) / 4.0 } else { factor.max(0.01) };
                let scaled =
                    |old: f64| rounded(old * factor, 2 - (old * factor).abs().max(1e-30).log10().floor() as i32);
                let is_scaled = |axis| handle == Handle::Centre || handle == Handle::Axis(axis);
                let new =
                    DVec3::from([0, 1, 2].map(|axis| if is_scaled(axis) { scaled(old[axis]) } else { old[axis] }));
                return new.is_finite().then(|| if new == DVec3::splat(new.x) { new.x.into() } else { new.into() });
            }
        };
        value.is_finite().then(|| value.into())
    }

    fn axis(&self, index: usize) -> Vec3 {
        self.space.matrix3.col(index).normalize_or(Vec3::AXES[index])
    }

    pub fn world_length(&self) -> f32 {
        self.lens.pixel_size(self.space.translation) * LENGTH * self.pixels_per_point
    }

    /// The point of a handle's line or plane that lies under the pointer, from the origin.
    fn grip(&self, handle: Handle, pointer: Vec2) -> Option<Vec3> {
        let ray = self.lens.ray(pointer);
        let origin = self.space.translation;
        let toward_eye = self.lens.toward_eye(origin);
        let normal = match handle {
            Handle::Axis(index) => toward_eye.reject_from_normalized(self.axis(index)),
            Handle::Plane(index) => self.axis((index + 1) % 3).cross(self.axis((index + 2) % 3)),
            Handle::Centre => toward_eye,
        };
        let distance = (origin - ray.origin).dot(normal) / ray.direction.dot(normal);
        let point = (distance > 0.0 && distance.is_finite()).then(|| ray.origin - origin + ray.direction * distance)?;
        Some(if let Handle::Axis(index) = handle { point.project_onto_normalized(self.axis(index)) } else { point })
    }

    /// By the angle that the pointer has gone round the origin, which works even for a ring that is seen edge on.
    fn turn(&self, handle: Handle, [from, to]: [Vec2; 2], snaps: bool) -> Option<DMat3> {
        let (Handle::Axis(index), origin) = (handle, self.space.translation) else { return None };
        let centre = self.lens.project(origin)?;
        let clockwise = (from - centre).try_normalize()?.angle_to((to - centre).try_normalize()?);
        let sign =
            -self.axis(index).dot(self.lens.toward_eye(origin)).signum() * self.space.matrix3.determinant().signum();
        let step = if snaps { ANGLE_STEP } else { 1.0 };
        let degrees = (f64::from(clockwise * sign).to_degrees() / step).round() * step;
        Some(DMat3::from_axis_angle(DVec3::AXES[index], degrees.to_radians()))
    }

    fn stretch(&self, handle: Handle, [from, to]: [Vec2; 2]) -> Option<f64> {
        let Handle::Axis(index) = handle else {
            return Some(f64::from((to - from).dot(Vec2::new(1.0, -1.0)) / (LENGTH * self.pixels_per_point)).exp2());
        };
        let along = |pointer| Some(f64::from(self.grip(handle, pointer)?.dot(self.axis(index))));
        Some(along(to)? / along(from)?)
    }
}

/// The half that faces the eye, growing to the whole as the ring turns flat to it.
fn ring(axis: Vec3, toward_eye: Vec3) -> Vec<Vec3> {
    let near = toward_eye.reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector());
    let share = if axis.dot(toward_eye).abs() > 0.9 { 1.0 } else { 0.54 };
    let point = |step: usize| Vec2::from_angle((step as f32 / RING_SEGMENTS as f32 - 0.5) * share * TAU);
    (0..=RING_SEGMENTS).map(point).map(|point| near * point.x + axis.cross(near) * point.y).collect()
}

fn to_line(point: Vec2, start: Vec2, end: Vec2) -> f32 {
    let share = (point - start).dot(end - start) / (end - start).length_squared().max(f32::MIN_POSITIVE);
    point.distance(start.lerp(end, share.clamp(0.0, 1.0)))
}

fn surrounds(corners: &[Vec2], point: Vec2) -> bool {
    let side =
        |index: usize| (corners[(index + 1) % corners.len()] - corners[index]).perp_dot(point - corners[index]) > 0.0;
    (1..corners.len()).all(|index| side(index) == side(0))
}

/// To this many digits after the point, or before it if negative.
pub fn rounded(number: f64, digits: i32) -> f64 {
    let power = 10f64.powi(digits.abs());
    if digits < 0 { (number / power).round() * power } else { (number * power).round() / power }
}

fn rotation(degrees: DVec3) -> DMat3 {
    let [x, y, z] = degrees.to_array().map(f64::to_radians);
    DMat3::from_euler(EulerRot::XYZEx, x, y, z)
}

/// Of the sets of angles that give a rotation, the one nearest to the old.
fn nearest_angles(turned: DMat3, old: DVec3) -> DVec3 {
    let mut first = DVec3::from(turned.to_euler(EulerRot::XYZEx)).map(f64::to_degrees);
    if (first.y.abs() - 90.0).abs() < 1e-3 {
        // Here X and Z turn about the same line, so X stays and Z takes the rest.
        let rest = turned * rotation(DVec3::new(old.x, first.y, 0.0)).transpose();
        first = DVec3::new(old.x, first.y, rest.x_axis.y.atan2(rest.x_axis.x).to_degrees());
    }
    let second = DVec3::new(first.x + 180.0, 180.0 - first.y, first.z + 180.0);
    let [first, second] = [first, second].map(|angles| angles + ((old - angles) / 360.0).round() * 360.0);
    let nearest = if first.distance(old) <= second.distance(old) { first } else { second };
    nearest.map(|angle| rounded(angle, 2))
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;
    use crate::model::Camera;

    fn gizmo(eye: Vec3, space: Affine3, quantity: Quantity) -> Gizmo {
        let lens = Lens { camera: Camera { position: eye, ..Camera::default() }, size: [800, 600] };
        Gizmo { lens, pixels_per_point: 1.0, space, quantity }
    }

    fn drag(gizmo: &Gizmo, points: [Vec3; 2], snaps: bool) -> (Handle, String) {
        let pointer = points.map(|point| gizmo.lens.project(point).unwrap());
        let handle = gizmo.handle_at(pointer[0]).unwrap();
        (handle, gizmo.dragged(handle, pointer, snaps).unwrap().to_string())
    }

    #[test]
    fn what_is_moved_stays_under_the_pointer_in_its_parents_space() {
        let parent =
            Affine3::from_scale_rotation_translation(Vec3::splat(2.0), Quat::from_rotation_y(TAU / 4.0), Vec3::ZERO);
        let gizmo = gizmo(Vec3::new(3.0, 2.0, 4.0), parent, Quantity::Position(DVec3::new(0.0, 0.123456, 0.0)));
        let along = Vec3::NEG_Z * 0.7;
        let flat = Vec3::new(0.33, 0.0, -0.33);
        assert_eq!(
            drag(&gizmo, [along, along + Vec3::NEG_Z * 0.5], false),
            (Handle::Axis(0), "[0.25, 0.123456, 0]".into())
        );
        assert_eq!(
            drag(&gizmo, [flat, flat + Vec3::new(0.44, 0.0, 1.0)], true),
            (Handle::Plane(1), "[-0.5, 0.123456, 0.2]".into())
        );
        assert_eq!(gizmo.handle_at(Vec2::new(20.0, 20.0)), None);
    }

    #[test]
    fn a_ring_turns_the_way_it_is_dragged_from_either_side() {
        for eye in [Vec3::Z * 4.0, Vec3::NEG_Z * 4.0] {
            let turned = |quantity| {
                let gizmo = gizmo(eye, Affine3::IDENTITY, quantity);
                let on_ring = |degrees: f32| Vec2::from_angle(degrees.to_radians()).extend(0.0) * gizmo.world_length();
                drag(&gizmo, [on_ring(45.0), on_ring(133.0)], true)
            };
            assert_eq!(
                turned(Quantity::Rotation(DVec3::new(10.0, 20.0, 170.0))),
                (Handle::Axis(2), "[10, 20, 260]".into())
            );
            assert_eq!(turned(Quantity::Direction(DVec3::X * 2.0)).1, "[0, 1, 0]");
        }
    }

    #[test]
    fn angles_give_their_rotation_and_pass_through_a_quarter_turn() {
        for degrees in [85.0, 90.0, 135.0, -90.0, 200.0] {
            let old = DVec3::new(30.0, degrees - 20.0, 0.0);
            let new = DVec3::new(30.0, degrees, 0.0);
            assert_eq!(nearest_angles(rotation(new), old), new);
        }
        assert!((rotation(DVec3::new(90.0, 0.0, 90.0)) * DVec3::Y).abs_diff_eq(DVec3::Z, 1e-9), "X comes first");
    }

    #[test]
    fn scale_is_along_one_axis_or_even() {
        let gizmo = gizmo(Vec3::Z * 4.0, Affine3::IDENTITY, Quantity::Scale(DVec3::splat(0.002)));
        assert_eq!(
            drag(&gizmo, [Vec3::Y * 0.5, Vec3::Y * 0.75], false),
            (Handle::Axis(1), "[0.002, 0.003, 0.002]".into())
        );
        assert_eq!(drag(&gizmo, [Vec3::ZERO, Vec3::X * gizmo.world_length()], false), (Handle::Centre, "0.004".into()));
    }
}
