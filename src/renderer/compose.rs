//! Flattens a stack of layers into one picture on the CPU.

use super::Renderer;
use crate::Error;
use crate::frame::layer::{Content, Rect, Stack};
use crate::model::Picture;

/// Pixels are tested this many at a time, since most runs of an interface are all clear or all solid.
const RUN: usize = 16;

impl Renderer {
    /// Draws a stack again in the way that it was last shown, and so with the buffers that it had then.
    pub(crate) fn capture(&mut self, stack: &Stack<'_>, picture: &mut Picture) -> Result<(), Error> {
        let is_captured = self.accelerator.as_mut().map_or(Ok(false), |gpu| gpu.capture(stack, picture))?;
        if is_captured { Ok(()) } else { self.draw_stack(stack, picture) }
    }

    /// Draws each frame with this renderer's back end. The picture takes the stack's size.
    pub(crate) fn draw_stack(&mut self, stack: &Stack<'_>, picture: &mut Picture) -> Result<(), Error> {
        let base = stack.base();
        if let Some(frame) = base {
            self.draw(frame, picture)?;
        } else {
            picture.resize(stack.size[0], stack.size[1]);
            picture.pixels_mut().fill(stack.background);
        }
        for (_, layer) in stack.layers().skip(base.iter().len()) {
            match layer.content {
                Content::Picture(source, _) => lay(source, layer.area, picture),
                Content::Frame(frame) => {
                    let mut source = std::mem::take(&mut self.layer);
                    self.draw(frame, &mut source)?;
                    lay(&source, layer.area, picture);
                    self.layer = source;
                }
            }
        }
        Ok(())
    }
}

/// Stretches the source over an area, each pixel taking the one under its centre.
fn lay(source: &Picture, area: Rect, render_target: &mut Picture) {
    let Some(shown) = area.within(render_target.size()).filter(|_| !source.pixels().is_empty()) else { return };
    let under = |place: i32, start: i32, [length, own]: [u32; 2]| {
        ((2 * u64::from(place.abs_diff(start)) + 1) * u64::from(own) / (2 * u64::from(length))) as usize
    };
    let column = |x| under(x, area.x, [area.width, source.width()]);
    let columns =
        (area.width != source.width()).then(|| Vec::from_iter((shown.x..).take(shown.width as _).map(column)));
    let mut stretched = Vec::new();
    let pitch = render_target.width() as usize;
    let rows = render_target.words_mut().chunks_exact_mut(pitch).skip(shown.y as usize).take(shown.height as usize);
    let words: &[u32] = bytemuck::cast_slice(source.pixels());
    for (y, row) in (shown.y..).zip(rows) {
        let own = &words[under(y, area.y, [area.height, source.height()]) * source.width() as usize..];
        let own = columns.as_ref().map_or(&own[column(shown.x)..], |columns| {
            stretched.clear();
            stretched.extend(columns.iter().map(|&x| own[x]));
            &stretched
        });
        lay_row(&own[..shown.width as usize], &mut row[shown.x as usize..][..shown.width as usize]);
    }
}

fn lay_row(source: &[u32], render_target: &mut [u32]) {
    let blend = |source: &[u32], render_target: &mut [u32]| {
        source.iter().zip(render_target).for_each(|(&pixel, below)| *below = over(pixel, *below));
    };
    let (runs, rest) = source.as_chunks::<RUN>();
    let (target_runs, target_rest) = render_target.as_chunks_mut::<RUN>();
    for (run, below) in runs.iter().zip(target_runs) {
        let (all, any) = run.iter().fold((u32::MAX, 0), |(all, any), pixel| (all & pixel, any | pixel));
        if all >> 24 == 255 {
            *below = *run;
        } else if any >> 24 != 0 {
            blend(run, below);
        }
    }
    blend(rest, target_rest);
}

/// Both have straight alpha.
#[inline]
fn over(pixel: u32, below: u32) -> u32 {
    let pixel = pixel.to_le_bytes().map(u32::from);
    let below = below.to_le_bytes().map(u32::from);
    let [red, green, blue, alpha] = crate::model::format::over(pixel, below);
    red | green << 8 | blue << 16 | alpha << 24
}
