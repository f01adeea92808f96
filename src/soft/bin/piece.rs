//! One meshlet of one instance: the unit that is binned, and drawn in each tile that it reaches.

use glam::Affine3;

use crate::frame::{Draw, Instance, Stages, Varies};
use crate::hints::{prefetch, prefetch_line};
use crate::model::Vertex;
use crate::model::meshlet::{Corners, MAX_TRIANGLES, PositionGroup};
use crate::soft::geometry::project::Footprint;

/// A piece as a bin holds it.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub draw: u32,
    /// Into the frame's transforms.
    pub instance: u32,
    pub meshlet: u32,
    /// For a displaced piece: the binner that holds its moved vertices, and their first group there.
    pub moved: [u32; 2],
    pub footprint: Footprint,
}

/// A meshlet of one instance: what an [`Item`] refers to.
pub(crate) struct Piece<'a> {
    pub draw: &'a Draw,
    pub transform: &'a Affine3,
    /// Each triangle's corners among the vertices and among `positions`, and those of later meshlets.
    pub vertex_indices: &'a [Corners],
    pub point_indices: &'a [Corners],
    /// Each triangle's number in the mesh.
    pub numbers: &'a [u32],
    /// Each vertex's number in the mesh.
    pub vertex_numbers: &'a [u32],
    /// One for each vertex if the piece is displaced, else each distinct one; but points have none.
    pub positions: &'a [PositionGroup],
    /// Empty unless `Displace` bends them.
    pub normals: &'a [PositionGroup],
    pub is_displaced: bool,
    /// Whether each triangle has one normal.
    pub is_faceted: bool,
}

impl Piece<'_> {
    /// Whether all the pixels of each triangle get one colour.
    #[inline(always)]
    pub fn is_even(&self, stages: &Stages) -> bool {
        match stages.varies {
            Varies::Never => true,
            Varies::WithNormal => self.is_faceted,
            Varies::Anyhow => false,
        }
    }

    /// The vertices of a piece of points.
    #[inline(always)]
    pub fn points(&self) -> &[Vertex] {
        &self.draw.mesh.vertices()[self.numbers[0] as usize..][..self.numbers.len()]
    }

    /// Asks for what rasterising reads.
    #[inline(always)]
    pub fn prefetch_shape(&self) {
        prefetch(self.positions);
        prefetch(self.vertex_numbers);
        prefetch(&self.point_indices[..self.numbers.len()]);
    }

    /// Asks for what shading reads.
    #[inline(always)]
    pub fn prefetch_vertices(&self) {
        let vertices = self.draw.mesh.vertices().as_ptr();
        self.vertex_numbers.iter().for_each(|&number| prefetch_line(vertices.wrapping_add(number as usize).addr()));
        prefetch(&self.vertex_indices[..self.numbers.len()]);
    }

    #[inline(always)]
    pub fn instance(&self) -> Instance {
        self.draw.instance(self.transform)
    }
}

/// Names a triangle within a tile: its piece's slot, whether its back is seen, and its place in the piece.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct TriangleId(i32);

impl TriangleId {
    pub const BACK: i32 = MAX_TRIANGLES as i32;
    const SLOT_SHIFT: u32 = Self::BACK.ilog2() + 1;
    pub const SLOT_LIMIT: u32 = 1 << (32 - Self::SLOT_SHIFT);

    pub fn first_of(slot: u32) -> Self {
        Self((slot << Self::SLOT_SHIFT).cast_signed())
    }

    pub fn plus(self, triangles: usize) -> Self {
        Self(self.0 + triangles as i32)
    }

    pub fn from_bits(bits: i32) -> Self {
        Self(bits)
    }

    pub fn bits(self) -> i32 {
        self.0
    }

    pub fn slot(self) -> u32 {
        self.0.cast_unsigned() >> Self::SLOT_SHIFT
    }

    pub fn is_back(self) -> bool {
        self.0 & Self::BACK != 0
    }

    pub fn triangle(self) -> usize {
        (self.0 & (Self::BACK - 1)) as usize
    }
}
