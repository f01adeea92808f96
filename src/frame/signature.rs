//! Where things stand among the scalars that the functions of `shaders/soft.hlsl` take and return.

use super::Instance;

/// Position, normal, uv, colour and detail. The vertex functions take these, then an instance.
pub const VERTEX: usize = 18;
pub const INSTANCE: usize = size_of::<Instance>() / 4;
#[cfg(feature = "std")]
pub const VARYINGS: usize = 33;

/// The pixel function takes the varyings, their slopes to the right and down, then from here the flat values, and last
/// the pixel's position.
#[cfg(feature = "std")]
pub const FIRST_FLAT: usize = 3 * VARYINGS;
/// An instance, and whether the face is a front one.
pub const FLATS: usize = INSTANCE + 1;

// It returns these.
pub const PACKED_COLOR: usize = 0;
/// The first of four channels.
pub const COLOR: usize = 1;
pub const IS_KEPT: usize = 5;
/// 0, or one more than an index of the shader's `fault_places`.
pub const FAULT: usize = 6;
/// The word of what was printed that the last argument asks for, and how many words there are.
pub const PRINTED: usize = 7;
pub const PRINTED_COUNT: usize = 8;

/// The faults of a result that is NaN. Those above them are of an `assert`.
pub const NAN_COLOR: u32 = 1;
pub const NAN_POSITION: u32 = 2;
/// Displacing returns a position, a normal and then this.
pub const DISPLACE_FAULT: usize = 6;
