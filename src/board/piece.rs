//! What a board culls, sorts and projects as a unit.

use glam::{Affine3, Vec3};

use crate::frame::{Draw, Frame};
use crate::model::Vertex;
use crate::model::compact::Indices;
use crate::model::meshlet::Corners;
use crate::soft::pass::grouping;

/// One meshlet of one instance.
pub(super) struct Piece<'a> {
    pub draw: &'a Draw,
    pub transform: &'a Affine3,
    /// The mesh's.
    vertices: &'a [Vertex],
    /// Of its own vertices among those, and of the ones that are projected.
    numbers: Numbers<'a>,
    point_numbers: Numbers<'a>,
    /// Each triangle's corners among the first of these, and among the second.
    pub vertex_corners: &'a [Corners],
    pub point_corners: &'a [Corners],
}

/// One of the two lists is empty.
#[derive(Clone, Copy)]
struct Numbers<'a> {
    short: &'a [u16],
    long: &'a [u32],
}

impl Numbers<'_> {
    #[inline(always)]
    fn get(self, index: usize) -> u32 {
        self.short.get(index).map_or_else(|| self.long[index], |&number| number.into())
    }

    fn len(self) -> usize {
        self.short.len() + self.long.len()
    }
}

impl<'a> Piece<'a> {
    pub fn new(frame: &'a Frame, draw: usize, piece: usize) -> Self {
        let draw = &frame.draws[draw];
        let compact = draw.mesh.compact(grouping(draw));
        let copy = piece / compact.meshlets.len();
        let meshlet = &compact.meshlets[piece % compact.meshlets.len()];
        let numbers = |range| match &compact.indices {
            Indices::Short(all) => Numbers { short: &all[range], long: &[] },
            Indices::Long(all) => Numbers { short: &[], long: &all[range] },
        };
        // Vertices that share a position may be displaced apart.
        let (points, point_corners) = match meshlet.point_count > 0 && draw.surface.shader.programs.displace.is_none() {
            true => (meshlet.points(), &compact.point_corners),
            false => (meshlet.vertices(), &compact.corners),
        };
        Self {
            draw,
            transform: &frame.transforms[draw.instances.start as usize + copy],
            vertices: draw.mesh.vertices(),
            numbers: numbers(meshlet.vertices()),
            point_numbers: numbers(points),
            vertex_corners: &compact.corners[meshlet.triangles()],
            point_corners: &point_corners[meshlet.triangles()],
        }
    }

    pub fn vertex_count(&self) -> usize {
        self.numbers.len()
    }

    /// The number that one of its vertices has in the mesh.
    #[inline(always)]
    pub fn number(&self, vertex: usize) -> u32 {
        self.numbers.get(vertex)
    }

    /// As the mesh has it.
    #[inline(always)]
    pub fn vertex(&self, vertex: usize) -> &'a Vertex {
        &self.vertices[self.number(vertex) as usize]
    }

    pub fn point_count(&self) -> usize {
        self.point_numbers.len()
    }

    /// The position of one of the vertices that are projected.
    #[inline(always)]
    pub fn point(&self, point: usize) -> Vec3 {
        self.vertices[self.point_numbers.get(point) as usize].position
    }

    /// All of those, by a quicker way that needs 16-bit indices.
    #[inline(always)]
    pub fn short_points(&self) -> Option<impl Iterator<Item = Vec3> + Clone> {
        let numbers = self.point_numbers.short;
        let vertices = self.vertices;
        (!numbers.is_empty()).then(|| numbers.iter().map(move |&number| vertices[usize::from(number)].position))
    }
}
