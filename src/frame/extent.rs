//! How far a frame's objects reach, for framing them and for fitting planes and shadow maps.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::RefCell;

use fearless_simd::{Level, dispatch};
use glam::{Affine3, Vec3, Vec3Swizzles};

use super::resources::DrawResources;
use super::vertices::VertexBatch;
use super::{Draw, Frame, Role, held, signature};
use crate::lanes::{BATCH, Program};
use crate::model::Bounds;

/// For a tight shadow map, `Displace` runs on every vertex, as long as the frame has no more of them than this.
const MOST_MEASURED_VERTICES: usize = 1 << 15;
/// Otherwise, how many of a displaced mesh's vertices are tried.
const SAMPLED_VERTICES: usize = 64;
/// How many of its copies are tried, if `Displace` can tell them apart.
const SAMPLED_COPIES: usize = 16;
/// What is added on each side for the vertices and copies that were not tried, as a share of half the longest side.
const SAMPLING_MARGIN: f32 = 0.25;

/// A floor may be a box that is this thin for its width. A mesh with more triangles could shadow itself.
const THICKEST_FLOOR: f32 = 0.05;
const BOX_TRIANGLES: usize = 12;

/// The object-space box of each draw, in the order of adding.
#[derive(Default)]
pub(super) struct Extents {
    boxes: Vec<Bounds>,
    /// Whether `Displace` ran on only some vertices of some draw.
    is_sampled: bool,
    /// Made for the first estimate.
    batch: Option<Box<VertexBatch>>,
}

/// Boxes around the objects, in some space.
pub(super) struct Extent {
    pub all: Bounds,
    casters: Bounds,
    /// Leaves out the largest flat object. It is most often a floor, which is too wide for a sharp shadow map and
    /// cannot shadow itself.
    pub without_floor: Bounds,
    /// False if some box is an estimate.
    pub is_certain: bool,
    /// False if a caster may reach outside its box.
    are_casters_exact: bool,
}

impl Extent {
    /// Where shadows may fall, if this is a light's space: where it sees a caster and something else, at any depth.
    pub fn shadowed(&self) -> Bounds {
        let [one, other] = if self.are_casters_exact { [self.casters, self.without_floor] } else { [self.all; 2] };
        let min = one.min.xy().max(other.min.xy());
        let max = one.max.xy().min(other.max.xy());
        Bounds { min: min.extend(f32::NEG_INFINITY), max: max.extend(f32::INFINITY) }
    }
}

impl Extents {
    pub fn clear(&mut self) {
        self.boxes.clear();
        self.is_sampled = false;
    }

    pub fn heap_size(&self) -> usize {
        held(&self.boxes) + self.batch.as_ref().map_or(0, |batch| size_of::<VertexBatch>() + batch.heap_size())
    }

    /// Takes in the draws that were added since the last call.
    pub fn measure(&mut self, frame: &Frame) {
        let draws = &frame.draws[self.boxes.len()..];
        let runs = |draw: &Draw| Some(draw.mesh.vertex_count() * distinct_copies(draw, unbounded_displace(draw)?));
        let is_thorough =
            frame.lighting.shadow_count() > 0 && draws.iter().filter_map(runs).sum::<usize>() <= MOST_MEASURED_VERTICES;
        self.is_sampled |= !is_thorough && draws.iter().any(|draw| runs(draw).is_some());
        let most = if is_thorough { [usize::MAX; 2] } else { [SAMPLED_VERTICES, SAMPLED_COPIES] };
        self.boxes.extend(draws.iter().map(|draw| match unbounded_displace(draw) {
            Some(displace) => estimate(&mut self.batch, frame, draw, displace, most),
            None => draw.bounds.unwrap_or(draw.mesh.bounds()),
        }));
    }

    /// Whether all of a draw lies in its box.
    pub fn is_exact(&self, draw: &Draw) -> bool {
        // The buffers are drawn only after the frame is measured.
        let reads_buffer =
            |displace: &Program| draw.surface.hook.reads.iter().any(|read| displace.looks_up(read.binding));
        unbounded_displace(draw).is_none_or(|displace| !self.is_sampled && !reads_buffer(displace))
    }

    /// Some objects, each with the box around its copies.
    #[cfg(feature = "std")]
    pub fn objects<'a>(
        &'a self,
        frame: &'a Frame,
        space_from_world: &'a Affine3,
        is_wanted: fn(&Draw) -> bool,
    ) -> impl Iterator<Item = (&'a Draw, Bounds)> {
        self.locals(frame, is_wanted).map(|(draw, local)| (draw, copies(frame, draw, *local, space_from_world)))
    }

    fn locals<'a>(
        &'a self,
        frame: &'a Frame,
        is_wanted: fn(&Draw) -> bool,
    ) -> impl Iterator<Item = (&'a Draw, &'a Bounds)> {
        frame.draws.iter().zip(&self.boxes).filter(move |(draw, _)| draw.role == Role::Object && is_wanted(draw))
    }

    pub fn along(&self, frame: &Frame, space_from_world: &Affine3) -> Extent {
        self.of_some(frame, space_from_world, |_| true)
    }

    #[inline]
    pub fn of_some(&self, frame: &Frame, space_from_world: &Affine3, is_wanted: fn(&Draw) -> bool) -> Extent {
        let mut casters = Bounds::EMPTY;
        let mut without_floor = Bounds::EMPTY;
        let mut floor = Bounds::EMPTY;
        let mut is_certain = true;
        let mut are_casters_exact = true;
        for (draw, local) in self.locals(frame, is_wanted) {
            let mut bounds = copies(frame, draw, *local, space_from_world);
            is_certain &= draw.bounds.is_some();
            if draw.cast_shadows {
                casters = casters.union(bounds);
                are_casters_exact &= self.is_exact(draw);
            }
            if is_flat(frame, draw, local)
                && (floor.is_empty() || bounds.half_size().length() > floor.half_size().length())
            {
                core::mem::swap(&mut floor, &mut bounds);
            }
            without_floor = without_floor.union(bounds);
        }
        Extent { all: without_floor.union(floor), casters, without_floor, is_certain, are_casters_exact }
    }
}

fn is_flat(frame: &Frame, draw: &Draw, local: &Bounds) -> bool {
    let is_slab = || {
        let axes = frame.transforms[draw.instances.start as usize].matrix3;
        let sides = local.half_size() * Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let middle = sides.element_sum() - sides.min_element() - sides.max_element();
        sides.min_element() <= middle * THICKEST_FLOOR
    };
    let is_box = (1..=BOX_TRIANGLES).contains(&draw.mesh.triangle_count());
    draw.instances.len() == 1 && (local.half_size().min_element() == 0.0 || is_box && is_slab())
}

/// The box around all copies of a draw.
fn copies(frame: &Frame, draw: &Draw, local: Bounds, space_from_world: &Affine3) -> Bounds {
    let transforms = frame.copies_of(draw);
    // Copies that only stand in different places share one box, so each costs no more than a point.
    let runs = transforms.chunk_by(|a, b| a.matrix3 == b.matrix3).map(|run| {
        let shape = local.transformed(&Affine3::from_mat3(space_from_world.matrix3 * run[0].matrix3));
        let places = Bounds::around(run.iter().map(|copy| space_from_world.transform_point3(copy.translation)));
        Bounds { min: places.min + shape.min, max: places.max + shape.max }
    });
    runs.filter(|bounds| bounds.min.is_finite() && bounds.max.is_finite()).fold(Bounds::EMPTY, Bounds::union)
}

fn unbounded_displace(draw: &Draw) -> Option<&Program> {
    draw.surface.shader.programs.displace.as_ref().filter(|_| draw.bounds.is_none())
}

fn distinct_copies(draw: &Draw, displace: &Program) -> usize {
    let transform = signature::VERTEX..signature::VERTEX + size_of::<Affine3>() / 4;
    if displace.inputs().iter().any(|input| transform.contains(input)) { draw.instances.len() } else { 1 }
}

/// Runs `Displace` on at most so many vertices of so many copies.
#[inline(never)]
fn estimate(
    batch: &mut Option<Box<VertexBatch>>,
    frame: &Frame,
    draw: &Draw,
    displace: &Program,
    most: [usize; 2],
) -> Bounds {
    let batch = batch.get_or_insert_default();
    let vertices = draw.mesh.vertices();
    let copies = distinct_copies(draw, displace);
    let scratch = RefCell::default();
    let resources = DrawResources::new(frame, &draw.surface, Level::baseline(), &scratch);
    let mut bounds = Bounds::EMPTY;
    let mut run = |batch: &mut VertexBatch| {
        let count = batch.len();
        // The back end reports a fault when it meets it itself.
        if let Ok(rows) = dispatch!(resources.level, simd => batch.run(simd, displace, &resources)) {
            let rows = [0, 1, 2].map(|axis| &rows[displace.output_row(axis)].0);
            let moved = (0..count).map(|lane| Vec3::from(rows.map(|row| f32::from_bits(row[lane]))));
            bounds = bounds.union(Bounds::around(moved.filter(|position| position.is_finite())));
        }
    };
    batch.prepare(displace, &resources);
    for copy in spread(copies, most[1]) {
        let instance = draw.numbered_instance(&frame.transforms, draw.instances.start + copy as u32);
        let mut tried = spread(vertices.len(), most[0]);
        while tried.len() > 0 {
            let mut indices = [0; SAMPLED_VERTICES];
            let count = tried.len().min(SAMPLED_VERTICES);
            indices.iter_mut().zip(&mut tried).for_each(|(slot, index)| *slot = index as u32);
            if batch.len() + count > BATCH {
                run(batch);
            }
            batch.push(displace, &draw.mesh, count, |lane| indices[lane], &instance);
        }
    }
    run(batch);
    if bounds.is_empty() {
        return draw.mesh.bounds();
    }
    let size = bounds.half_size().max(draw.mesh.bounds().half_size()).max_element();
    if vertices.len() <= most[0] && copies <= most[1] { bounds } else { bounds.grown(size * SAMPLING_MARGIN) }
}

/// At most `most` indices below `count`, scattered so that they do not line up with a grid's rows.
fn spread(count: usize, most: usize) -> impl ExactSizeIterator<Item = usize> {
    const GOLDEN_RATIO: u32 = 0x9e37_79b9;
    let scattered = move |step: usize| (u64::from((step as u32).wrapping_mul(GOLDEN_RATIO)) * count as u64) >> 32;
    (0..count.min(most)).map(move |step| if count <= most { step } else { scattered(step) as usize })
}
