//! What a uniform can be set to.

use glam::{Mat2, Mat3, Mat4, Vec2, Vec3, Vec4};

use super::TextureId;

/// What [`Engine::set_uniform`](crate::Engine::set_uniform) takes: a number, a `bool`, a glam vector or matrix, an
/// array or slice of those, a [`TextureId`] or a [`Buffer`]. A matrix `m` works in HLSL as `mul(m, v)`.
#[derive(Clone, Debug, PartialEq)]
pub struct UniformValue {
    pub(super) numbers: Vec<f64>,
    pub(super) texture: Option<TextureId>,
    pub(super) buffer: Option<Buffer>,
}

/// As the value of a hook's `Texture2D`: the buffer with this number, of whichever canvas the hook is drawn on. See
/// [`Canvas::buffer`](crate::app::Canvas::buffer).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer(pub u32);

impl From<Buffer> for UniformValue {
    fn from(buffer: Buffer) -> Self {
        Self { numbers: Vec::new(), texture: None, buffer: Some(buffer) }
    }
}

macro_rules! numeric {
    ($($($kind:ty),+ => |$value:ident| $numbers:expr;)+) => {$($(
        impl From<$kind> for UniformValue {
            fn from($value: $kind) -> Self {
                Self { numbers: $numbers.map(f64::from).to_vec(), texture: None, buffer: None }
            }
        }
    )+)+};
}

numeric! {
    f32, f64, i32, u32, bool => |value| [value];
    Vec2, Vec3, Vec4 => |value| value.to_array();
    Mat2, Mat3, Mat4 => |value| value.transpose().to_cols_array();
}

impl From<TextureId> for UniformValue {
    fn from(texture: TextureId) -> Self {
        Self { numbers: Vec::new(), texture: Some(texture), buffer: None }
    }
}

impl<T: Copy + Into<UniformValue>> From<&[T]> for UniformValue {
    fn from(values: &[T]) -> Self {
        Self { numbers: values.iter().flat_map(|&value| value.into().numbers).collect(), texture: None, buffer: None }
    }
}

impl<T: Copy + Into<UniformValue>, const N: usize> From<[T; N]> for UniformValue {
    fn from(values: [T; N]) -> Self {
        values[..].into()
    }
}
