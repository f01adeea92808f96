//! Where things stand among the scalars that the functions of `shaders/soft.hlsl` take and return.

use glam::Vec4;

use super::Instance;
use crate::model::Mesh;

/// Position, normal, uv and colour. The vertex functions take these, then an instance.
pub const VERTEX: usize = 12;
pub const INSTANCE: usize = size_of::<Instance>() / 4;
pub const VARYINGS: usize = 27;

// The pixel function takes the varyings, their slopes to the right and down, and then these.
pub const PIXEL_INSTANCE: usize = 3 * VARYINGS;
pub const PIXEL_X: usize = PIXEL_INSTANCE + INSTANCE;
pub const PIXEL_Y: usize = PIXEL_X + 1;
pub const IS_FRONT: usize = PIXEL_X + 2;

// It returns these.
pub const PACKED_COLOR: usize = 0;
/// The first of four channels.
pub const COLOR: usize = 1;
pub const IS_KEPT: usize = 5;

/// All the arguments of a vertex function, for one vertex.
pub fn vertex_arguments(mesh: &Mesh, vertex: usize, instance: &Instance) -> [u32; VERTEX + INSTANCE] {
    let mut arguments = [0; VERTEX + INSTANCE];
    arguments[..8].copy_from_slice(bytemuck::cast_slice(&[mesh.vertices()[vertex]]));
    arguments[8..VERTEX].copy_from_slice(bytemuck::cast_slice(&[*mesh.colors().get(vertex).unwrap_or(&Vec4::ONE)]));
    arguments[VERTEX..].copy_from_slice(bytemuck::cast_slice(&[*instance]));
    arguments
}
