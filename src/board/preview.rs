//! Draws a board's frame on the desktop, with the board's own code.

use alloc::vec::Vec;

use fearless_simd::Level;

use super::{Needs, Pixel, PixelProbe, Strips, Work, to_word};
use crate::frame::Frame;
use crate::model::{Picture, PixelFormat};
use crate::soft::Error;
use crate::soft::stats::Counts;
use crate::soft::workers::Workers;

/// Keeps its memory while the frames' needs stay the same.
#[derive(Default)]
pub(crate) struct Preview {
    strips: Option<(Needs, Strips)>,
    framebuffer: Vec<u32>,
}

impl Preview {
    /// The picture has the frame's size. `rows` is the height of a strip.
    pub fn draw(
        &mut self,
        frame: &Frame,
        picture: &mut Picture,
        workers: &mut Workers,
        level: Level,
        rows: Option<u32>,
        probe: Option<PixelProbe<'_>>,
    ) -> Result<Counts, Error> {
        let needs = Needs::of(frame);
        let strips = match self.strips.take() {
            Some((known, strips)) if known == needs => strips,
            _ => Strips::new(&needs, needs.full_plan(workers.count(), rows), level)?,
        };
        let strips = &mut self.strips.insert((needs, strips)).1;
        let words = picture.words_mut();
        self.framebuffer.resize(words.len(), 0);
        match frame.settings.format {
            PixelFormat::Rgb565 => {
                draw::<u16>(strips, frame, bytemuck::cast_slice_mut(&mut self.framebuffer), words, workers, probe)
            }
            _ => draw::<u32>(strips, frame, &mut self.framebuffer, words, workers, probe),
        }?;
        Ok(strips.take_counts())
    }
}

fn draw<P: Pixel>(
    strips: &mut Strips,
    frame: &Frame,
    framebuffer: &mut [P],
    words: &mut [u32],
    workers: &mut Workers,
    probe: Option<PixelProbe<'_>>,
) -> Result<(), Error> {
    strips.draw(
        frame,
        &mut framebuffer[..words.len()],
        &mut |work: Work<'_>| workers.share(work),
        probe,
        &mut |_, pixels| {
            words.iter_mut().zip(pixels).for_each(|(word, pixel)| *word = to_word(*pixel));
        },
    )
}
