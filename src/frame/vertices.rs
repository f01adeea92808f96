//! Feeds vertices to one of a shader's vertex programs.

use fearless_simd::prelude::*;

use super::Instance;
use super::resources::DrawResources;
use super::signature::{INSTANCE, VERTEX};
use crate::lanes::{BATCH, Fault, Machine, Program, Room, Row};
use crate::model::{Detail, Mesh, Vertex};
use crate::transpose::to_fields;

/// The scalars of a [`Vertex`]; the colour's and the detail's follow them among a program's arguments.
const VERTEX_WORDS: usize = size_of::<Vertex>() / 4;
const FIRST_DETAIL: usize = VERTEX_WORDS + 4;

/// Up to [`BATCH`] vertices, of any meshes and instances, on their way through a program.
pub(crate) struct VertexBatch {
    machine: Machine,
    vertices: [Vertex; BATCH],
    count: usize,
    /// The rows at which the program's inputs of colour and detail, and of the instance, start.
    first_color_row: usize,
    first_instance_row: usize,
}

impl Default for VertexBatch {
    fn default() -> Self {
        let vertices = [Vertex::default(); BATCH];
        Self { machine: Machine::default(), vertices, count: 0, first_color_row: 0, first_instance_row: 0 }
    }
}

impl VertexBatch {
    pub fn prepare(&mut self, program: &Program, resources: &DrawResources<'_>) {
        self.machine.prepare(program, resources);
        self.count = 0;
        self.first_color_row = program.inputs().partition_point(|&input| input < VERTEX_WORDS);
        self.first_instance_row = program.inputs().partition_point(|&input| input < VERTEX);
    }

    pub fn make_room(&mut self, room: Room) {
        self.machine.make_room(room);
    }

    pub fn heap_size(&self) -> usize {
        self.machine.heap_size()
    }

    /// The results of the last run.
    pub fn rows(&self) -> &[Row] {
        self.machine.rows()
    }

    pub fn len(&self) -> usize {
        self.count
    }

    /// Adds some of a mesh's vertices, and returns their copies. `index` gives the number that each has in the mesh.
    #[inline(always)]
    pub fn push(
        &mut self,
        program: &Program,
        mesh: &Mesh,
        count: usize,
        index: impl Fn(usize) -> u32,
        instance: &Instance,
    ) -> &mut [Vertex] {
        let lanes = self.count..self.count + count;
        self.count = lanes.end;
        let rows = self.machine.rows_mut();
        let inputs = program.inputs();
        for row in self.first_color_row..self.first_instance_row {
            let lanes = rows[row].0[lanes.clone()].iter_mut().enumerate();
            if let Some(word) = inputs[row].checked_sub(FIRST_DETAIL) {
                let word = |detail: &Detail| bytemuck::cast_ref::<_, [u32; VERTEX - FIRST_DETAIL]>(detail)[word];
                lanes.for_each(|(vertex, lane)| *lane = mesh.details().get(index(vertex) as usize).map_or(0, word));
            } else {
                let colors = mesh.colors();
                let channel = inputs[row] - VERTEX_WORDS;
                for (vertex, lane) in lanes {
                    *lane = colors.get(index(vertex) as usize).map_or(1.0, |color| color[channel]).to_bits();
                }
            }
        }
        let instance = bytemuck::cast_ref::<_, [u32; INSTANCE]>(instance);
        for (row, input) in rows[self.first_instance_row..].iter_mut().zip(&inputs[self.first_instance_row..]) {
            row.spread(lanes.clone(), instance[input - VERTEX]);
        }
        let copies = &mut self.vertices[lanes];
        if self.first_color_row > 0 {
            copies.iter_mut().enumerate().for_each(|(lane, copy)| *copy = mesh.vertices()[index(lane) as usize]);
        }
        copies
    }

    /// Runs the program and empties the batch. The rows hold the results, a lane for each vertex in turn.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, program: &Program, resources: &DrawResources<'_>) -> Result<&[Row], Fault> {
        let count = core::mem::take(&mut self.count);
        let groups: &[[[[f32; 4]; 2]; 8]] = bytemuck::cast_slice(&self.vertices);
        let rows = self.machine.rows_mut();
        let inputs = &program.inputs()[..self.first_color_row];
        for (group, vertices) in groups.iter().enumerate().take(if inputs.is_empty() { 0 } else { count.div_ceil(8) }) {
            let fields = [to_fields(simd, |lane| &vertices[lane][0]), to_fields(simd, |lane| &vertices[lane][1])];
            for (row, input) in rows.iter_mut().zip(inputs) {
                fields[input / 4 % 2][input % 4].to_bits().store_slice(&mut row.0[8 * group..][..8]);
            }
        }
        self.machine.run(resources.level, program, resources, count)?;
        Ok(self.machine.rows())
    }
}
