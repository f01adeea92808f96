//! What an app draws on.

mod begin;
mod billboards;
mod effects;
mod flat;
mod object;
mod outlines;
mod overlays;
mod posts;
mod read_back;
mod strokes;
mod textures;
mod view;
mod viewports;

pub use billboards::Billboard;
pub use flat::{Sprite, Text};
pub use object::Object;
pub(super) use overlays::OverlayCache;
pub use posts::Post;
pub use strokes::Pen;
pub(super) use textures::DrawnTextures;
pub use view::View;
use viewports::Viewport;
pub(super) use viewports::Viewports;

use glam::{Vec2, Vec3};

use super::assets::Assets;
use super::{Input, Ray, Rect};
pub use crate::frame::ClipPlane;
use crate::frame::Style;
pub use crate::headless::Calibration;
use crate::model::Camera;
pub use crate::model::Fog;
pub use crate::{Outputs, Shot};

/// One picture under way, with its camera and lights. [`Engine::canvas`](super::Engine::canvas) starts one.
///
/// Whatever the order of the calls, layers draw from the lowest to the highest. Within a layer come solid objects, then
/// blended ones, lines and points from far to near, and then 2D content in the order of adding.
///
/// ```
/// use twinlight::prelude::*;
///
/// let mut engine = Engine::new(Config { size: [96, 64], ..Config::default() });
/// let cube = engine.add_primitive(Primitive::Cube)?;
/// engine.step(&mut |engine: &mut Engine| {
///     let mut canvas = engine.canvas(&View::default());
///     canvas.draw_many(cube, [-1.5, 0.0, 1.5].map(|x| Affine3::from_translation(Vec3::X * x)))?;
///     canvas.line(Vec3::ZERO, Vec3::Y, &Pen::default())?;
///     canvas.text("three cubes", &Text::default())
/// })?;
/// assert_eq!(engine.pick(vec2(48.0, 32.0)).map(|hit| hit.instance), Some(1));
/// # Ok::<(), Error>(())
/// ```
pub struct Canvas<'a> {
    viewport: &'a mut Viewport,
    assets: &'a mut Assets,
    /// Of the assets' libraries, the one for its style.
    library: usize,
    style: Style,
    clock: Clock,
    input: &'a Input,
}

/// What a canvas tells of the engine, which it has borrowed.
#[derive(Clone, Copy)]
struct Clock {
    time: f32,
    delta: f32,
    scale: f32,
}

impl Canvas<'_> {
    /// The part of the window that it covers. Its own 2D content counts from that part's top left.
    pub fn area(&self) -> Rect {
        self.viewport.area
    }

    /// The camera that it is seen with. For a [`View::calibration`] that is a centred one which sees more, so use
    /// [`Canvas::project`] and [`Canvas::ray`] in place of the camera's own.
    pub fn camera(&self) -> Camera {
        self.viewport.camera.relative_to(-self.viewport.frame.origin())
    }

    /// Where a point of the world shows, in pixels from its top left; `None` if that is behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let eye_space = self.viewport.eye_space();
        let seen = eye_space.eye_from_world.transform_point3(point - self.viewport.frame.origin());
        (seen.z < 0.0).then(|| eye_space.place_of(seen))
    }

    /// The ray that is seen at a place, in pixels from its top left. Its direction has unit length.
    pub fn ray(&self, place: Vec2) -> Ray {
        self.camera().ray(self.viewport.uncropped(place), self.viewport.frame.settings.size)
    }

    /// As [`Engine::time`](super::Engine::time).
    pub fn time(&self) -> f32 {
        self.clock.time
    }

    /// As [`Engine::delta`](super::Engine::delta).
    pub fn delta(&self) -> f32 {
        self.clock.delta
    }

    /// As [`Engine::scale`](super::Engine::scale).
    pub fn scale(&self) -> f32 {
        self.clock.scale
    }

    /// As [`Engine::input`](super::Engine::input).
    pub fn input(&self) -> &Input {
        self.input
    }
}
