//! Finds the pieces that show in one pixel, with no help from their shaders.

use super::Pixel;
use super::queue::Entry;
use super::strip::Strip;
use crate::soft::Error;
use crate::soft::bin::grid::Rect;

/// The picture that is drawn meanwhile is spoiled.
#[derive(Clone, Copy)]
pub(crate) struct PixelProbe<'a> {
    pub pixel: [i32; 2],
    /// Takes the draw of each piece that leaves some colour there, and whether it hides what was there.
    pub shows: &'a (dyn Fn(usize, bool) + Sync),
}

impl PixelProbe<'_> {
    /// Draws a piece over black and over white.
    #[cold]
    pub(super) fn try_out<P: Pixel>(
        &self,
        entry: &Entry,
        strip: &mut Strip<'_, P>,
        draw: &mut dyn FnMut(&mut Strip<'_, P>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let [x, y] = self.pixel;
        if strip.area.intersection(Rect { left: x, top: y, right: x + 1, bottom: y + 1 }).is_empty() {
            return Ok(());
        }
        let index = strip.rows.index(x, y);
        let backdrops = [[0, 0, 0, 255], [255; 4]];
        let depth = strip.depths[index];
        let mut colors = backdrops;
        for color in &mut colors {
            strip.depths[index] = depth;
            strip.colors[index] = P::pack(*color);
            draw(strip)?;
            *color = strip.colors[index].unpack();
        }
        if colors != backdrops {
            (self.shows)(entry.draw as usize, colors[0] == colors[1]);
        }
        Ok(())
    }
}
