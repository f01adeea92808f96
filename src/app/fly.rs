//! A camera that flies.

use glam::{Quat, Vec2, Vec3};

use super::orbit::{RADIANS_PER_HEIGHT, allowed_tilt, right_of, up_of};
use super::{Button, Cursor, Engine, Key, Rect};
use crate::model::Camera;

const HURRY: f32 = 4.0;
const DOUBLINGS_PER_NOTCH: f32 = 0.25;

/// Flies a camera: `W`, `A`, `S` and `D` or the arrows move it, `Q` and `E` sink and rise, and Shift hurries. The letters
/// are those of a US keyboard, and keep their places on any other. Dragging looks around, as does any move of the mouse
/// while the cursor is grabbed, and the wheel changes the speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fly {
    /// Where it has got to.
    pub camera: Camera,
    /// World units in a second.
    pub speed: f32,
}

impl Fly {
    /// At a speed that would reach the camera's target in a second.
    pub fn new(camera: Camera) -> Self {
        Self { camera, speed: camera.position.distance(camera.target) }
    }

    /// Follows the input since the last frame. While the camera moves, it asks for more frames.
    pub fn update(&mut self, engine: &Engine) {
        self.update_in(engine, Rect::of_size(engine.size()));
    }

    /// The same for a picture in this area: it follows the drags that began there, the wheel over it, and the keys.
    pub fn update_in(&mut self, engine: &Engine, area: Rect) {
        let input = engine.input();
        let drag = match engine.config().cursor {
            Cursor::Grabbed => input.motion(),
            _ => input.drag_in(Button::Left, area) + input.drag_in(Button::Right, area),
        };
        self.look(drag / area.height.max(1) as f32);
        self.speed *= libm::exp2f(input.scroll_in(area).y * DOUBLINGS_PER_NOTCH);
        let held = |keys: &[Key]| f32::from(keys.iter().any(|&key| input.is_physical_key_down(key)));
        let way = Vec3::new(
            held(&[Key::Char('d'), Key::Right]) - held(&[Key::Char('a'), Key::Left]),
            held(&[Key::Char('e')]) - held(&[Key::Char('q')]),
            held(&[Key::Char('w'), Key::Up]) - held(&[Key::Char('s'), Key::Down]),
        );
        if let Some(way) = way.try_normalize() {
            self.travel(way * engine.delta() * if input.is_key_down(Key::Shift) { HURRY } else { 1.0 });
            engine.request_redraw();
        }
    }

    /// Turns the camera toward a drag, which is in picture heights with y running down.
    pub fn look(&mut self, drag: Vec2) {
        if drag != Vec2::ZERO {
            let camera = &mut self.camera;
            let angles = -drag * RADIANS_PER_HEIGHT / 2.0;
            let tilt = Quat::from_axis_angle(right_of(camera), allowed_tilt(camera, angles.y));
            let turn = Quat::from_axis_angle(up_of(camera), angles.x) * tilt;
            camera.target = camera.position + turn * (camera.target - camera.position);
        }
    }

    /// Moves the camera for this many seconds each to its right, upward and ahead.
    pub fn travel(&mut self, seconds: Vec3) {
        let camera = &mut self.camera;
        let ahead = (camera.target - camera.position).normalize_or(Vec3::NEG_Z);
        let step = (right_of(camera) * seconds.x + up_of(camera) * seconds.y + ahead * seconds.z) * self.speed;
        camera.position += step;
        camera.target += step;
    }
}

impl Default for Fly {
    fn default() -> Self {
        Self::new(Camera::default())
    }
}
