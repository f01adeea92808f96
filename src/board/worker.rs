//! Draws one strip of a pass.

use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::Level;

use super::pipeline::Pipeline;
use super::pixel::channels;
use super::probe::PixelProbe;
use super::queue::Queue;
use super::strip::Strip;
use super::{Needs, Pixel, Plan};
use crate::frame::resources::Inputs;
use crate::frame::{Frame, Load, Pass};
use crate::soft::Error;
use crate::soft::bin::grid::Rect;
use crate::soft::stats::Counts;

/// What all the strips of a pass share.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub frame: &'a Frame,
    pub pass: &'a Pass,
    pub whole: Rect,
    pub level: Level,
    pub inputs: Inputs<'a>,
    pub probe: Option<PixelProbe<'a>>,
}

/// Some draws that are sorted together.
pub(super) struct Run {
    pub draws: Range<usize>,
    clears_depth: bool,
    writes_depth: bool,
}

impl Job<'_> {
    pub fn is_shadow(&self) -> bool {
        self.pass.is_depth_only()
    }

    pub fn runs(&self) -> impl Iterator<Item = Run> {
        let draws = self.is_shadow().then(|| self.pass.draws.clone());
        let phases = self.frame.phases[self.pass.phases.clone()].iter().map(|phase| Run {
            draws: phase.draws.clone(),
            clears_depth: phase.needs_empty_depth(),
            writes_depth: !phase.kind.is_blended(),
        });
        phases.chain(draws.map(|draws| Run { draws, clears_depth: false, writes_depth: true }))
    }
}

/// One core's memory.
pub(super) struct StripWorker {
    depths: Vec<i32>,
    queue: Queue,
    pipeline: Pipeline,
}

impl StripWorker {
    pub fn new(needs: &Needs, plan: Plan) -> Self {
        let depths = alloc::vec![0; plan.rows * needs.size[0] as usize];
        Self { depths, queue: Queue::new(plan.entries), pipeline: Pipeline::new(needs) }
    }

    pub fn begin_pass(&mut self) {
        self.queue.forget();
    }

    pub fn take_counts(&mut self) -> Counts {
        core::mem::take(&mut self.pipeline.counts)
    }

    pub fn draw<P: Pixel>(&mut self, job: &Job<'_>, area: Rect, colors: &mut [P]) -> Result<(), Error> {
        if job.pass.load == Load::Background {
            colors.fill(P::pack(channels(u32::from_le_bytes(job.frame.settings.background))));
        }
        let strip = Strip::new(area, area.width(), &mut self.depths[..colors.len()], colors);
        draw_runs(&mut self.queue, &mut self.pipeline, job, strip)
    }

    pub fn draw_shadow<P: Pixel>(
        &mut self,
        job: &Job<'_>,
        area: Rect,
        depths: &mut [i32],
        pitch: usize,
    ) -> Result<(), Error> {
        draw_runs::<P>(&mut self.queue, &mut self.pipeline, job, Strip::new(area, pitch, depths, &mut []))
    }
}

fn draw_runs<P: Pixel>(
    queue: &mut Queue,
    pipeline: &mut Pipeline,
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
        queue.drain(pipeline, job, run.draws, strip.area, &mut |pipeline, entry| match job.probe {
            Some(probe) => probe.try_out(entry, &mut strip, &mut |strip| pipeline.draw(job, entry, strip)),
            None => pipeline.draw(job, entry, &mut strip),
        })?;
    }
    Ok(())
}
