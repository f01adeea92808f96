//! The output merger: storing, blending and the MSAA resolve, from a tile's samples to the render target.

pub(crate) mod accumulation;
pub(crate) mod color;
pub(crate) mod composite;
pub(crate) mod format;
pub(crate) mod render_target;
