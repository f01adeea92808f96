//! Where things stand among the scalars that the functions of `shaders/soft.hlsl` take and return.

use super::Instance;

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
