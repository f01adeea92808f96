//! The one order of 2D and 3D content.

use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;

use glam::Vec3;

use super::{Draw, Frame, Role};
use crate::model::Alpha;

/// A run of draws that a back end treats alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub kind: StepKind,
    pub draws: Range<usize>,
    /// Whether the depth buffer is emptied first, because 2D content lies between these objects and earlier ones.
    pub clears_depth: bool,
}

impl Step {
    /// For a rasteriser that always tests depth: 2D content ignores it, and objects after that start afresh.
    pub fn needs_empty_depth(&self) -> bool {
        self.clears_depth || self.kind == StepKind::Overlay
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum StepKind {
    /// Opaque and cutout objects of one layer. They test and write depth, so their order only settles ties.
    Solid,
    /// Blended objects of one layer, far to near, one copy to a draw. They test depth and do not write it.
    Blended,
    /// 2D content, seen through the frame's `screen` view. It is blended and ignores depth.
    Overlay,
}

/// Where a draw falls in the frame. Fields compare from the top down.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct DrawKey {
    stage: Stage,
    /// The bits of a squared distance, which order as the distance does.
    far_to_near: Reverse<u32>,
    // Last, so that ties resolve the same way on both back ends.
    added: (u32, u32),
}

/// Whether a draw is a post hook, its layer and its kind. The draws of one stage make one step.
type Stage = (bool, i32, StepKind);

impl StepKind {
    #[inline]
    pub(super) fn of(role: Role, alpha: Alpha) -> Self {
        match (role, alpha) {
            (Role::Object, Alpha::Blend) => Self::Blended,
            (Role::Object, _) => Self::Solid,
            _ => Self::Overlay,
        }
    }
}

#[inline]
pub(super) fn stage_of(draw: &Draw) -> Stage {
    if draw.role == Role::Post { (true, 0, draw.kind) } else { (false, draw.layer, draw.kind) }
}

pub(super) fn sort(frame: &mut Frame, eye: Vec3) {
    let Frame { draws, transforms, steps, .. } = frame;
    draws.finish(|draws| {
        split_blended(draws);
        draws.sort_unstable_by_key(|draw| {
            let distance = match draw.kind {
                StepKind::Blended => transforms[draw.instances.start as usize].translation.distance_squared(eye),
                _ => 0.0,
            };
            let added = (draw.instances.start, draw.number);
            DrawKey { stage: stage_of(draw), far_to_near: Reverse(distance.to_bits()), added }
        });
    });

    let first_post = draws.partition_point(|draw| draw.role != Role::Post);
    frame.post = first_post..draws.len();
    let (mut start, mut has_depth, mut is_covered) = (0, false, false);
    while start < first_post {
        let (stage, kind) = (stage_of(&draws[start]), draws[start].kind);
        let (end, is_overlay) = (draws.partition_point(|draw| stage_of(draw) <= stage), kind == StepKind::Overlay);
        steps.push(Step { kind, draws: start..end, clears_depth: !is_overlay && is_covered });
        start = end;
        has_depth |= !is_overlay;
        is_covered = is_overlay && has_depth;
    }
}

/// Gives each blended copy a draw of its own.
fn split_blended(draws: &mut Vec<Draw>) {
    for index in 0..draws.len() {
        if draws[index].kind == StepKind::Blended {
            let Range { start, end } = draws[index].instances;
            draws[index].instances.end = start + 1;
            for instance in start + 1..end {
                let mut copy = draws[index].clone();
                copy.instances = instance..instance + 1;
                draws.push(copy);
            }
        }
    }
}
