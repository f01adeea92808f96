//! A frame's shadow maps, side by side. They are drawn in software, whichever back end is in use.

use crate::app::FrameStats;
use crate::frame::Frame;
use crate::model::Picture;
use crate::soft::{Rasteriser, Tuning};
use crate::{Error, Options};

const BACKGROUND: [u8; 4] = [22, 25, 32, 255];
/// Pixels around each map.
const MARGIN: u32 = 6;

pub struct ShadowSheet {
    tuning: Tuning,
    rasteriser: Option<Rasteriser>,
    frame: Frame,
}

impl ShadowSheet {
    pub fn new(Options { threads, tile_size, simd, .. }: Options) -> Self {
        Self { tuning: Tuning { threads, tile_size, simd }, rasteriser: None, frame: Frame::default() }
    }

    /// Of the last frame.
    pub fn stats(&self) -> FrameStats {
        let mut all = FrameStats::default();
        let own = self.rasteriser.as_ref().map(|it| *it.stats()).unwrap_or_default();
        all.back_end.stages = own.stages().collect();
        all.back_end.counts = own.counts().collect();
        all
    }

    pub fn draw(
        &mut self,
        build: impl FnOnce(&mut Frame, [u32; 2]),
        size @ [width, height]: [u32; 2],
        sheet: &mut Picture,
    ) -> Result<(), Error> {
        let rasteriser = match &mut self.rasteriser {
            Some(rasteriser) => rasteriser,
            none => none.insert(Rasteriser::new(self.tuning)?),
        };
        build(&mut self.frame, size);
        rasteriser.draw(&self.frame, sheet)?;
        sheet.pixels_mut().fill(BACKGROUND);

        let maps = Vec::from_iter(rasteriser.shadow_pictures());
        let count = maps.len() as u32;
        let cell_for = |columns: u32| (width / columns).min(height / count.div_ceil(columns));
        let Some(columns) = (1..=count).max_by_key(|&columns| cell_for(columns)) else { return Ok(()) };
        let cell = cell_for(columns);
        let side = cell_for(columns).saturating_sub(2 * MARGIN);
        let corner = [(width - columns * cell) / 2, (height - count.div_ceil(columns) * cell) / 2];
        for (number, map) in (0..).zip(&maps) {
            let [left, top] =
                [corner[0] + number % columns * cell + MARGIN, corner[1] + number / columns * cell + MARGIN];
            for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
                let texel = map.pixel(x * map.width() / side, y * map.height() / side);
                sheet.pixels_mut()[((top + y) * width + left + x) as usize] = texel.unwrap_or(BACKGROUND);
            }
        }
        Ok(())
    }
}
