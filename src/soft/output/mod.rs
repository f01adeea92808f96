//! The output merger: storing, blending and the MSAA resolve, from a tile's samples to the render target.

pub(crate) mod color;
pub(crate) mod format;
pub(crate) mod render_target;
