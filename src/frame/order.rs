//! The one order of 2D and 3D content.

use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;

use glam::Vec3;

#[cfg(feature = "std")]
use super::overlap::{Metric, Unproven};
use super::{Draw, Frame, Role};
use crate::model::Alpha;

/// So many of the nearest blended surfaces at a pixel are put in order. Those behind them go first, as they are drawn.
pub(crate) const SORTED_LAYERS: usize = 8;

/// A run of draws that a back end treats alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Phase {
    pub kind: PhaseKind,
    pub draws: Range<usize>,
    /// Whether the depth buffer is emptied first, because 2D content lies between these objects and earlier ones.
    pub clears_depth: bool,
    pub accumulation: Accumulation,
    /// Above 1 if its draws are blended, and may not be far to near at each pixel. No pixel then has more surfaces than
    /// this, unless it is above [`SORTED_LAYERS`].
    pub layer_count: u8,
}

/// Whether a run of phases goes into an accumulation buffer of floats, which is then composited over the picture's bytes.
/// The buffer starts clear, and its colour is premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Accumulation {
    None,
    /// Blended colour, so that faint layers add up.
    Color,
    /// Unclamped light, solid surfaces' included. It is tone-mapped as it is composited.
    Light,
}

impl Phase {
    /// For a rasteriser that always tests depth: 2D content ignores it, and objects after that start afresh.
    pub fn needs_empty_depth(&self) -> bool {
        self.clears_depth || self.kind.is_flat()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum PhaseKind {
    /// Opaque 2D content, which replaces what it covers: the environment behind a layer, or a hook over an image.
    Fill,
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
    far_to_near: Reverse<u32>,
    // Last, so that ties resolve the same way on both back ends.
    added: (u32, u32),
}

/// The kind of pass that a draw is in, its layer and its kind. No phase has draws of two stages.
type Stage = (u8, i32, PhaseKind);

impl PhaseKind {
    #[inline]
    pub(super) fn of(role: Role, alpha: Alpha) -> Self {
        match (role, alpha) {
            (Role::Object, Alpha::Blend) => Self::Blended,
            (Role::Object, _) => Self::Solid,
            (Role::Overlay, Alpha::Blend) => Self::Overlay,
            #[cfg(feature = "std")]
            (Role::Effect(_), Alpha::Blend) => Self::Overlay,
            #[cfg(feature = "std")]
            (Role::Outlined, _) => Self::Solid,
            _ => Self::Fill,
        }
    }

    #[inline]
    pub fn is_blended(self) -> bool {
        matches!(self, Self::Blended | Self::Overlay)
    }

    /// Whether it is 2D.
    pub fn is_flat(self) -> bool {
        matches!(self, Self::Fill | Self::Overlay)
    }
}

#[inline]
pub(super) fn stage_of(draw: &Draw) -> Stage {
    match draw.role {
        Role::Object | Role::Overlay => (0, draw.layer, draw.kind),
        Role::LightPost => (1, 0, draw.kind),
        Role::Post => (2, 0, draw.kind),
        Role::Buffer(_) => (3, 0, draw.kind),
        #[cfg(feature = "std")]
        Role::Effect(effect) => (4, effect as i32, draw.kind),
        #[cfg(feature = "std")]
        Role::Outlined => (5, draw.layer, draw.kind),
    }
}

pub(super) fn sort(frame: &mut Frame, eye: Vec3) {
    #[cfg(feature = "std")]
    if !frame.settings.format.is_board() {
        return sort_and_prove(frame);
    }
    let Frame { draws, transforms, .. } = frame;
    // The bits of a squared distance order as the distance does.
    let distance = |draw: &Draw| transforms[draw.instances.start as usize].translation.distance_squared(eye).to_bits();
    draws.finish(|draws| sort_draws(draws, distance));
    // A board draws whole objects in turn, and ignores the count of layers.
    list_phases(&frame.draws, |phase| frame.phases.push(phase));
}

/// Splits off the blended draws whose order their bounds prove.
#[cfg(feature = "std")]
fn sort_and_prove(frame: &mut Frame) {
    let Frame { draws, transforms, phases, camera, overlaps, .. } = frame;
    let mut metric = None;
    draws.finish(|draws| {
        let metric = *metric.insert(Metric::choose(camera, draws));
        sort_draws(draws, |draw| metric.key(draw, &transforms[draw.instances.start as usize]));
    });
    list_phases(draws, |phase| {
        let Some(metric) = metric.filter(|_| phase.kind == PhaseKind::Blended) else { return phases.push(phase) };
        let Range { start, end } = phase.draws;
        let Some(Unproven { draws, layer_count }) = overlaps.find(&draws[start..end], transforms, camera, metric)
        else {
            return phases.push(Phase { layer_count: 1, ..phase });
        };
        let unproven = start + draws.start..start + draws.end;
        let parts = [(start..unproven.start, 1), (unproven.clone(), layer_count), (unproven.end..end, 1)];
        phases.extend(parts.into_iter().filter(|(draws, _)| !draws.is_empty()).map(|(draws, layer_count)| Phase {
            clears_depth: phase.clears_depth && draws.start == start,
            draws,
            layer_count,
            ..phase
        }));
    });
}

#[inline]
fn sort_draws(draws: &mut Vec<Draw>, distance: impl Fn(&Draw) -> u32) {
    split_blended(draws);
    draws.sort_unstable_by_key(|draw| {
        let far_to_near = Reverse(if draw.kind == PhaseKind::Blended { distance(draw) } else { 0 });
        DrawKey { stage: stage_of(draw), far_to_near, added: (draw.instances.start, draw.number) }
    });
}

/// One phase for each stage of the scene and each outline, and for each other draw.
#[inline]
fn list_phases(draws: &[Draw], mut add: impl FnMut(Phase)) {
    let mut start = 0;
    let mut has_depth = false;
    let mut is_covered = false;
    while let Some(first @ &Draw { kind, role, .. }) = draws.get(start) {
        let stage = stage_of(first);
        let is_shared = role.is_in_scene() || kind == PhaseKind::Solid;
        let end = if is_shared { draws.partition_point(|draw| stage_of(draw) <= stage) } else { start + 1 };
        let clears_depth = !kind.is_flat() && is_covered;
        let layer_count = if kind == PhaseKind::Blended { u8::MAX } else { 1 };
        add(Phase { kind, draws: start..end, clears_depth, accumulation: Accumulation::None, layer_count });
        start = end;
        has_depth |= kind != PhaseKind::Overlay;
        is_covered = kind.is_flat() && has_depth;
    }
}

/// Gives each blended copy a draw of its own.
fn split_blended(draws: &mut Vec<Draw>) {
    for index in 0..draws.len() {
        if draws[index].kind == PhaseKind::Blended {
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
