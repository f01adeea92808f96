//! Turns, zooms and pans a camera about its target.

use std::f32::consts::PI;

use glam::{Quat, Vec2, Vec3};

use super::{Button, Engine, Key, Rect};
use crate::model::{Camera, Projection};

/// How far a drag over the picture's whole height turns the camera.
pub(super) const RADIANS_PER_HEIGHT: f32 = PI;
/// The camera stays this far from the poles, where the picture would spin.
const LEAST_TILT: f32 = 0.01;
const DOUBLINGS_PER_NOTCH: f32 = 0.2;
const MOST_DOUBLINGS: f32 = 12.0;

/// Orbits a camera about its target: dragging turns, dragging with Shift or another button pans, and the wheel zooms.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Orbit {
    /// The camera before the user has moved it. It may move by itself meanwhile.
    pub base: Camera,
    yaw: f32,
    /// Added to the angle between the camera's up and the way from its target to it.
    tilt: f32,
    /// How many times the distance has doubled.
    doublings: f32,
    shift: Vec3,
}

impl Orbit {
    /// Starts from this camera.
    pub fn new(base: Camera) -> Self {
        Self { base, ..Self::default() }
    }

    /// Follows the input since the last frame, for a picture that fills the window.
    pub fn update(&mut self, engine: &Engine) {
        self.update_in(engine, Rect::of_size(engine.size()));
    }

    /// The same for a picture in this area: it follows the drags that began there, and the wheel over it.
    pub fn update_in(&mut self, engine: &Engine, area: Rect) {
        let input = engine.input();
        let drag = |button| input.drag_in(button, area) / area.height.max(1) as f32;
        let turn = drag(Button::Left);
        let mut pan = drag(Button::Right) + drag(Button::Middle);
        if input.is_key_down(Key::Shift) {
            pan += turn;
        } else if turn != Vec2::ZERO {
            self.turn(turn);
        }
        self.pan(pan);
        self.zoom(input.scroll_in(area).y);
    }

    /// Goes back to the base.
    pub fn reset(&mut self) {
        *self = Self::new(self.base);
    }

    /// The scene follows a drag, which is in picture heights with y running down.
    pub fn turn(&mut self, drag: Vec2) {
        self.yaw = (self.yaw - drag.x * RADIANS_PER_HEIGHT) % (2.0 * PI);
        self.tilt = allowed_tilt(&self.base, self.tilt - drag.y * RADIANS_PER_HEIGHT);
    }

    /// What lies at the target's distance follows such a drag.
    pub fn pan(&mut self, drag: Vec2) {
        let camera = self.camera();
        let offset = camera.position - camera.target;
        let height = match camera.projection {
            Projection::Perspective { fov } => 2.0 * offset.length() * libm::tanf(fov.to_radians() / 2.0),
            Projection::Orthographic { height } => height,
        };
        let right = right_of(&camera);
        self.shift += (offset.cross(right).normalize_or_zero() * drag.y - right * drag.x) * height;
    }

    /// Positive notches of the wheel move in.
    pub fn zoom(&mut self, notches: f32) {
        self.doublings = (self.doublings - notches * DOUBLINGS_PER_NOTCH).clamp(-MOST_DOUBLINGS, MOST_DOUBLINGS);
    }

    /// Where the user has brought the camera.
    pub fn camera(&self) -> Camera {
        let base = &self.base;
        if *self == Self::new(*base) {
            return *base;
        }
        let tilt = Quat::from_axis_angle(right_of(base), allowed_tilt(base, self.tilt));
        let offset = Quat::from_axis_angle(up_of(base), self.yaw) * tilt * (base.position - base.target);
        let target = base.target + self.shift;
        let scale = libm::exp2f(self.doublings);
        let (projection, distance_scale) = match base.projection {
            Projection::Orthographic { height } => (Projection::Orthographic { height: height * scale }, 1.0),
            perspective => (perspective, scale),
        };
        Camera {
            position: target + offset * distance_scale,
            target,
            up: up_of(base),
            projection,
            // Planes that the scene fixed must not cut off what the zoom moves past them.
            near: base.near.map(|near| near * distance_scale.min(1.0)),
            far: base.far.map(|far| far * distance_scale.max(1.0)),
        }
    }
}

pub(super) fn up_of(camera: &Camera) -> Vec3 {
    camera.up.normalize_or(Vec3::Y)
}

pub(super) fn right_of(camera: &Camera) -> Vec3 {
    let back = (camera.position - camera.target).normalize_or(Vec3::Z);
    let rights = [up_of(camera), Vec3::NEG_Z].map(|up| up.cross(back));
    rights.into_iter().find(|right| right.length_squared() > 1e-10).unwrap_or(Vec3::X).normalize()
}

pub(super) fn allowed_tilt(base: &Camera, tilt: f32) -> f32 {
    let own = up_of(base).angle_between((base.position - base.target).normalize_or(Vec3::Z));
    (own + tilt).clamp(LEAST_TILT, PI - LEAST_TILT) - own
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moved(base: Camera, act: impl Fn(&mut Orbit)) -> Camera {
        let mut orbit = Orbit::new(base);
        act(&mut orbit);
        orbit.camera()
    }

    #[test]
    fn the_scene_follows_the_pointer() {
        let base = Camera::default();
        assert_eq!(moved(base, |_| {}), base);
        let turned = moved(base, |orbit| orbit.turn(Vec2::new(0.5, 0.0)));
        assert!(turned.position.abs_diff_eq(Vec3::NEG_X * 3.0, 1e-4), "{turned:?}");
        let raised = moved(base, |orbit| orbit.turn(Vec2::new(0.0, 0.25)));
        assert!(raised.position.abs_diff_eq(Vec3::new(0.0, 1.0, 1.0).normalize() * 3.0, 1e-4), "{raised:?}");
        let flat = Camera { projection: Projection::Orthographic { height: 4.0 }, ..base };
        let panned = moved(flat, |orbit| orbit.pan(Vec2::new(0.5, 0.25)));
        assert!(panned.target.abs_diff_eq(Vec3::new(-2.0, 1.0, 0.0), 1e-4), "{panned:?}");
    }

    #[test]
    fn the_wheel_zooms_either_projection() {
        let base = Camera { far: Some(10.0), ..Camera::default() };
        let out = moved(base, |orbit| orbit.zoom(-5.0));
        assert!(out.position.abs_diff_eq(Vec3::Z * 6.0, 1e-4) && out.far == Some(20.0), "{out:?}");
        let flat = Camera { projection: Projection::Orthographic { height: 4.0 }, ..base };
        assert_eq!(moved(flat, |orbit| orbit.zoom(5.0)).projection, Projection::Orthographic { height: 2.0 });
    }

    #[test]
    fn the_camera_stops_short_of_a_pole_and_can_leave_one() {
        let over = moved(Camera::default(), |orbit| orbit.turn(Vec2::new(0.0, 9.0)));
        assert!(over.position.y > 2.99 && over.position.z > 0.0, "{over:?}");
        let above = Camera { position: Vec3::Y * 3.0, ..Camera::default() };
        let lowered = moved(above, |orbit| orbit.turn(Vec2::new(0.0, -0.5)));
        assert!(lowered.position.abs_diff_eq(Vec3::Z * 3.0, 1e-3), "{lowered:?}");
    }
}
