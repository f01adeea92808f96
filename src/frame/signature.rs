//! Where things stand among the scalars that the functions of `shaders/soft.hlsl` take and return.
//!
//! A test in `shader/stages.rs` holds these to the compiled shaders.

use core::mem::offset_of;

use glam::{Vec3, Vec4};

use super::Instance;
use crate::model::{Detail, Vertex};

/// The entry points of `shaders/gpu.hlsl`. A module has only those that it needs.
#[cfg(feature = "std")]
pub mod entry {
    pub const VERTEX: &str = "VertexMain";
    pub const PIXEL: &str = "PixelMain";
    pub const ALPHA_TEST: &str = "AlphaTestMain";
    pub const PEEL: &str = "PeelMain";
    pub const AUDIT_VERTEX: &str = "AuditVertexMain";
    pub const AUDIT_POINT: &str = "AuditPointMain";
    pub const AUDIT_PIXEL: &str = "AuditPixelMain";
}

const WORD: usize = size_of::<u32>();

/// What `PixelMain` returns.
#[repr(C)]
struct PixelResult {
    packed_color: u32,
    color: [f32; 4],
    is_kept: u32,
    fault: u32,
    printed: u32,
    printed_count: u32,
}

/// What `DisplaceMain` returns.
#[repr(C)]
struct DisplaceResult {
    position: Vec3,
    normal: Vec3,
    fault: u32,
}

/// The vertex functions take a vertex with its colour and its detail, and then an instance.
pub const VERTEX: usize = (size_of::<Vertex>() + size_of::<Vec4>() + size_of::<Detail>()) / WORD;
#[cfg(feature = "std")]
pub const NORMAL: core::ops::Range<usize> = offset_of!(Vertex, normal) / WORD..offset_of!(Vertex, uv) / WORD;
pub const INSTANCE: usize = size_of::<Instance>() / WORD;
/// The values that hold for a whole triangle: an instance, and whether the face is a front one.
pub const FLATS: usize = INSTANCE + 1;

pub const PACKED_COLOR: usize = offset_of!(PixelResult, packed_color) / WORD;
/// The first of four channels.
pub const COLOR: usize = offset_of!(PixelResult, color) / WORD;
pub const IS_KEPT: usize = offset_of!(PixelResult, is_kept) / WORD;
/// 0, or one more than an index of the shader's `fault_places`.
pub const FAULT: usize = offset_of!(PixelResult, fault) / WORD;
/// The word of what was printed that the last argument asks for.
pub const PRINTED: usize = offset_of!(PixelResult, printed) / WORD;
/// How many such words there are.
pub const PRINTED_COUNT: usize = offset_of!(PixelResult, printed_count) / WORD;
pub const DISPLACE_FAULT: usize = offset_of!(DisplaceResult, fault) / WORD;

// The faults of a result that is NaN. Those above them are of an `assert`.
pub const NAN_COLOR: u32 = 1;
pub const NAN_POSITION: u32 = 2;
