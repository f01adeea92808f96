//! Structs that mirror a shader's uniform block, and what a test needs to hold them to it.

/// Declares a `#[repr(C)]` struct of plain data. Each field's name must be a part of the shader's name for it.
macro_rules! uniform_block {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $type:ty,)+
    }) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        $visibility struct $name {
            $($(#[$field_meta])* $field_visibility $field: $type,)+
        }

        #[cfg(test)]
        impl $name {
            pub(crate) const FIELDS: &[$crate::frame::uniform_block::Field] =
                &[$((stringify!($field), core::mem::offset_of!(Self, $field), size_of::<$type>())),+];
        }
    };
}
pub(crate) use uniform_block;

/// A name, an offset and a size.
#[cfg(test)]
pub(crate) type Field = (&'static str, usize, usize);
