//! Outlines of chosen objects.

use glam::{Affine3, Vec3};

use super::{Canvas, Pen};
use crate::app::checks::{check_stroke, require};
use crate::frame::{self, Frame};
use crate::{Error, Result};

/// In pixels.
const WIDEST: f32 = 64.0;

impl Canvas<'_> {
    /// Draws a line around all the objects so far that have one of these ids. It follows their holes, `Displace` and the
    /// clip planes, and is 2D content, so it shows through other objects. A canvas may have five.
    ///
    /// [`Actor::set_id`](crate::app::Actor::set_id) gives a node an id of its own.
    pub fn outline(&mut self, ids: &[u32], pen: &Pen) -> Result {
        check_stroke(&[], pen)?;
        require(
            "an outline",
            &pen.width,
            &[(pen.width > 0.0 && pen.width <= WIDEST, "a `width` above 0, and 64 at most")],
        )?;
        let number = self.viewport.frame.outline_count();
        if number == Frame::MAX_OUTLINES {
            return Err(Error::Argument(format!("a canvas may have {number} outlines; give one of them several ids")));
        }
        self.viewport.flush_strokes(&mut self.assets.overlays)?;
        let part = self.assets.overlays.outline(number, self.viewport.frame.settings.linear)?;
        let eye_space = self.viewport.eye_space();
        let width = pen.width.max(1.0);
        let frame = self.viewport.open();
        if let Some([least, most]) = frame.add_outline(ids, &eye_space, width) {
            let plain = frame::Object::new(std::slice::from_ref(part));
            let object = frame::Object { tint: pen.color, params: Vec3::X * width, layer: pen.layer, ..plain };
            let stretch = Affine3::from_scale((most - least).extend(1.0));
            frame.add_overlay(&object, Affine3 { translation: least.extend(0.0), ..stretch });
        }
        Ok(())
    }
}
