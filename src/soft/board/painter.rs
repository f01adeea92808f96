//! Draws one strip of a pass.

use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::Level;

use super::brush::Brush;
use super::pixel::channels;
use super::queue::Queue;
use super::spans::Span;
use super::{Needs, Pixel, Plan};
use crate::frame::{Frame, StepKind};
use crate::model::Texture;
use crate::sample::ShadowMaps;
use crate::soft::Error;
use crate::soft::grid::Rect;
use crate::soft::pass::PassKind;
use crate::soft::stats::Counts;

/// What all the strips of a pass share.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub frame: &'a Frame,
    pub pass: PassKind,
    pub whole: Rect,
    pub level: Level,
    pub shadow_maps: Option<&'a ShadowMaps>,
    /// The picture so far, in a post pass.
    pub picture: Option<&'a Texture>,
}

/// Some draws that are sorted together.
pub(super) struct Run {
    pub draws: Range<usize>,
    clears_depth: bool,
    writes_depth: bool,
}

impl Job<'_> {
    pub fn is_shadow(&self) -> bool {
        matches!(self.pass, PassKind::Shadow { .. })
    }

    pub fn runs(&self) -> impl Iterator<Item = Run> {
        let (steps, draws) = match self.pass {
            PassKind::Picture => (&self.frame.steps[..], None),
            PassKind::Shadow { .. } => (&[][..], Some(0..self.frame.draws.len())),
            PassKind::Post { draw } => (&[][..], Some(draw..draw + 1)),
        };
        // 2D content ignores depth, and objects after it start afresh, so it is drawn on an empty depth buffer.
        let steps = steps.iter().map(|step| Run {
            draws: step.draws.clone(),
            clears_depth: step.clears_depth || step.kind == StepKind::Overlay,
            writes_depth: step.kind == StepKind::Solid,
        });
        steps.chain(draws.map(|draws| Run { draws, clears_depth: false, writes_depth: true }))
    }
}

/// Whole rows of a picture or a shadow map. The greater depth is the nearer.
pub(super) struct Strip<'a, P> {
    pub area: Rect,
    pub rows: Rows,
    pub depths: &'a mut [i32],
    /// Empty for a shadow map.
    pub colors: &'a mut [P],
}

/// Where a strip's pixels lie in its buffers.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    top: i32,
    pitch: usize,
}

impl Rows {
    #[inline(always)]
    pub fn index(self, x: i32, y: i32) -> usize {
        (y - self.top) as usize * self.pitch + x as usize
    }

    #[inline(always)]
    pub fn range(self, span: &Span) -> Range<usize> {
        let first = self.index(span.x, span.y);
        first..first + span.length
    }
}

impl<'a, P> Strip<'a, P> {
    pub fn new(area: Rect, pitch: usize, depths: &'a mut [i32], colors: &'a mut [P]) -> Self {
        Self { area, rows: Rows { top: area.top, pitch }, depths, colors }
    }

    /// A span from the first pixel on at which a depth is nearer than what is stored.
    #[inline(always)]
    pub fn first_shown(&self, span @ Span { x, y, length }: Span, depth: i32) -> Option<Span> {
        let (first, mut hidden) = (self.rows.index(x, y), 0);
        if depth > *self.depths.get(first)? {
            return Some(span);
        }
        loop {
            hidden += 1;
            if hidden == length {
                return None;
            }
            if depth > *self.depths.get(first + hidden)? {
                return Some(Span { x: x + hidden as i32, y, length: length - hidden });
            }
        }
    }

    fn clear_depths(&mut self) {
        // A board's `memset` writes a word at a time.
        let (zero, (whole, rest)) = (core::hint::black_box(0), self.depths.as_chunks_mut::<16>());
        whole.iter_mut().for_each(|words| *words = [zero; 16]);
        rest.fill(0);
    }

    /// A rectangle within it, less the rows at its top and its bottom that are all nearer than some depth.
    pub fn uncovered(&self, rect: Rect, depth: i32) -> Option<Rect> {
        let shows = |&y: &i32| {
            self.depths[self.rows.index(rect.left, y)..][..rect.width()].iter().any(|&stored| stored <= depth)
        };
        let top = (rect.top..rect.bottom).find(shows)?;
        Some(Rect { top, bottom: (top + 1..rect.bottom).rfind(shows).unwrap_or(top) + 1, ..rect })
    }
}

/// One core's memory.
pub(super) struct Painter {
    depths: Vec<i32>,
    queue: Queue,
    brush: Brush,
}

impl Painter {
    pub fn new(needs: &Needs, plan: Plan) -> Self {
        let depths = alloc::vec![0; plan.rows * needs.size[0] as usize];
        Self { depths, queue: Queue::new(plan.entries), brush: Brush::new(needs) }
    }

    pub fn begin_pass(&mut self) {
        self.queue.forget();
    }

    pub fn take_counts(&mut self) -> Counts {
        core::mem::take(&mut self.brush.counts)
    }

    pub fn draw<P: Pixel>(&mut self, job: &Job<'_>, area: Rect, colors: &mut [P]) -> Result<(), Error> {
        if job.pass == PassKind::Picture {
            colors.fill(P::pack(channels(u32::from_le_bytes(job.frame.settings.background))));
        }
        let strip = Strip::new(area, area.width(), &mut self.depths[..colors.len()], colors);
        draw_runs(&mut self.queue, &mut self.brush, job, strip)
    }

    pub fn draw_shadow<P: Pixel>(
        &mut self,
        job: &Job<'_>,
        area: Rect,
        depths: &mut [i32],
        pitch: usize,
    ) -> Result<(), Error> {
        draw_runs::<P>(&mut self.queue, &mut self.brush, job, Strip::new(area, pitch, depths, &mut []))
    }
}

fn draw_runs<P: Pixel>(
    queue: &mut Queue,
    brush: &mut Brush,
    job: &Job<'_>,
    mut strip: Strip<'_, P>,
) -> Result<(), Error> {
    strip.clear_depths();
    let mut has_depth = false;
    for run in job.runs() {
        if run.clears_depth && core::mem::take(&mut has_depth) {
            strip.clear_depths();
        }
        has_depth |= run.writes_depth;
        queue.drain(brush, job, run.draws, strip.area, &mut |brush, entry| brush.draw(job, entry, &mut strip))?;
    }
    Ok(())
}
