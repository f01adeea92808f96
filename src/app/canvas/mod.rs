//! What an app draws on.

mod flat;
mod object;
mod overlays;
mod strokes;
mod view;
mod viewports;

pub use flat::{Sprite, Text};
pub use object::Object;
pub(super) use overlays::OverlayCache;
pub use strokes::Pen;
pub use view::View;
use viewports::Viewport;
pub(super) use viewports::Viewports;

use super::Rect;
use super::assets::Assets;
use crate::model::Camera;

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
}

impl Canvas<'_> {
    /// The part of the window that it covers. Its own 2D content counts from that part's top left.
    pub fn area(&self) -> Rect {
        self.viewport.area
    }

    /// The camera that it is seen with.
    pub fn camera(&self) -> Camera {
        self.viewport.camera.relative_to(-self.viewport.frame.origin())
    }
}
