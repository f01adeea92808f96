//! Runs a surface's own programs: `Displace`, and the shading of all that is not plain.

mod batch;
mod inputs;

use alloc::boxed::Box;
use core::cell::RefCell;

use fearless_simd::dispatch;

use super::piece::Piece;
use super::worker::Job;
use crate::frame::resources::DrawResources;
use crate::frame::vertices::VertexBatch;
use crate::lanes::{BATCH, Machine, Program, Room, Row};
use crate::model::meshlet::{GROUP, MAX_VERTICES, PositionGroup, position_at};
use crate::model::{Bounds, Vertex};
use crate::sample;
use crate::soft::Error;
use crate::soft::geometry::displace::{Displaced, finite_bounds};

/// All the memory that programs need.
pub(super) struct General {
    pub moved: Moved,
    pub shader: Shader,
}

type Groups = [PositionGroup; MAX_VERTICES / GROUP];

/// The piece that was last displaced.
#[derive(Default)]
pub(super) struct Moved {
    pub positions: Groups,
    normals: Groups,
    has_normals: bool,
}

pub(super) struct Shader {
    vertices: VertexBatch,
    pixels: Machine,
    scratch: RefCell<sample::Scratch>,
    fragments: [Fragment; BATCH],
    /// Room for blending.
    below: Row,
}

/// One of the piece's triangles.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Face {
    number: u8,
    is_back: bool,
}

/// A pixel of a triangle.
#[derive(Clone, Copy, Default)]
struct Fragment {
    face: Face,
    x: u16,
    y: u16,
    /// 0 in a hole, and where it is shaded only for its neighbours' derivatives.
    depth: i32,
}

impl Moved {
    #[inline(never)]
    pub fn vertex(&self, own: &Vertex, index: u8) -> Vertex {
        let normal = if self.has_normals { position_at(&self.normals, index) } else { own.normal };
        Vertex { position: position_at(&self.positions, index), normal, uv: own.uv }
    }
}

impl General {
    #[inline(never)]
    pub fn new([vertex, pixel]: [Room; 2]) -> Box<Self> {
        let mut general = Box::write(
            Box::new_uninit(),
            Self {
                moved: Moved::default(),
                shader: Shader {
                    vertices: VertexBatch::default(),
                    pixels: Machine::default(),
                    scratch: RefCell::default(),
                    fragments: [Fragment::default(); BATCH],
                    below: bytemuck::Zeroable::zeroed(),
                },
            },
        );
        general.shader.vertices.make_room(vertex);
        general.shader.pixels.make_room(pixel);
        general
    }

    /// The slot is filled already, unless the frame needs more than was planned for.
    pub fn in_slot(slot: &mut Option<Box<Self>>) -> &mut Self {
        slot.get_or_insert_with(|| Self::new(Default::default()))
    }

    /// Returns the box around the moved vertices.
    pub fn displace(&mut self, job: &Job<'_>, piece: &Piece<'_>) -> Result<Bounds, Error> {
        let Self { moved, shader } = self;
        let programs = &piece.draw.surface.shader.programs;
        let Some(program) = &programs.displace else { return Ok(Bounds::EMPTY) };
        let resources = DrawResources::new(job.frame, &piece.draw.surface, job.level, &shader.scratch);
        load(&mut shader.vertices, program, &resources, piece);
        let batch = &mut shader.vertices;
        let number = |lane| piece.number(lane);
        let displaced = dispatch!(job.level, simd => Displaced::new(simd, batch, &resources, program, number))?;
        moved.positions.iter_mut().zip(displaced.positions()).for_each(|(to, group)| *to = group);
        moved.normals.iter_mut().zip(displaced.normals()).for_each(|(to, group)| *to = group);
        moved.has_normals = programs.displaces_normals;
        Ok(finite_bounds(&mut moved.positions, piece.vertex_count()))
    }
}

/// Puts all of a piece's vertices in the batch.
fn load<'a>(
    batch: &'a mut VertexBatch,
    program: &Program,
    resources: &DrawResources<'_>,
    piece: &Piece<'_>,
) -> &'a mut [Vertex] {
    let mesh = &piece.draw.mesh;
    let instance = piece.draw.instance(piece.transform);
    batch.prepare(program, resources);
    batch.push(program, mesh, piece.vertex_count(), |lane| piece.number(lane), &instance)
}
