//! Shades a triangle once, where all its pixels must get the same colour: a flat, untextured face in sunlight, say.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::frame::Stages;
use crate::frame::resources::DrawResources;
use crate::frame::signature::{COLOR, FAULT, INSTANCE, PACKED_COLOR};
use crate::frame::vertices::VertexBatch;
use crate::lanes::{BATCH, Machine};
use crate::soft::bin::piece::{Piece, TriangleId};
use crate::soft::output::color::Colors;
use crate::soft::raster::blocks::Block;
use crate::soft::raster::visibility::Patch;
use crate::soft::stats::Counts;

/// Each may bring a new triangle, so this many lanes must be free before some are added.
const PATCHES_AT_ONCE: usize = BATCH / 2;

/// A batch in which each lane is a triangle.
pub(crate) struct Facets {
    vertices: VertexBatch,
    pixels: Machine,
    /// One to spare, as it is written whether a patch's triangle is new or not.
    triangles: [TriangleId; PATCHES_AT_ONCE + 1],
    /// Only the first `patch_count` are real.
    colored_patches: Vec<ColoredPatch>,
    patch_count: usize,
}

/// A patch, and the lane that has its colour.
#[derive(Clone, Copy, Default)]
struct ColoredPatch {
    id: TriangleId,
    block: u16,
    lane: u8,
}

/// What the triangles of one surface are painted with, and on.
pub(crate) struct Job<'a> {
    pub resources: DrawResources<'a>,
    pub stages: &'a Stages,
    pub has_faults: bool,
    pub ids: &'a [Block],
    pub colors: &'a mut Colors,
    pub counts: &'a mut Counts,
}

/// A shader faulted, perhaps on a hidden triangle. Shading each pixel tells whether one shows, and where.
pub(crate) struct Faulted;

impl Default for Facets {
    fn default() -> Self {
        let (vertices, pixels, colored_patches, patch_count) = Default::default();
        Self { vertices, pixels, triangles: [TriangleId::default(); _], colored_patches, patch_count }
    }
}

/// Paints what is visible of some pieces, given their patches.
#[simd]
pub(crate) fn paint<'p, S: Simd>(
    simd: S,
    facets: &mut Facets,
    job: &mut Job<'_>,
    pieces: impl Iterator<Item = (Piece<'p>, &'p [Patch])>,
) -> Result<(), Faulted> {
    facets.prepare(&job.resources, job.stages);
    for (piece, patches) in pieces {
        for patches in patches.chunks(PATCHES_AT_ONCE) {
            if facets.vertices.len() + patches.len() > BATCH {
                flush(simd, facets, job)?;
            }
            facets.add(job.stages, &piece, patches);
        }
    }
    flush(simd, facets, job)
}

impl Facets {
    #[inline(always)]
    fn prepare(&mut self, resources: &DrawResources<'_>, stages: &Stages) {
        self.vertices.prepare(&stages.vertex, resources);
        self.pixels.prepare(&stages.pixel, resources);
        self.patch_count = 0;
    }

    /// Runs both programs on the batch.
    #[inline(always)]
    fn shade<S: Simd>(&mut self, simd: S, resources: &DrawResources<'_>, stages: &Stages) -> Result<(), Faulted> {
        let count = self.vertices.len();
        let varyings = self.vertices.run(simd, &stages.vertex, resources).map_err(|_| Faulted)?;
        for (row, &varying) in self.pixels.rows_mut().iter_mut().zip(&stages.varying_rows) {
            row.0[..count].copy_from_slice(&varyings[varying].0[..count]);
        }
        self.pixels.run(resources.level, &stages.pixel, resources, count).map_err(|_| Faulted)
    }

    /// Gives a lane to each triangle among the patches.
    #[inline(always)]
    fn add(&mut self, stages: &Stages, piece: &Piece<'_>, patches: &[Patch]) {
        if self.colored_patches.len() < self.patch_count + PATCHES_AT_ONCE {
            self.colored_patches.resize(2 * (self.patch_count + PATCHES_AT_ONCE), ColoredPatch::default());
        }
        // No triangle has the default id.
        let first_lane = self.vertices.len();
        let mut count = 0;
        let mut last = TriangleId::default();
        for (colored, &Patch { id, block }) in self.colored_patches[self.patch_count..].iter_mut().zip(patches) {
            self.triangles[count] = id;
            count += usize::from(id != last);
            last = id;
            *colored = ColoredPatch { id, block: block as u16, lane: (first_lane + count - 1) as u8 };
        }
        self.patch_count += patches.len();

        let triangles = &self.triangles[..count];
        let instance = piece.instance();
        let corner = |id: TriangleId| usize::from(piece.vertex_indices[id.triangle()][0]);
        let number = |lane: usize| piece.vertex_numbers[corner(triangles[lane])];
        self.vertices.push(&stages.vertex, &piece.draw.mesh, count, number, &instance);
        let words = bytemuck::cast_ref::<_, [u32; INSTANCE]>(&instance);
        for (row, &flat) in self.pixels.rows_mut()[stages.value_count..].iter_mut().zip(&stages.flats) {
            if let Some(&word) = words.get(flat) {
                row.spread(first_lane..first_lane + count, word);
            } else {
                for (is_front, id) in row.0[first_lane..].iter_mut().zip(triangles) {
                    *is_front = if id.is_back() { 0 } else { !0 };
                }
            }
        }
    }
}

/// The alpha of a piece's front faces and of its back ones, where nothing else makes it vary.
#[simd]
pub(crate) fn even_alphas<S: Simd>(
    simd: S,
    facets: &mut Facets,
    resources: &DrawResources<'_>,
    stages: &Stages,
    piece: &Piece<'_>,
) -> Result<[f32; 2], Faulted> {
    facets.prepare(resources, stages);
    let faces = [0, TriangleId::BACK].map(|face| TriangleId::from_bits(TriangleId::first_of(1).bits() | face));
    facets.add(stages, piece, &faces.map(|id| Patch { id, block: 0 }));
    facets.shade(simd, resources, stages)?;
    let alphas = &facets.pixels.rows()[stages.pixel.output_row(COLOR + 3)].0;
    Ok([f32::from_bits(alphas[0]), f32::from_bits(alphas[1])])
}

/// Shades the batch, paints its patches and empties it.
#[simd]
fn flush<S: Simd>(simd: S, facets: &mut Facets, job: &mut Job<'_>) -> Result<(), Faulted> {
    let Job { resources, stages, .. } = &*job;
    let count = facets.vertices.len();
    facets.shade(simd, resources, stages)?;
    let result = |scalar: usize| &facets.pixels.rows()[stages.pixel.output_row(scalar)].0;
    if job.has_faults && result(FAULT)[..count].iter().any(|&code| code != 0) {
        return Err(Faulted);
    }
    let colors = result(PACKED_COLOR);
    let colored_patches = &facets.colored_patches[..core::mem::take(&mut facets.patch_count)];
    for colored_patches in colored_patches.chunks(32) {
        let blocks = job.colors.blocks_to_paint();
        let ids = &job.ids[..blocks.len()];
        for &ColoredPatch { id, block, lane } in colored_patches {
            let is_own = ids[usize::from(block)].load(simd).simd_eq(id.bits());
            let block = &mut blocks[usize::from(block)];
            let color = fearless_simd::i32x16::splat(simd, colors[usize::from(lane)].cast_signed());
            block.0 = is_own.select(color, block.load(simd)).to_array();
        }
    }
    job.counts.triangles_shaded_whole += count as u64;
    Ok(())
}
