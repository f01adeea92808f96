//! Feeds vertices to one of a shader's vertex programs.

use alloc::vec::Vec;

use super::Instance;
use super::resources::DrawResources;
use super::signature::{INSTANCE, VERTEX};
use crate::lanes::{BATCH, Fault, Machine, Program, Row};
use crate::model::{Mesh, Vertex};

/// The scalars of a [`Vertex`]; the colour's follow them among a program's arguments.
const VERTEX_WORDS: usize = size_of::<Vertex>() / 4;

/// Up to [`BATCH`] vertices, of any meshes and instances, on their way through a program.
#[derive(Default)]
pub(crate) struct VertexBatch {
    machine: Machine,
    vertices: Vec<Vertex>,
}

impl VertexBatch {
    pub fn prepare(&mut self, program: &Program, resources: &DrawResources<'_>) {
        self.machine.prepare(program, resources);
        self.vertices.clear();
    }

    pub fn len(&self) -> usize {
        self.vertices.len()
    }

    /// Adds some of a mesh's vertices, and returns them in case they must be changed.
    #[inline(always)]
    pub fn push(&mut self, program: &Program, mesh: &Mesh, indices: &[u32], instance: &Instance) -> &mut [Vertex] {
        const STRIDE: usize = 16;
        let lanes = self.len()..self.len() + indices.len();
        debug_assert!(lanes.end <= BATCH);
        self.vertices.extend(indices.iter().map(|&index| mesh.vertices()[index as usize]));
        let instance: &[u32; INSTANCE] = bytemuck::cast_ref(instance);
        for (row, &input) in self.machine.rows_mut().iter_mut().zip(program.inputs()) {
            if let Some(word) = input.checked_sub(VERTEX) {
                // Whole vectors may run past the last lane, into the row's spare ones.
                for lane in lanes.clone().step_by(STRIDE) {
                    row.0[lane..lane + STRIDE].fill(instance[word]);
                }
            } else if let Some(channel) = input.checked_sub(VERTEX_WORDS) {
                for (lane, &index) in row.0[lanes.clone()].iter_mut().zip(indices) {
                    *lane = mesh.colors().get(index as usize).map_or(1.0, |color| color[channel]).to_bits();
                }
            }
        }
        &mut self.vertices[lanes]
    }

    /// Runs the program and empties the batch. The rows hold the results, a lane for each vertex in turn.
    #[inline(always)]
    pub fn run(&mut self, program: &Program, resources: &DrawResources<'_>) -> Result<&[Row], Fault> {
        let vertices: &[[u32; VERTEX_WORDS]] = bytemuck::cast_slice(&self.vertices);
        let inputs = program.inputs().iter().take_while(|&&input| input < VERTEX_WORDS);
        for (row, &input) in self.machine.rows_mut().iter_mut().zip(inputs) {
            for (lane, vertex) in row.0.iter_mut().zip(vertices) {
                *lane = vertex[input];
            }
        }
        let count = self.vertices.len();
        self.vertices.clear();
        self.machine.run(resources.level, program, resources, count)?;
        Ok(self.machine.rows())
    }
}
