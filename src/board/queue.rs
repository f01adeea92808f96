//! Puts the pieces that reach a strip in order, with a list of fixed length.
//!
//! If all the pieces of a pass fit, they are listed once. Otherwise a strip takes them in rounds, each of which looks
//! at them all and keeps the first few that are not drawn yet. The order is the same either way.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::Vec3;

use super::fixed::is_fixed;
use super::piece::Piece;
use super::pipeline::{Pipeline, has_holes};
use super::worker::Job;
use crate::model::{Alpha, Bounds};
use crate::soft::Error;
use crate::soft::bin::grid::Rect;
use crate::soft::geometry::project::{Footprint, Projector, SUBPIXELS, eye_for_backs};
use crate::soft::geometry::shape::first_pixel;
use crate::soft::pass::grouping;

/// One meshlet of one instance. Fields compare from the top down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    /// For a solid piece: whether a program must find its holes, and then how far its middle is. It is 0 for a blended one.
    rank: u32,
    pub draw: u32,
    /// Counts the meshlets of each of the draw's instances in turn.
    pub piece: u32,
    /// Left, top, right and bottom.
    sides: [u16; 4],
    nearest: i32,
}

impl Entry {
    pub fn footprint(&self) -> Footprint {
        let [left, top, right, bottom] = self.sides;
        let rect = Rect { left: left.into(), top: top.into(), right: right.into(), bottom: bottom.into() };
        Footprint { rect, nearest: self.nearest }
    }

    #[inline]
    fn reaches(&self, strip: Rect) -> bool {
        i32::from(self.sides[1]) < strip.bottom && i32::from(self.sides[3]) > strip.top
    }
}

type Visit<'a> = &'a mut dyn FnMut(&mut Pipeline, &Entry) -> Result<(), Error>;

pub(super) struct Queue {
    /// It never grows.
    entries: Vec<Entry>,
    /// Whether it holds the whole pass; `None` until that has been tried.
    is_whole: Option<bool>,
}

impl Queue {
    pub fn new(length: usize) -> Self {
        Self { entries: Vec::with_capacity(length), is_whole: None }
    }

    pub fn forget(&mut self) {
        self.is_whole = None;
    }

    /// Visits the pieces of some draws that reach a strip.
    pub fn drain(
        &mut self,
        pipeline: &mut Pipeline,
        job: &Job<'_>,
        draws: Range<usize>,
        strip: Rect,
        visit: Visit<'_>,
    ) -> Result<(), Error> {
        if self.is_whole.is_none() {
            self.is_whole = Some(self.list_whole(pipeline, job)?);
        }
        if self.is_whole == Some(true) {
            let first_of = |draw: usize| self.entries.partition_point(|entry| (entry.draw as usize) < draw);
            let entries = &self.entries[first_of(draws.start)..first_of(draws.end)];
            return entries.iter().filter(|entry| entry.reaches(strip)).try_for_each(|entry| visit(pipeline, entry));
        }
        let mut last = None;
        loop {
            self.list_after(pipeline, job, draws.clone(), strip, last)?;
            self.entries.iter().try_for_each(|entry| visit(pipeline, entry))?;
            if self.entries.len() < self.entries.capacity() {
                return Ok(());
            }
            last = self.entries.last().copied();
        }
    }

    /// Says whether they all fitted.
    fn list_whole(&mut self, pipeline: &mut Pipeline, job: &Job<'_>) -> Result<bool, Error> {
        let entries = &mut self.entries;
        let mut fits = true;
        entries.clear();
        for run in job.runs() {
            let first = entries.len();
            find(pipeline, job, run.draws, job.whole, &mut |entry| {
                fits &= entries.len() < entries.capacity();
                entries.extend(fits.then_some(entry));
            })?;
            entries[first..].sort_unstable();
        }
        Ok(fits)
    }

    /// Lists as many as fit of the pieces that come after `last`.
    fn list_after(
        &mut self,
        pipeline: &mut Pipeline,
        job: &Job<'_>,
        draws: Range<usize>,
        strip: Rect,
        last: Option<Entry>,
    ) -> Result<(), Error> {
        self.entries.clear();
        let mut heap = BinaryHeap::from(core::mem::take(&mut self.entries));
        let found = find(pipeline, job, draws, strip, &mut |entry| {
            if !entry.reaches(strip) || Some(entry) <= last {
                return;
            }
            if heap.len() < heap.capacity() {
                heap.push(entry);
            } else if let Some(mut latest) = heap.peek_mut().filter(|latest| entry < **latest) {
                *latest = entry;
            }
        });
        self.entries = heap.into_sorted_vec();
        found
    }
}

/// Gives each piece that may show in the pass. It may leave out those that cannot show in `area`.
fn find(
    pipeline: &mut Pipeline,
    job: &Job<'_>,
    draws: Range<usize>,
    area: Rect,
    take: &mut dyn FnMut(Entry),
) -> Result<(), Error> {
    for index in draws {
        let (draw, Some(view)) = (&job.frame.draws[index], job.pass.view_of(job.frame, index)) else { continue };
        let surface = &draw.surface;
        let meshlets = &draw.mesh.compact(grouping(draw)).meshlets;
        let is_displaced = surface.shader.programs.displace.is_some();
        let is_blended = surface.material.alpha == Alpha::Blend && !job.is_shadow();
        let is_large = meshlets.len() > 1;
        for (copy, instance) in draw.instances.clone().enumerate() {
            let transform = &job.frame.transforms[instance as usize];
            let projector = dispatch!(job.level, simd => Projector::new(simd, view, transform));
            // `max_displacement` may be wrong, which must not make the picture depend on the strips.
            let area = if is_displaced { job.whole } else { area };
            let bounds = draw.bounds.as_ref().filter(|_| is_large || is_displaced);
            if bounds.is_some_and(|bounds| footprint(job.level, &projector, bounds, area).is_none()) {
                continue;
            }
            let eye = if is_large && !is_displaced { eye_for_backs(draw, view, transform) } else { None };
            for (piece, meshlet) in (copy * meshlets.len()..).zip(meshlets.iter()) {
                let bounds = match is_displaced {
                    true => pipeline.displace(job, &Piece::new(job.frame, index, piece))?,
                    false if eye.is_some_and(|eye| meshlet.hull.faces_away(eye)) => continue,
                    false => meshlet.hull.bounds,
                };
                let found = footprint(job.level, &projector, &bounds, job.whole).filter(|_| !bounds.is_empty());
                let Some(Footprint { rect, nearest }) = found else { continue };
                let rank = if is_blended {
                    0
                } else {
                    // By its nearest corner, a wide wall would come before all that stands in front of it.
                    let middle =
                        projector.project_inside(bounds.centre()).map_or(nearest, |(_, depth, _)| depth as i32);
                    u32::from(has_holes(surface) && !is_fixed(surface)) << 31 | (i32::MAX - middle) as u32
                };
                let sides = [rect.left as u16, rect.top as u16, rect.right as u16, rect.bottom as u16];
                take(Entry { rank, draw: index as u32, piece: piece as u32, sides, nearest });
            }
        }
    }
    Ok(())
}

#[inline(never)]
fn footprint(level: Level, projector: &Projector, bounds: &Bounds, area: Rect) -> Option<Footprint> {
    match inside_footprint(projector, bounds) {
        Some(Footprint { rect, nearest }) => {
            Some(Footprint { rect: rect.intersection(area), nearest }).filter(|own| !own.rect.is_empty())
        }
        None => dispatch!(level, simd => projector.footprint(simd, bounds, area)),
    }
}

/// A corner at a time; `None` if one is near any limit.
#[inline(never)]
fn inside_footprint(projector: &Projector, &Bounds { min, max }: &Bounds) -> Option<Footprint> {
    let mut least = [i32::MAX; 2];
    let mut most = [i32::MIN; 2];
    let mut nearest = 0;
    for x in [min.x, max.x] {
        for y in [min.y, max.y] {
            for z in [min.z, max.z] {
                let ([x, y], depth, _) = projector.project_inside(Vec3::new(x, y, z))?;
                least = [least[0].min(x), least[1].min(y)];
                most = [most[0].max(x), most[1].max(y)];
                nearest = nearest.max(depth as i32);
            }
        }
    }
    // This covers the rounding of the corners.
    const PADDING: i32 = SUBPIXELS / 4;
    let [left, top] = least.map(|at| first_pixel(at - PADDING));
    let [right, bottom] = most.map(|at| first_pixel(at + PADDING));
    Some(Footprint { rect: Rect { left, top, right, bottom }, nearest })
}
