//! Cuts one of a frame's passes into wgpu's, which end wherever an attachment must be changed, cleared or read.

use std::ops::Range;

use wgpu::TextureFormat;

use super::formats::{Formats, is_faint};
use super::lists::Lists;
use super::peel::{self, Slice};
use crate::frame::{Accumulation, Draw, Frame, Pass, PhaseKind};

/// So many faint layers may be blended into half floats in turn. More are blended in groups, which are then laid over each other.
const MOST_FAINT_LAYERS: usize = 32;
const MOST_GROUPS: usize = 16;

/// Phases that go into one colour buffer, with no clearing of depth between them.
pub(super) struct Segment {
    pub phases: Range<usize>,
    pub is_light: bool,
    pub clears_depth: bool,
}

/// One drawing of a phase.
pub(super) struct Sweep {
    pub phase: usize,
    /// Keeps only the fragments in it.
    pub slice: Option<Slice>,
    /// Draws only these, of the frame's list.
    pub instances: Option<Range<u32>>,
    /// Whether no more of the phase follows.
    pub is_last: bool,
}

/// What one of wgpu's passes draws.
#[derive(Default)]
pub(super) struct Batch {
    pub sweeps: Vec<Sweep>,
    /// The phase whose layers must be peeled first.
    pub peeled: Option<usize>,
    /// Whether it is a group of faint layers, for a clear buffer of its own.
    pub is_group: bool,
}

impl Sweep {
    pub fn whole(phase: usize) -> Self {
        Self { phase, slice: None, instances: None, is_last: true }
    }
}

pub(super) fn segments(frame: &Frame, pass: &Pass) -> Vec<Segment> {
    let mut segments = Vec::<Segment>::new();
    let mut has_depth = false;
    for (index, phase) in pass.phases.clone().zip(&frame.phases[pass.phases.clone()]) {
        let is_light = pass.accumulation_of(phase) == Accumulation::Light;
        let must_clear = phase.clears_depth && std::mem::take(&mut has_depth);
        match segments.last_mut().filter(|last| last.is_light == is_light && !must_clear) {
            Some(last) => last.phases.end += 1,
            None => segments.push(Segment { phases: index..index + 1, is_light, clears_depth: !has_depth }),
        }
        has_depth |= pass.output.kind_of(phase.kind) == PhaseKind::Solid;
    }
    segments
}

/// `number` is the pass's place among all of the frame's. The first batch is never a group.
pub(super) fn batches(
    frame: &Frame,
    (number, pass): (usize, &Pass),
    formats: Formats,
    lists: &Lists,
    phases: Range<usize>,
) -> Vec<Batch> {
    let mut batches = Vec::new();
    let mut open = Batch::default();
    for index in phases {
        let phase = &frame.phases[index];
        let instances = lists.instances_of(number, index);
        if instances.is_empty() {
            continue;
        }
        let mut sweeps = vec![Sweep::whole(index)];
        if pass.sorts_pixels(phase) {
            sweeps =
                peel::slices(pass, phase).map(|slice| Sweep { slice: Some(slice), ..Sweep::whole(index) }).collect();
            sweeps.iter_mut().rev().skip(1).for_each(|sweep| sweep.is_last = false);
            if open.sweeps.iter().any(|sweep| sweep.slice.is_some()) {
                batches.push(std::mem::take(&mut open));
            }
            open.peeled = Some(index);
        }
        let is_in_halves =
            formats.mode(pass, Some(phase), &frame.draws[phase.draws.start]).format == Some(TextureFormat::Rgba16Float);
        let may_lose = is_in_halves && phase.kind.is_blended() && pass.output.is_shaded();
        if may_lose && let count @ 2.. = group_count(&frame.draws[phase.draws.clone()]) {
            batches.push(std::mem::take(&mut open));
            batches.extend(groups(sweeps.remove(0), instances, count));
        }
        open.sweeps.append(&mut sweeps);
    }
    if batches.is_empty() || !open.sweeps.is_empty() {
        batches.push(open);
    }
    batches
}

fn groups(whole: Sweep, instances: Range<u32>, count: usize) -> impl Iterator<Item = Batch> {
    let size = instances.len().div_ceil(count);
    instances.clone().step_by(size).map(move |first| {
        let own = first..instances.end.min(first + size as u32);
        let is_last = whole.is_last && own.end == instances.end;
        Batch { sweeps: vec![Sweep { instances: Some(own), is_last, ..whole }], peeled: None, is_group: true }
    })
}

fn group_count(draws: &[Draw]) -> usize {
    draws.iter().filter(|draw| is_faint(draw)).count().div_ceil(MOST_FAINT_LAYERS).min(MOST_GROUPS)
}
