//! `Debug` for the public types that hold too much to print: their name, and what is worth knowing of them.

use core::fmt;

macro_rules! summarise {
    ($($name:literal for $kind:ty { $($field:ident $(($($argument:tt)*))?),* })*) => {$(
        impl fmt::Debug for $kind {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter
                    .debug_struct($name)
                    $(.field(stringify!($field), &self.$field $(($($argument)*))?))*
                    .finish_non_exhaustive()
            }
        }
    )*};
}

summarise! {
    "Frame" for crate::frame::Frame { settings, object_count() }
    "Item" for crate::world::Item { is_visible, tint, params, color, position, size }
    "Object" for crate::frame::Object<'_> { id, layer, tint, params, color }
    "Rasteriser" for crate::soft::Rasteriser { threads() }
    "Surface" for crate::frame::Surface { material }
}

#[cfg(feature = "std")]
summarise! {
    "Canvas" for crate::app::Canvas<'_> {}
    "Code" for crate::analysis::Code<'_> {}
    "Difference" for crate::testing::Difference {}
    "Engine" for crate::Engine { size(), time(), description() }
    "Library" for crate::shader::Library {}
    "Loader" for crate::headless::Loader {}
    "Renderer" for crate::Renderer { description() }
    "Shot" for crate::Shot {}
    "Subject" for crate::headless::Subject {}
    "SurfaceRequest" for crate::shader::SurfaceRequest<'_> { material, usage }
}

#[cfg(feature = "studio")]
summarise! {
    "Studio" for crate::Studio {}
}

impl<P> fmt::Debug for crate::baked::Board<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Board").finish_non_exhaustive()
    }
}
