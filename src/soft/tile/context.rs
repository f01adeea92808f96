//! What all the tiles of a pass share.

use core::cell::RefCell;

use fearless_simd::prelude::*;

use crate::frame::resources::{DrawResources, Inputs, Snapshot};
use crate::frame::{Frame, ImageId, Load, Output, Pass, Stages, Surface};
use crate::sample::Scratch;
use crate::soft::Error;
use crate::soft::bin::Bins;
use crate::soft::bin::grid::Tile;
use crate::soft::bin::piece::TriangleId;
use crate::soft::pass::Tiling;
use crate::soft::raster::slots::Slots;

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub frame: &'a Frame,
    pub pass: &'a Pass,
    pub tiling: &'a Tiling,
    pub bins: &'a Bins,
    pub inputs: Inputs<'a>,
    /// The pass's own, unless light is being accumulated.
    pub output: Output,
    pub merge: OutputMerge,
}

/// Which of a tile's buffers its fragments go to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OutputMerge {
    Bytes,
    /// The accumulation buffer, which is then composited over the bytes.
    BesideBytes,
    /// The accumulation buffer alone.
    Floats,
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub fn resources<S: Simd>(
        &self,
        simd: S,
        surface: &'a Surface,
        scratch: &'a RefCell<Scratch>,
    ) -> DrawResources<'a> {
        DrawResources { frame: self.frame, surface, level: simd.level(), scratch, inputs: self.inputs }
    }

    #[inline(always)]
    pub fn stages<'s>(&self, surface: &'s Surface) -> Result<&'s Stages, Error> {
        surface.shader.stages(self.output).map_err(Error::Hook)
    }

    /// Whether those stages give a fault.
    #[inline(always)]
    pub fn has_faults(&self, surface: &Surface) -> bool {
        surface.shader.programs.color_has_faults && self.output.is_shaded()
    }

    /// A tile's rows in the image of floats that the pass starts from.
    pub fn loaded_rows(&self, tile: Tile) -> impl Iterator<Item = &'a [[f32; 4]]> + use<'a> {
        self.rows_of(if let Load::Copy(source) = self.pass.load { source } else { self.pass.render_target }, tile)
    }

    pub(super) fn rows_of(&self, image: ImageId, tile: Tile) -> impl Iterator<Item = &'a [[f32; 4]]> + use<'a> {
        let texels = match self.inputs.images.map(|(_, images)| &images[image]) {
            Some(Snapshot::Floats(texture)) => texture.texels(),
            _ => &[],
        };
        let rows = texels.chunks_exact(self.pass.view.size[0] as usize).skip(tile.area.top as usize);
        rows.take(tile.area.height()).map(move |row| &row[tile.area.left as usize..tile.area.right as usize])
    }

    /// Of two triangles at one depth, the one with the lower rank shows.
    pub(super) fn rank(&self, slots: &Slots, id: TriangleId) -> (u32, u32, u32) {
        let item = &slots.of(id).item;
        (item.draw, item.instance, self.bins.piece(self.frame, item).numbers[id.triangle()])
    }
}
