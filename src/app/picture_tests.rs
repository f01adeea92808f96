//! Holds an app's frame to a stored picture, and says why a pixel of it has its colour.

use std::path::Path;
use std::sync::Arc;

use super::Engine;
use crate::frame::Surface;
use crate::testing::stack::{Probed, traced};
use crate::testing::{Inspection, Metric};
use crate::{Error, Result};

impl Engine {
    /// As [`testing::assert_picture`](crate::testing::assert_picture) for the last frame. A failure also names what now
    /// covers the pixels that differ; an object goes by its `id`, if that is not 0.
    ///
    /// # Panics
    ///
    /// If the pictures differ, or none is stored.
    #[track_caller]
    pub fn assert_picture(&mut self, stored: impl AsRef<Path>) {
        if let Err(error) = self.check_picture(stored, Metric::Exact) {
            panic!("{error}");
        }
    }

    /// The same with a metric, and with an error in place of the panic.
    pub fn check_picture(&mut self, stored: impl AsRef<Path>, metric: Metric) -> Result {
        let picture = self.screenshot()?;
        self.probe(|probed| probed.check(&picture, stored.as_ref(), metric))
    }

    /// Draws the last frame again in software, and tells all that happened at one pixel: each triangle's fragment and
    /// lights, and what its hook printed. It compiles the frame's shaders anew, so it is slow. It refuses a canvas
    /// that has a [`buffer`](super::Canvas::buffer).
    ///
    /// ```
    /// # use twinlight::prelude::*;
    /// let mut engine = Engine::new(Config { size: [32, 32], ..Config::default() });
    /// let cube = Object { id: 7, ..Object::new(engine.add_primitive(Primitive::Cube)?) };
    /// engine.step(&mut |engine: &mut Engine| engine.canvas(&View::default()).draw(cube, Affine3::IDENTITY))?;
    /// let found = engine.inspect([16, 16])?;
    /// println!("{found}");
    /// assert_eq!(found.top().unwrap().label, "object 7");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn inspect(&mut self, pixel @ [x, y]: [u32; 2]) -> Result<Inspection> {
        let picture = self.screenshot()?;
        let [width, height] = picture.size();
        let outside = || Error::Argument(format!("pixel {x},{y} is outside the picture, which is {width}x{height}"));
        let color = picture.pixel(x, y).ok_or_else(outside)?;
        if self.viewports.has_live_buffers_at(glam::Vec2::new(x as f32, y as f32)) {
            let cause = "it is on a canvas with a `buffer`, whose earlier steps cannot be drawn again";
            return Err(Error::Argument(format!("cannot inspect pixel {x},{y}: {cause}")));
        }
        self.fetch_textures(|_, _| true)?;
        let mut surfaces = self.viewports.shown_frames().map(|frame| traced(frame)).collect::<Result<Vec<_>>>()?;
        self.swap_surfaces(&mut surfaces);
        let layers = self.probe(|probed| probed.inspect(pixel));
        self.swap_surfaces(&mut surfaces);
        Ok(Inspection { color, layers: layers? })
    }

    /// With one for each draw of each of the last frame's canvases.
    fn swap_surfaces(&mut self, surfaces: &mut [Vec<Arc<Surface>>]) {
        for (frame, surfaces) in self.viewports.shown_frames().zip(surfaces) {
            for (draw, surface) in frame.draws.slice_mut(0..surfaces.len()).iter_mut().zip(surfaces) {
                std::mem::swap(&mut draw.surface, surface);
            }
        }
    }

    fn probe<T: Default>(&mut self, job: impl FnOnce(&Probed<'_, '_>) -> Result<T>) -> Result<T> {
        self.fetch_textures(|_, _| true)?;
        let first_of_interface = self.viewports.len();
        let options = self.config.options;
        let mut found = T::default();
        self.with_stack(|_, stack, _| job(&Probed { stack, first_of_interface, options }).map(|own| found = own))?;
        Ok(found)
    }
}
