//! The one order of 2D and 3D content.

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
    is_post: bool,
    layer: i32,
    kind: StepKind,
    /// The bits of a squared distance, which order as the distance does.
    far_to_near: Reverse<u32>,
    // Last, so that ties resolve the same way on both back ends.
    added: (u32, u32),
}

#[inline]
fn kind_of(draw: &Draw) -> StepKind {
    match (draw.role, draw.surface.material.alpha) {
        (Role::Object, Alpha::Blend) => StepKind::Blended,
        (Role::Object, _) => StepKind::Solid,
        _ => StepKind::Overlay,
    }
}

pub(super) fn sort(frame: &mut Frame, eye: Vec3) {
    let Frame { draws, transforms, steps, .. } = frame;
    for index in 0..draws.len() {
        if kind_of(&draws[index]) == StepKind::Blended {
            let Range { start, end } = draws[index].instances;
            draws[index].instances.end = start + 1;
            for instance in start + 1..end {
                let mut copy = draws[index].clone();
                copy.instances = instance..instance + 1;
                draws.push(copy);
            }
        }
    }
    draws.sort_unstable_by_key(|draw| {
        let (kind, is_post) = (kind_of(draw), draw.role == Role::Post);
        let distance = match kind {
            StepKind::Blended => transforms[draw.instances.start as usize].translation.distance_squared(eye),
            _ => 0.0,
        };
        let layer = if is_post { 0 } else { draw.layer };
        let added = (draw.instances.start, draw.number);
        DrawKey { is_post, layer, kind, far_to_near: Reverse(distance.to_bits()), added }
    });

    let first_post = draws.partition_point(|draw| draw.role != Role::Post);
    frame.post = first_post..draws.len();
    let (mut start, mut has_depth, mut is_covered) = (0, false, false);
    for run in draws[..first_post].chunk_by(|a, b| (a.layer, kind_of(a)) == (b.layer, kind_of(b))) {
        let kind = kind_of(&run[0]);
        let is_overlay = kind == StepKind::Overlay;
        steps.push(Step { kind, draws: start..start + run.len(), clears_depth: !is_overlay && is_covered });
        start += run.len();
        has_depth |= !is_overlay;
        is_covered = is_overlay && has_depth;
    }
}
